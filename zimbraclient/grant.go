package zimbraclient

import (
	"cmp"
	"errors"
	"fmt"
)

type Grant struct {
	Grantee
	Rights string
	// Kept is what else a grant that Folders read needs to be set again unchanged.
	Kept *KeptGrant
}

// KeptGrant holds the expiry and the secrets of a grant that a user made.
type KeptGrant struct{ expiry, password, key string }

// SetACL replaces all of a folder's grants, and ends its inheritance. Unlike
// Zimbra's plain grant it does not copy the parent's. To keep grants that are
// already there, pass them on as Folders gave them.
type SetACL struct {
	Folder ID
	Grants []Grant
}

func (r SetACL) encode(w *requestWriter) decoder {
	decode := w.grantAction("update", r.Folder)
	w.open("acl")
	for _, grant := range r.Grants {
		if grant.ID == "" || grant.Kept == nil && !grant.Type.inDirectory() {
			w.err = fmt.Errorf("%w: %q is not an account, group or domain", ErrUnknownGrantee, grant.Name)
		}
		kept := cmp.Or(grant.Kept, &KeptGrant{})
		w.leaf("grant", attr{"gt", string(grant.Type)}, attr{"zid", grant.ID}, attr{"perm", grant.Rights},
			optional("expiry", kept.expiry), optional("pw", kept.password), optional("key", kept.key))
	}
	return decode
}

// GrantToDomain adds a grant to a domain by its name, which any user may do. It
// first copies what the folder inherits. A repeat is CodeGrantExists.
type GrantToDomain struct {
	Folder         ID
	Domain, Rights string
}

func (r GrantToDomain) encode(w *requestWriter) decoder {
	decode := w.grantAction("grant", r.Folder)
	w.leaf("grant", attr{"gt", string(DomainGrantee)}, attr{"d", r.Domain}, attr{"perm", r.Rights})
	return decode
}

func (w *requestWriter) grantAction(op string, folder ID) decoder {
	if folder == RootFolder {
		w.err = errors.New("a grant on the root folder would share the whole mailbox")
	}
	return w.action("FolderAction", op, folder)
}

type wireACL struct {
	InternalExpiry string      `xml:"internalGrantExpiry,attr"`
	GuestExpiry    string      `xml:"guestGrantExpiry,attr"`
	Grants         []wireGrant `xml:"grant"`
}

// grants gives each the expiry that is in force for it, so that it does not last
// longer for being set again (ACL.Grant.getEffectiveExpiry).
func (a wireACL) grants() (grants []Grant) {
	for _, wire := range a.Grants {
		switch wire.Type {
		case "pub":
		case "guest", "key":
			wire.Expiry = cmp.Or(wire.Expiry, a.GuestExpiry)
		default:
			wire.Expiry = cmp.Or(wire.Expiry, a.InternalExpiry)
		}
		grant := Grant{Grantee: Grantee{wire.Type, cmp.Or(wire.ID, impliedIDs[wire.Type], wire.Name), wire.Name}, Rights: wire.Rights}
		if wire.Expiry != "" || !wire.Type.inDirectory() {
			grant.Kept = &KeptGrant{wire.Expiry, wire.Password, wire.Key}
		}
		grants = append(grants, grant)
	}
	return grants
}

type wireGrant struct {
	Type     GranteeType `xml:"gt,attr"`
	ID       string      `xml:"zid,attr"`
	Name     string      `xml:"d,attr"`
	Rights   string      `xml:"perm,attr"`
	Expiry   string      `xml:"expiry,attr"`
	Password string      `xml:"pw,attr"`
	Key      string      `xml:"key,attr"`
}

// impliedIDs are left out of a listing, but needed in an ACL (GuestAccount).
var impliedIDs = map[GranteeType]string{
	"all": "00000000-0000-0000-0000-000000000000",
	"pub": "99999999-9999-9999-9999-999999999999",
}

package swapclient

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/wire"
)

// roleFinder marks the special folders of one store.
type roleFinder struct {
	*mapi.RoleFinder
	folders     []mapi.Folder
	assumptions *assumptionLog
}

func (s *Store) newRoleFinder(folders []mapi.Folder) *roleFinder {
	f := &roleFinder{mapi.NewRoleFinder(folders), folders, &s.client.assumptions}
	f.Assign(mapi.RoleInbox, inboxID)
	return f
}

func (s *Store) assignRoles(ctx context.Context, folders []mapi.Folder, list mapi.Lister) error {
	f := s.newRoleFinder(folders)
	for _, id := range []string{storeID, rootID} {
		entries, err := s.ownEntries(ctx, id)
		if err != nil {
			return err
		}
		if receiver, ok := parseIfRepr(wire.ValueOf(entries, "PR_RECEIVE_FOLDERS")).Member("IPM"); ok {
			f.Assign(mapi.RoleInbox, receiver.Word())
		}
		props, err := s.client.folderProps(id, entries)
		if err != nil {
			return err
		}
		f.fromEntryIDs(props)
	}
	f.AssignByName(mapi.RoleInbox)
	if id := f.Holder(mapi.RoleInbox); id != "" && !f.IsComplete() {
		// An Inbox that cannot be listed is reported when its items are due.
		listing, err := list(ctx, id)
		if err == nil {
			f.fromEntryIDs(listing.Props)
		} else if ctx.Err() != nil || errors.Is(err, mapi.ErrLogin) || errors.Is(err, mapi.ErrDialect) {
			return err
		}
	}
	f.AssignByName()
	return nil
}

// ownEntries gives none for an object that the server keeps to itself. They only
// name special folders, and a folder that is recognised without them has a finding.
func (s *Store) ownEntries(ctx context.Context, id string) ([]wire.Entry, error) {
	object, isLasting, err := s.retryRefusal(ctx, func() (*RawObject, error) { return s.raw(ctx, id, s.client.stallTimeout) })
	switch {
	case err == nil:
		return object.Entries, nil
	case isLasting, isFinding(err, mapi.UnreadableAnswer), isFinding(err, mapi.OverLimit):
		return nil, nil
	}
	return nil, err
}

func (f *roleFinder) fromEntryIDs(props mapi.Props) {
	for special, entryID := range f.EntryIDs(props) {
		if id := f.folderIn(entryID, special); id == "" {
			f.assumptions.contradict(entryIDsHoldIDs, "an entry id names no listed folder")
		} else if f.Assign(special.Role, id) {
			f.assumptions.confirm(entryIDsHoldIDs, "entry ids name the special folders")
		}
	}
}

// folderIn finds the folder whose id an entry id is, or has in it.
func (f *roleFinder) folderIn(entryID []byte, special mapi.SpecialFolder) string {
	const maxEntryID = 1024
	if len(entryID) > maxEntryID {
		return ""
	}
	// Dropping the NULs reads UTF-16 at any offset. An id in a string may be base64, or have been taken for it.
	text := string(entryID)
	unhexed, _ := hex.DecodeString(text)
	decoded, _ := fromBase64(text)
	forms := []string{strings.ReplaceAll(text, "\x00", ""), string(unhexed), decoded, hex.EncodeToString(entryID),
		strings.ToUpper(hex.EncodeToString(entryID)), base64.StdEncoding.EncodeToString(entryID)}
	for _, form := range forms {
		if f.Has(form) {
			return form
		}
	}
	best := ""
	for _, folder := range f.folders {
		if len(folder.ID) > len(best) && special.Suits(folder) &&
			slices.ContainsFunc([]string{text, forms[0], forms[1]}, func(form string) bool { return embeds(form, folder.ID) }) {
			best = folder.ID
		}
	}
	return best
}

// embeds reports whether an id stands whole in a text. A short one could stand
// in random bytes by chance, so it has to be the text's last word.
func embeds(text, id string) bool {
	const distinctive = 4
	at := strings.LastIndex(text, id)
	if at < 0 {
		return false
	}
	isWord := func(i int) bool {
		return i >= 0 && i < len(text) && ('0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	if len(id) < distinctive {
		return !isWord(at-1) && strings.Trim(text[at+len(id):], "\x00") == ""
	}
	return !isWord(at + len(id))
}

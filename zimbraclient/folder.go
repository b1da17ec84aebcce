package zimbraclient

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"
	"time"
)

// Folder is a folder, a mountpoint or a saved search. All three take up a name.
type Folder struct {
	ID       ID     `xml:"id,attr"`
	Parent   ID     `xml:"l,attr"`
	Name     string `xml:"name,attr"`
	View     View   `xml:"view,attr"`
	Flags    Flags  `xml:"f,attr"`
	Count    int    `xml:"n,attr"`  // leaves out messages that IMAP has marked as deleted
	Modified int64  `xml:"ms,attr"` // the number of its last change, for a Guard
	// Owner and Remote are the account id and the folder that a link points at.
	Owner  string `xml:"zid,attr"`
	Remote ID     `xml:"rid,attr"`

	Link, Search bool
	Metadata     map[string]map[string]string // by section
	// Grants are its own, not those that it inherits.
	Grants []Grant
	// PurgeAfter is the age at which a disposal policy removes its items; 0 is never.
	PurgeAfter time.Duration
}

// CreateFolder makes a folder. A taken name is CodeAlreadyExists.
type CreateFolder struct {
	Parent ID
	Name   string
	View   View
	Flags  Flags
}

func (r CreateFolder) encode(w *requestWriter) decoder {
	w.begin("CreateFolder")
	w.leaf("folder", attr{"name", r.Name}, number("l", r.Parent), optional("view", string(r.View)), optional("f", string(r.Flags)))
	return func(response *memberResponse) (Result, bool) { return response.Folder.result() }
}

// RenameFolder gives a folder another name, another parent, or both.
type RenameFolder struct {
	ID, Parent ID
	Name       string
}

func (r RenameFolder) encode(w *requestWriter) decoder {
	return w.action("FolderAction", "rename", r.ID, attr{"name", r.Name}, when(r.Parent != 0, number("l", r.Parent)))
}

// SetFolderFlags replaces all of a folder's flags. Without FolderNoInherit, it inherits grants again.
type SetFolderFlags struct {
	ID    ID
	Flags Flags
}

func (r SetFolderFlags) encode(w *requestWriter) decoder {
	return w.action("FolderAction", "update", r.ID, attr{"f", string(r.Flags)})
}

// DeleteFolder destroys a folder with all that is in it and below it. Of a
// mountpoint it removes only the link.
type DeleteFolder struct{ ID ID }

func (r DeleteFolder) encode(w *requestWriter) decoder {
	return w.action("FolderAction", "delete", r.ID)
}

// CreateMountpoint shows another account's folder, which must already be
// shared with this one. A taken name is CodeAlreadyExists.
type CreateMountpoint struct {
	Parent ID
	Name   string
	View   View
	Flags  Flags
	Owner  string // the other account's ID
	Remote ID
}

func (r CreateMountpoint) encode(w *requestWriter) decoder {
	w.begin("CreateMountpoint")
	w.leaf("link", number("l", r.Parent), attr{"name", r.Name}, optional("view", string(r.View)),
		optional("f", string(r.Flags)), attr{"zid", r.Owner}, number("rid", r.Remote))
	return func(response *memberResponse) (Result, bool) { return response.Link.result() }
}

// Folders lists the whole tree, parents first, beginning with RootFolder.
func (a *Account) Folders(ctx context.Context) ([]Folder, error) {
	return a.getFolders(ctx, newRequest("GetFolder", mailNamespace))
}

// Folder reads one folder afresh. A missing one is CodeNoSuchFolder.
func (a *Account) Folder(ctx context.Context, id ID) (Folder, error) {
	folders, err := a.getFolders(ctx, subtreeRequest(id, 0))
	if err != nil {
		return Folder{}, err
	}
	return folders[0], nil
}

// HiddenFolders lists the children of HiddenFolder, without what lies below them.
func (a *Account) HiddenFolders(ctx context.Context) ([]Folder, error) {
	folders, err := a.getFolders(ctx, subtreeRequest(HiddenFolder, 1))
	if err != nil {
		return nil, err
	}
	return folders[1:], nil
}

func subtreeRequest(top ID, depth int) *xmlWriter {
	w := newRequest("GetFolder", mailNamespace, number("depth", depth))
	w.leaf("folder", number("l", top))
	return w
}

// getFolders gives at least the folder that was asked for, which comes first.
func (a *Account) getFolders(ctx context.Context, request *xmlWriter) ([]Folder, error) {
	response, err := a.session.call[foldersResponse](ctx, request)
	if err != nil {
		return nil, err
	}
	top := cmp.Or(response.Root, response.Search)
	if top == nil {
		return nil, outcomeUnknown(errors.New("the answer about a folder holds none"))
	}
	top.Search = top == response.Search
	return top.appendTree(nil), nil
}

type foldersResponse struct {
	XMLName struct{}    `xml:"GetFolderResponse"`
	Root    *wireFolder `xml:"folder"`
	Search  *wireFolder `xml:"search"`
}

type wireFolder struct {
	Folder
	ACL      wireACL       `xml:"acl"`
	Purge    wirePolicies  `xml:"retentionPolicy>purge>policy"`
	Sections []wireSection `xml:"meta"`
	Folders  []wireFolder  `xml:"folder"`
	Links    []wireFolder  `xml:"link"`
	Searches []wireFolder  `xml:"search"`
}

type wireSection struct {
	Name   string    `xml:"section,attr"`
	Values wirePairs `xml:"a"`
}

func (f *wireFolder) appendTree(list []Folder) []Folder {
	list = append(list, f.folder())
	for i := range f.Folders {
		list = f.Folders[i].appendTree(list)
	}
	for i := range f.Searches {
		f.Searches[i].Search = true
		list = f.Searches[i].appendTree(list)
	}
	for i := range f.Links {
		// What a link holds, grants too, belongs to the other mailbox.
		link := f.Links[i].folder()
		link.Grants, link.PurgeAfter = nil, 0
		link.Link = true
		list = append(list, link)
	}
	return list
}

func (f *wireFolder) folder() Folder {
	folder := f.Folder
	folder.PurgeAfter = f.Purge.shortest()
	folder.Grants = f.ACL.grants()
	if len(f.Sections) > 0 {
		folder.Metadata = map[string]map[string]string{}
	}
	for _, section := range f.Sections {
		folder.Metadata[section.Name] = section.Values.toMap()
	}
	return folder
}

var (
	lifetimeForm  = regexp.MustCompile(`^(\d+)(ms|[smhd]?)$`)
	lifetimeUnits = map[string]time.Duration{
		"ms": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// longestLifetime is beyond any mail's age, and within a Duration.
const longestLifetime = 200 * 365 * 24 * time.Hour

// ParseLifetime reads a value such as "90d". It gives 0 for one that is endless,
// as Zimbra does for one that it cannot read (DateUtil.getTimeInterval).
func ParseLifetime(text string) time.Duration {
	match := lifetimeForm.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	count, _ := strconv.ParseFloat(match[1], 64)
	return time.Duration(min(count*float64(lifetimeUnits[match[2]]), float64(longestLifetime)))
}

type wirePolicies []struct {
	Lifetime string `xml:"lifetime,attr"`
}

func (p wirePolicies) shortest() (shortest time.Duration) {
	for _, policy := range p {
		if lifetime := ParseLifetime(policy.Lifetime); lifetime > 0 && (shortest == 0 || lifetime < shortest) {
			shortest = lifetime
		}
	}
	return shortest
}

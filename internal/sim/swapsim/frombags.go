package swapsim

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"e4l2zimbra/internal/sim/bag"
)

var folderOfKind = map[string]string{
	".": Inbox, "mail": Inbox, "meeting": Inbox, "post": Inbox,
	"appointment": Calendar, "contact": Contacts, "distlist": Contacts,
	"task": Tasks, "note": Notes,
}

// FromBags makes the store "anna" from the files dir/KIND/NAME.json. Each item
// is in the standard folder of its kind, or else in the folder named KIND, and
// has the id NAME. Files named *.want.json are ignored.
func FromBags(dir string) ([]*Store, error) {
	store := NewMailbox("anna", English)
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, file fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, isJSON := strings.CutSuffix(file.Name(), ".json")
		if file.IsDir() || !isJSON || strings.HasSuffix(name, ".want") {
			return nil
		}
		message, err := bag.Load(path)
		if err != nil {
			return err
		}
		kind, err := filepath.Rel(dir, filepath.Dir(path))
		if err != nil {
			return err
		}
		store.Put(store.folderFor(filepath.ToSlash(kind), message), store.freeID(name), message)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if store.Len() == 0 {
		return nil, fmt.Errorf("%s holds no property bags (KIND/NAME.json)", dir)
	}
	return []*Store{store}, nil
}

var folderClassOfMessage = map[string]string{
	"appointment": "IPF.Appointment", "contact": "IPF.Contact", "distlist": "IPF.Contact",
	"task": "IPF.Task", "stickynote": "IPF.StickyNote", "activity": "IPF.Journal",
}

// folderFor finds or makes a folder. A new one takes its class from its first item.
func (s *Store) folderFor(path string, first *bag.Bag) string {
	if id, ok := folderOfKind[path]; ok {
		return id
	}
	kind, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(first.Text(tagClass)), "ipm."), ".")
	id := Top
names:
	for name := range strings.SplitSeq(path, "/") {
		for _, f := range s.Folders() {
			if f.Parent == id && strings.EqualFold(f.Name, name) {
				id = f.ID
				continue names
			}
		}
		id = s.AddFolder(id, name, folderClassOfMessage[kind])
	}
	return id
}

func (s *Store) freeID(name string) string {
	id := cut(name, maxIDLength)
	for n := 2; s.items[id] != nil || s.folders[id] != nil; n++ {
		suffix := "-" + strconv.Itoa(n)
		id = cut(name, maxIDLength-len(suffix)) + suffix
	}
	return id
}

// cut gives the first characters of text.
func cut(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	for i := range text {
		characters--
		if characters < 0 {
			return text[:i]
		}
	}
	return text
}

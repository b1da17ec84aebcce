// Package sourcetest holds every kind of source to what the engine relies on.
// A source's test writes Content in its own format, and hands the reader to Run.
package sourcetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Run checks a source. open gives a new reader of the same store each time, as
// a later run would have. absentID has the form of an id, and names nothing.
func Run(t *testing.T, open func() source.Backend, absentID string) {
	for name, check := range map[string]func(*testing.T, *store){
		"the tree has its top first, and parents before children": checkTree,
		"a listing has each item once, and no subfolder":          checkListings,
		"items are whole":                                   checkItems,
		"some properties can be read alone":                 checkProperties,
		"an object names its folder":                        checkParents,
		"an ended context stops a read, and is no deletion": checkEndedContext,
		"ids are the same in the next run": func(t *testing.T, s *store) {
			if again := read(t, open()); !cmp.Equal(s.folders, again.folders) || !cmp.Equal(s.rows, again.rows) {
				t.Errorf("%v, then %v", s.rows, again.rows)
			}
		},
		"the tree needs no listing of the Inbox": func(t *testing.T, s *store) {
			refuse := func(context.Context, string) (*mapi.Listing, error) { return nil, errors.New("not now") }
			if tree, err := open().Folders(t.Context(), refuse); err != nil || len(tree) != len(s.tree) {
				t.Errorf("%d of %d folders, %v", len(tree), len(s.tree), err)
			}
		},
		"what is absent is not found, and never empty": func(t *testing.T, s *store) {
			for call, err := range s.readEachWay(t.Context(), absentID, absentID) {
				if !errors.Is(err, mapi.ErrNotFound) {
					t.Errorf("%s: %v", call, err)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, read(t, open())) })
	}
}

// store is a source whose folders have been listed.
type store struct {
	source.Backend
	tree     []mapi.Folder
	folders  map[string]mapi.Folder   // by name
	listings map[string]*mapi.Listing // by the folder's name
	rows     map[string]mapi.Row      // by subject
}

func read(t *testing.T, backend source.Backend) *store {
	t.Helper()
	list := func(ctx context.Context, id string) (*mapi.Listing, error) {
		return backend.List(ctx, id, mapi.UnknownRows)
	}
	tree, err := backend.Folders(t.Context(), list)
	if err != nil {
		t.Fatal(err)
	}
	s := &store{backend, tree, map[string]mapi.Folder{}, map[string]*mapi.Listing{}, map[string]mapi.Row{}}
	for _, folder := range tree {
		listing, err := list(t.Context(), folder.ID)
		if err != nil {
			t.Fatalf("listing %s: %v", folder.Name, err)
		}
		s.folders[folder.Name] = folder
		s.listings[folder.Name] = listing
		for _, row := range listing.Rows {
			s.rows[subjectOf(t, backend, row)] = row
		}
	}
	return s
}

// subjectOf allows for a row that has only an id.
func subjectOf(t *testing.T, backend source.Backend, row mapi.Row) string {
	if row.Subject != "" {
		return row.Subject
	}
	item, err := backend.Properties(t.Context(), row.ID, mapi.MemorySpool{}, []pid.ID{pid.Subject})
	if err != nil {
		t.Fatal(err)
	}
	return item.Props.Text(pid.Subject)
}

func (s *store) readEachWay(ctx context.Context, folder, item string) map[string]error {
	errs := map[string]error{}
	_, errs["List"] = s.List(ctx, folder, mapi.UnknownRows)
	_, errs["Item"] = s.Item(ctx, item, mapi.MemorySpool{})
	_, errs["Properties"] = s.Properties(ctx, item, mapi.MemorySpool{}, []pid.ID{pid.Subject})
	_, errs["Parent"] = s.Parent(ctx, item)
	return errs
}

func checkTree(t *testing.T, s *store) {
	seen := map[string]bool{"": true}
	for i, folder := range s.tree {
		if seen[folder.ID] || !seen[folder.ParentID] || folder.ParentID == s.tree[0].ID || (i == 0) != (folder.Role == mapi.RoleTop) {
			t.Errorf("folder %d is %+v", i, folder)
		}
		seen[folder.ID] = true
	}
	for _, want := range Content() {
		got, parent := s.folders[want.Name], ""
		if want.Parent != "" {
			parent = s.folders[want.Parent].ID
		}
		if got.ID == "" || got.ParentID != parent || got.Class != want.Class || got.Role != want.Role {
			t.Errorf("%s is %+v", want.Name, got)
		}
	}
}

func checkListings(t *testing.T, s *store) {
	for _, folder := range Content() {
		listing := s.listings[folder.Name]
		if listing == nil || len(listing.Rows) != len(folder.Items) || listing.Shortfall != nil || listing.Unreadable {
			t.Fatalf("%s has %+v", folder.Name, listing)
		}
		for _, item := range folder.Items {
			row, props := s.rows[item.Subject], item.Want.Props
			if !slices.Contains(listing.Rows, row) || row.Class != "" && row.Class != props.Text(pid.MessageClass) ||
				row.HasFlags && row.Flags != item.Want.Flags() ||
				!row.Delivered.IsZero() && !row.Delivered.Equal(props.Time(pid.MessageDeliveryTime)) {
				t.Errorf("%q has the row %+v", item.Subject, row)
			}
		}
	}
}

// checkItems reads all at once, as the workers do.
func checkItems(t *testing.T, s *store) {
	var readers sync.WaitGroup
	for _, folder := range Content() {
		for _, item := range slices.Repeat(folder.Items, 3) {
			readers.Go(func() {
				id := s.rows[item.Subject].ID
				got, err := s.Item(t.Context(), id, mapi.MemorySpool{})
				if err != nil || got.ID != id || len(got.Findings) > 0 {
					t.Errorf("%q: %+v, %v", item.Subject, got, err)
					return
				}
				compareItems(t, item.Subject, got, item.Want)
			})
		}
	}
	readers.Wait()
}

func checkProperties(t *testing.T, s *store) {
	for _, folder := range Content() {
		for _, item := range folder.Items {
			for id, want := range item.Want.Props {
				got, err := s.Properties(t.Context(), s.rows[item.Subject].ID, mapi.MemorySpool{}, []pid.ID{id})
				if err != nil {
					t.Fatal(err)
				}
				compareProps(t, item.Subject, got.Props, mapi.Props{id: want})
			}
		}
	}
}

func checkParents(t *testing.T, s *store) {
	check := func(id, folder string) {
		if got, err := s.Parent(t.Context(), id); err != nil || got != "" && got != s.folders[folder].ID {
			t.Errorf("%s is in %q, want %s: %v", id, got, folder, err)
		}
	}
	for _, folder := range Content() {
		if folder.Parent != "" {
			check(s.folders[folder.Name].ID, folder.Parent)
		}
		for _, item := range folder.Items {
			check(s.rows[item.Subject].ID, folder.Name)
		}
	}
}

func checkEndedContext(t *testing.T, s *store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	inbox := Content()[0]
	for call, err := range s.readEachWay(ctx, s.folders[inbox.Name].ID, s.rows[inbox.Items[0].Subject].ID) {
		if !errors.Is(err, context.Canceled) || errors.Is(err, mapi.ErrNotFound) {
			t.Errorf("%s: %v", call, err)
		}
	}
}

// compareItems allows a source to add properties of its own.
func compareItems(t *testing.T, path string, got, want *mapi.Item) {
	if got == nil || got.CodePage != want.CodePage || len(got.Recipients) != len(want.Recipients) || len(got.Attachments) != len(want.Attachments) {
		t.Errorf("%s: the code page, the recipients or the attachments differ", path)
		return
	}
	compareProps(t, path, got.Props, want.Props)
	for i, recipient := range want.Recipients {
		compareProps(t, path+", recipient", got.Recipients[i], recipient)
	}
	for i, attachment := range want.Attachments {
		compareProps(t, path+", attachment", got.Attachments[i].Props, attachment.Props)
		if attachment.Embedded != nil {
			compareItems(t, path+", embedded", got.Attachments[i].Embedded, attachment.Embedded)
		}
	}
}

func compareProps(t *testing.T, path string, got, want mapi.Props) {
	for id := range want {
		if !isSame(got[id], want[id]) {
			t.Errorf("%s: %s is %.80s", path, id, fmt.Sprintf("%T %[1]v", got[id]))
		}
	}
}

func isSame(got, want any) bool {
	switch want := want.(type) {
	case mapi.LongText:
		text, ok := got.(mapi.LongText)
		return ok && isSame(text.Blob, want.Blob)
	case mapi.Blob:
		blob, ok := got.(mapi.Blob)
		data, err := io.ReadAll(blob.Open())
		wanted, _ := io.ReadAll(want.Open())
		return ok && err == nil && bytes.Equal(data, wanted)
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, isSame)
	case time.Time:
		moment, ok := got.(time.Time)
		return ok && moment.Equal(want) && moment.Location() == time.UTC
	}
	return got == want
}

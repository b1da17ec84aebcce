package pst

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ndb"
)

// wantFile is what other readers find in a real file.
type wantFile struct {
	Unreadable         bool
	Format, Encryption string
	CodePage           int
	Folders            []wantFolder
	Outside            []wantFolder
}

type wantFolder struct {
	ID     int
	Path   []string
	Class  *string
	Count  *int
	Search bool
	Hidden map[string]int
	Items  []wantItem
}

type wantItem struct {
	ID             int
	Class, Subject *string
	Delivered      json.RawMessage
	Recipients     *int
	Attachments    *[]struct {
		Name, SHA256 *string
		Size         *int64
		OLE          bool
		Embedded     *wantItem
	}
}

func TestRealFilesGiveWhatOtherReadersFind(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(shareddata.Dir(t, "pst"), "*.pst"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want wantFile
			data, err := os.ReadFile(strings.TrimSuffix(path, ".pst") + ".want.json")
			assert.NoError(t, cmp.Or(err, json.Unmarshal(data, &want)))
			file, err := Open(path, want.CodePage)
			if want.Unreadable {
				assert.Equal(t, "refusal", codeOf(err), DamagedFile.Code)
				return
			}
			assert.NoError(t, err)
			defer file.Close()
			assert.Equal(t, "unicode", file.nodes.Unicode, want.Format == "unicode")
			assert.Equal(t, "encoding", []string{"none", "compressible", "high"}[file.nodes.Encoding], want.Encryption)
			checkFolders(t, file, slices.DeleteFunc(want.Folders, func(folder wantFolder) bool { return folder.Search }))
			checkOutside(t, file, want)
		})
	}
}

func equalIfKnown[T any](t *testing.T, what string, got T, want *T) {
	t.Helper()
	if want != nil {
		assert.Equal(t, what, got, *want)
	}
}

func checkFolders(t *testing.T, file *File, want []wantFolder) {
	tree, err := file.Folders(t.Context(), nil)
	assert.NoError(t, err)
	assert.Equal(t, "folders", len(tree), len(want))
	paths, byID := map[string][]string{tree[0].ID: {}}, map[string]mapi.Folder{tree[0].ID: tree[0]}
	for _, folder := range tree[1:] {
		paths[folder.ID] = append(slices.Clone(paths[folder.ParentID]), folder.Name)
		byID[folder.ID] = folder
	}
	for _, folder := range want {
		id := strconv.Itoa(folder.ID)
		assert.Equal(t, "path", paths[id], folder.Path)
		equalIfKnown(t, "class", byID[id].Class, folder.Class)
		listing, err := file.List(t.Context(), id, -1)
		assert.NoError(t, err)
		assert.Equal(t, "shortfall", listing.Shortfall, nil)
		items, hidden := map[string]*mapi.Item{}, map[string]int{}
		for _, row := range listing.Rows {
			item, err := file.Item(t.Context(), row.ID, mapi.MemorySpool{})
			assert.NoError(t, err)
			if row.Flags&mapi.FlagAssociated != 0 {
				hidden[item.Props.Text(pid.MessageClass)]++
				continue
			}
			items[row.ID] = item
			own := mapi.RowOf(row.ID, item.Props)
			assert.Equal(t, "row", []any{row.Class, row.Delivered, row.Flags & mapi.FlagRead}, []any{own.Class, own.Delivered, own.Flags & mapi.FlagRead})
		}
		equalIfKnown(t, "count", len(items), folder.Count)
		if folder.Hidden != nil {
			assert.Equal(t, "hidden", hidden, folder.Hidden)
		}
		for _, item := range folder.Items {
			checkItem(t, items[strconv.Itoa(item.ID)], item)
		}
	}
}

func checkItem(t *testing.T, got *mapi.Item, want wantItem) {
	if got == nil {
		t.Fatalf("item %d is missing", want.ID)
	}
	equalIfKnown(t, "class", got.Props.Text(pid.MessageClass), want.Class)
	equalIfKnown(t, "subject", got.Props.Text(pid.Subject), want.Subject)
	equalIfKnown(t, "recipients", len(got.Recipients), want.Recipients)
	if want.Delivered != nil {
		delivered, err := json.Marshal(got.Props[pid.MessageDeliveryTime])
		assert.NoError(t, err)
		assert.Equal(t, "delivered", string(delivered), string(want.Delivered))
	}
	if want.Attachments == nil {
		return
	}
	if len(got.Attachments) != len(*want.Attachments) {
		t.Fatalf("item %d has %d attachments", want.ID, len(got.Attachments))
	}
	for i, attachment := range *want.Attachments {
		props := got.Attachments[i].Props
		data, _ := props.Blob(pid.AttachData)
		equalIfKnown(t, "name", cmp.Or(props.Text(pid.AttachLongFilename), props.Text(pid.AttachFilename)), attachment.Name)
		equalIfKnown(t, "size", data.Size(), attachment.Size)
		equalIfKnown(t, "hash", fmt.Sprintf("%x", sha256.Sum256(props.Bytes(pid.AttachData))), attachment.SHA256)
		assert.Equal(t, "OLE", props.Int(pid.AttachMethod) == mapi.AttachOLE && data.Size() > 0, attachment.OLE)
		if attachment.Embedded != nil {
			checkItem(t, got.Attachments[i].Embedded, *attachment.Embedded)
		}
	}
}

func TestSpecialFoldersOfRealFiles(t *testing.T) {
	for name, wantByName := range map[string][]mapi.Role{
		"hughbe-kinds.pst": nil,
		// An .ost keeps no entry id of these three.
		"aspose-ost.pst": {mapi.RoleDeleted, mapi.RoleOutbox, mapi.RoleSent},
	} {
		file, err := Open(filepath.Join(shareddata.Dir(t, "pst"), name), 0)
		assert.NoError(t, err)
		defer file.Close()
		tree, err := file.Folders(t.Context(), nil)
		assert.NoError(t, err)
		var byName []mapi.Role
		names := map[mapi.Role]string{}
		for _, folder := range tree[1:] {
			if folder.Role != "" {
				names[folder.Role] = strings.Fields(folder.Name)[0]
			}
			if folder.Findings.Has(mapi.RoleByName) {
				byName = append(byName, folder.Role)
			}
		}
		slices.Sort(byName)
		assert.Equal(t, name+", by name", byName, wantByName)
		assert.Equal(t, name+", roles", len(names), 11)
		for role, first := range names {
			assert.Equal(t, name, strings.ToLower(first), string(role))
		}
	}
}

// checkOutside walks from the root, as no command does, since the folders outside the tree are only left out.
func checkOutside(t *testing.T, file *File, want wantFile) {
	all, err := (&treeWalk{File: file, seen: map[ndb.NodeID]bool{}}).below(t.Context(), rootFolderNode)
	assert.NoError(t, err)
	assert.Equal(t, "all folders", len(all), len(want.Folders)+len(want.Outside))
	paths, props := map[ndb.NodeID][]string{rootFolderNode: {}}, map[ndb.NodeID]mapi.Props{}
	for _, folder := range all {
		props[folder.id] = folder.props
		if folder.id != rootFolderNode {
			paths[folder.id] = append(slices.Clone(paths[folder.parent]), folder.props.Text(pid.DisplayName))
		}
	}
	for _, folder := range want.Outside {
		id := ndb.NodeID(folder.ID)
		assert.Equal(t, "path", paths[id], folder.Path)
		assert.Equal(t, "search folder", id.Type() == searchFolderType, folder.Search)
		equalIfKnown(t, "class", props[id].Text(pid.ContainerClass), folder.Class)
		equalIfKnown(t, "count", int(props[id].Int(pid.ContentCount)), folder.Count)
		if folder.Hidden == nil {
			continue
		}
		listing, err := file.List(t.Context(), idOf(id), -1)
		assert.NoError(t, err)
		hidden := map[string]int{}
		for _, row := range listing.Rows {
			if row.Flags&mapi.FlagAssociated != 0 {
				hidden[row.Class]++
			}
		}
		assert.Equal(t, "hidden", hidden, folder.Hidden)
	}
}

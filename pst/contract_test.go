package pst

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/sourcetest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestTheContractOfEverySource(t *testing.T) {
	roles := map[mapi.Role]pstsim.Role{mapi.RoleInbox: pstsim.Inbox, mapi.RoleContacts: pstsim.Contacts}
	for name, file := range map[string]*pstsim.File{
		"compressible": {}, "high, with a password": {Encoding: pstsim.Cyclic, Password: "secret"},
		"plain": {Encoding: pstsim.Plain}, "offline": {OST: true}, "above 4 GiB": {Hole: 4 << 30},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parents := map[string]*pstsim.Folder{"": &file.Top}
			for _, folder := range sourcetest.Content() {
				parents[folder.Name] = parents[folder.Parent].AddFolder(folder.Name, folder.Class)
				parents[folder.Name].Role = roles[folder.Role]
				for _, item := range folder.Items {
					parents[folder.Name].Add(item.Stored)
				}
			}
			path, _ := write(t, file)
			sourcetest.Run(t, func() source.Backend { return open(t, path) }, "1000004")
		})
	}
}

func TestAnANSIFileIsReadInTheCodePageOfEachItem(t *testing.T) {
	file, _ := inboxFile(mail("Grüße"), mail("AW: Привет").Set(0x3FFD0003, 1251))
	file.ANSI = true
	path, _ := write(t, file)
	assert.Equal(t, "items", outcomes(t.Context(), open(t, path)), []string{"Inbox: Grüße", "Inbox: AW: Привет", "Old: old"})
}

func TestLargeValuesAndLongTablesAreWhole(t *testing.T) {
	for _, isANSI := range []bool{false, true} {
		rows, content := scale.Count(1500, 100_000), bag.Stream{Seed: 1, Size: 9 << 20}
		if isANSI {
			rows = min(rows, 16_000) // Outlook's limit in that format
		}
		large := company.Attach(mail("large"), company.File("large.bin", content))
		for i := range 700 {
			large.Recipients = append(large.Recipients, bag.New().Set(0x3001001F, strconv.Itoa(i)))
			company.Attach(large, company.File(strconv.Itoa(i), "small"))
		}
		file, inbox := inboxFile(large)
		file.ANSI = isANSI
		for i := 1; i < rows; i++ {
			inbox.Items = append(inbox.Items, pstsim.Item{Make: func() *bag.Bag { return mail(strconv.Itoa(i)) }})
		}
		path, written := write(t, file)
		reader := open(t, path)
		listing, err := reader.List(t.Context(), fmt.Sprint(written.Folders["/Inbox"].ID), -1)
		assert.NoError(t, err)
		assert.Equal(t, "rows", len(listing.Rows), rows)
		assert.Equal(t, "the last row", listing.Rows[rows-1].Subject, strconv.Itoa(rows-1))

		item, err := reader.Item(t.Context(), listing.Rows[0].ID, mapi.MemorySpool{})
		want, wantErr := io.ReadAll(content.Reader())
		assert.NoError(t, err, wantErr)
		assert.Equal(t, "children", []int{len(item.Recipients), len(item.Attachments)}, []int{700, 701})
		assert.Equal(t, "the last recipient", item.Recipients[699].Text(pid.DisplayName), "699")
		assert.Equal(t, "the same content", bytes.Equal(item.Attachments[0].Props.Bytes(pid.AttachData), want), true)
	}
}

func TestSearchFoldersAndFoldersOutsideTheTreeAreNamedAndLeftOut(t *testing.T) {
	file, _ := inboxFile(mail("new"))
	file.Top.Folders = append(file.Top.Folders, &pstsim.Folder{Name: "Unread", Search: true, Finds: []string{"/Inbox#0"}})
	file.Outside = []*pstsim.Folder{(&pstsim.Folder{Name: "Freebusy Data"}).Add(mail("busy")), {Name: "Views"}}
	path, _ := write(t, file)
	reader := open(t, path)
	assert.Equal(t, "items", outcomes(t.Context(), reader), []string{"Inbox: new", "Old: old"})
	tree, err := reader.Folders(t.Context(), nil)
	assert.NoError(t, err)
	assert.Equal(t, "findings", tree[0].Findings, finding.List{SearchFolder.With("Unread"), OutsideItems.With("Freebusy Data: 1")})
}

func TestOnlyTheSameFileOrANewerCopyContinues(t *testing.T) {
	template, _ := inboxFile(mail("welcome"))
	templatePath, first := write(t, template)
	copyWith := func(earlier *pstsim.Result, subjects ...string) (string, *pstsim.Result) {
		file, inbox := inboxFile(mail("welcome"))
		file.Earlier = earlier
		for _, subject := range subjects {
			inbox.Items = append(inbox.Items, pstsim.Item{Key: subject, Bag: mail(subject).Set(0x300B0102, subject)})
		}
		return write(t, file)
	}
	annasPath, annas := copyWith(first, "a1", "a2")
	newerPath, _ := copyWith(annas, "a2", "a3")
	berndsPath, bernds := copyWith(first, "b1", "b2", "b3")
	emptied, _ := inboxFile()
	emptied.Earlier, emptied.Top.Folders[0].Folders = bernds, nil
	emptiedPath, _ := write(t, emptied)
	editedPath, _ := copyWith(annas, "a1", "a2")
	otherPath, _ := write(t, &pstsim.File{Name: "Other"})
	identity, err := open(t, annasPath).Identity(t.Context())
	assert.NoError(t, err)
	for path, want := range map[string]string{
		annasPath: "", newerPath: "", templatePath: "this copy is older", otherPath: "this is another file",
		emptiedPath: "it has none of the messages by which the file is known", editedPath: "",
		berndsPath: "this is another file, though both were copied from the same one",
	} {
		refusal, _ := errors.AsType[mapi.StoreError](open(t, path).Continues(identity))
		assert.Equal(t, "refusal", refusal.Detail, want)
	}
	identity, err = open(t, editedPath).Identity(t.Context())
	assert.NoError(t, err)
	assert.Equal(t, "a copy from before an edit", codeOf(open(t, annasPath).Continues(identity)), OtherFile.Code)
}

func TestAnEntryIDNamesAnItemOnlyInItsOwnFile(t *testing.T) {
	file, _ := inboxFile(mail("list"))
	path, written := write(t, file)
	id := written.Items["/Inbox#0"].ID
	item, err := open(t, path).Item(t.Context(), fmt.Sprint(id), mapi.MemorySpool{})
	assert.NoError(t, err)
	entryID := func(key [16]byte) []byte { return le.AppendUint32(append(make([]byte, 4), key[:]...), id) }
	assert.Equal(t, "its own", item.IDsOf(entryID(written.RecordKey)), []string{item.ID})
	assert.Equal(t, "another file's", item.IDsOf(entryID([16]byte{1})), nil)
}

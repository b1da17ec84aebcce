package pst

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/mapi"
)

func TestAFileThatCannotBeReadIsRefusedByName(t *testing.T) {
	file, _ := inboxFile(mail("new"))
	path, written := write(t, file)
	sound, err := os.ReadFile(path)
	assert.NoError(t, err)
	with := func(offset int64, value byte) []byte {
		data := bytes.Clone(sound)
		data[offset] = value
		return data
	}
	withHeader := func(offset int64, value byte) []byte { return sealHeader(with(offset, value), true) }
	flipped := func(block pstsim.Block) []byte { return with(block.Offset, ^sound[block.Offset]) }
	for name, test := range map[string]struct {
		data []byte
		want finding.Rule
	}{
		"empty":                  {nil, NotPST},
		"a ZIP archive":          {append([]byte("PK\x03\x04"), sound...), NotPST},
		"an address book":        {withHeader(8, 'A'), NotPST},
		"cut in the header":      {sound[:100], CutFile},
		"cut at its end":         {sound[:len(sound)-1], CutFile},
		"4K pages":               {withHeader(10, 36), UnsupportedFile},
		"protected":              {withHeader(513, 0x10), UnsupportedFile},
		"early in the header":    {with(200, ^sound[200]), DamagedFile},
		"late in the header":     {with(513, 0), DamagedFile},
		"the root of an index":   {flipped(written.NodePages[len(written.NodePages)-1]), DamagedFile},
		"the names":              {flipped(written.Names.Blocks[0]), DamagedFile},
		"the store's properties": {flipped(written.Store.Blocks[0]), DamagedFile},
	} {
		assert.NoError(t, os.WriteFile(path, test.data, 0o600))
		_, err := Open(path, 0)
		refusal, _ := errors.AsType[mapi.StoreError](err)
		assert.Equal(t, name, refusal.Code, test.want.Code)
	}
	for _, path := range []string{t.TempDir(), path + ".missing"} {
		_, err := Open(path, 0)
		assert.Equal(t, path, codeOf(err), UnreadableFile.Code)
	}
}

func TestDamageFailsOnlyItsItemOrFolder(t *testing.T) {
	file, _ := inboxFile(company.Attach(mail("first"), company.File("a.bin", bag.Stream{Size: 30_000})), mail("second"))
	_, written := write(t, file)
	item, inbox := written.Items["/Inbox#0"], written.Folders["/Inbox"]
	itemFails := []string{"Inbox: item damaged-in-file", "Inbox: second", "Old: old"}
	for name, test := range map[string]struct {
		block pstsim.Block
		want  []string
	}{
		"an item":               {item.Blocks[0], itemFails},
		"its list of subnodes":  {item.Subnodes[len(item.Subnodes)-1], itemFails},
		"its attachment table":  {item.AttachmentTable.Blocks[0], itemFails},
		"an attachment's data":  {item.Attachments[0].Subnodes[2], itemFails},
		"a folder":              {inbox.Blocks[0], []string{"Inbox: short, damaged-in-file", "Inbox: first", "Inbox: second", "Old: old"}},
		"its items":             {inbox.Contents.Blocks[0], []string{"Inbox: short, damaged-in-file", "Old: old"}},
		"its subfolders":        {inbox.Hierarchy.Blocks[0], []string{"Inbox: subfolders, damaged-in-file", "Inbox: first", "Inbox: second"}},
		"only its hidden items": {inbox.Hidden.Blocks[0], []string{"Inbox: first", "Inbox: second", "Old: old"}},
	} {
		path, _ := write(t, file)
		assert.NoError(t, test.block.Damage(path))
		assert.Equal(t, name, outcomes(t.Context(), open(t, path)), test.want)
	}
}

func TestCyclesAndFalseSizesEnd(t *testing.T) {
	selfish := mail("cycle")
	embedding := bag.New().Set(0x37050003, mapi.AttachEmbeddedMessage)
	embedding.Embedded = selfish
	file, inbox := inboxFile(company.Attach(selfish, embedding))
	for _, size := range []uint32{1, 29_999, 30_001, math.MaxUint32} {
		inbox.Items = append(inbox.Items, pstsim.Item{Bag: company.Attach(mail("size"), company.File("a.bin", bag.Stream{Size: 30_000})), StatedSize: size})
	}
	inbox.Folders[0].Folders = append(inbox.Folders[0].Folders, inbox)
	inbox.Folders[0].Props = bag.New().Set(0x36020003, 2)
	path, _ := write(t, file)
	assert.Equal(t, "items", outcomes(t.Context(), open(t, path)), slices.Concat(
		[]string{"Inbox: item source-limit"}, slices.Repeat([]string{"Inbox: item damaged-in-file"}, 4), []string{"Old: short, damaged-in-file", "Old: old"}))
}

func TestAFileThatChangesIsRefused(t *testing.T) {
	for name, keepsItsTime := range map[string]bool{"by its time": false, "by its header": true} {
		file, inbox := inboxFile(mail("first"))
		path, written := write(t, file)
		opened := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		assert.NoError(t, os.Chtimes(path, opened, opened))
		reader := open(t, path)
		if keepsItsTime {
			inbox.Add(mail("second"))
			file.Earlier = written
		}
		newerPath, _ := write(t, file)
		newer, err := os.ReadFile(newerPath)
		assert.NoError(t, err, os.WriteFile(path, newer, 0o600))
		if keepsItsTime {
			assert.NoError(t, os.Truncate(path, written.Size), os.Chtimes(path, opened, opened))
		}
		_, err = reader.Item(t.Context(), fmt.Sprint(written.Items["/Inbox#0"].ID), mapi.MemorySpool{})
		refusal, _ := errors.AsType[mapi.StoreError](err)
		assert.Equal(t, name, refusal.Code, FileChanged.Code)
	}
}

func TestMailOfWhichOnlyTheHeaderWasDownloadedFails(t *testing.T) {
	file, _ := inboxFile(mail("header").SetNamed(bag.Common, 0x8578, 0x0003, 1), mail("whole").SetNamed(bag.Common, 0x8578, 0x0003, 0))
	path, _ := write(t, file)
	assert.Equal(t, "items", outcomes(t.Context(), open(t, path)), []string{"Inbox: item header-only", "Inbox: whole", "Old: old"})
}

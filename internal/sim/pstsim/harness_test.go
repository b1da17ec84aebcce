package pstsim_test

import (
	"os"
	"path/filepath"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/pstsim"
)

const (
	tagSubject    = 0x0037001F
	tagFlags      = 0x0E070003
	tagBody       = 0x1000001F
	tagName       = 0x3001001F
	tagAttachData = 0x37010102
	tagAttachName = 0x3707001F
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mail(subject string, attachments ...*bag.Bag) *bag.Bag {
	item := bag.New().Set(0x001A001F, "IPM.Note").Set(tagSubject, subject).Set(tagBody, "Hello.")
	item.Attachments = attachments
	return item
}

func attachment(size int64) *bag.Bag {
	return bag.New().Set(tagAttachName, "data.bin").Set(tagAttachData, bag.Stream{Seed: uint64(size), Size: size})
}

// withInbox gives a file whose Inbox has the items, under the keys "/Inbox#0" and so on.
func withInbox(items ...*bag.Bag) *pstsim.File {
	file := &pstsim.File{}
	file.Top.AddFolder("Inbox", "IPF.Note").Add(items...).Role = pstsim.Inbox
	return file
}

func write(t *testing.T, file *pstsim.File) (path string, result *pstsim.Result) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "test.pst")
	result, err := file.Write(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, result
}

// writeBytes is write for a test that looks at the bytes.
func writeBytes(t *testing.T, file *pstsim.File) ([]byte, *pstsim.Result) {
	t.Helper()
	path, result := write(t, file)
	return must(os.ReadFile(path)), result
}

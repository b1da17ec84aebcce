package ole_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	. "e4l2zimbra/internal/testutil/mapitest" //nolint:revive,staticcheck // the fixtures read as a table
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/ole"
)

var reader = ole.Reader{CodePage: 1251, Spool: mapi.MemorySpool{}}

func contents(data mapi.Blob) string {
	all, _ := io.ReadAll(data.Open())
	return string(all)
}

func archive(t *testing.T, name, content string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	entry, err := w.Create(name)
	if err == nil {
		_, err = io.WriteString(entry, content)
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestWhatAnObjectHolds(t *testing.T) {
	const native, preview = "\x01Ole10Native", "\x02OlePres000"
	holding := func(name string, stream []byte) []byte {
		return CompoundFile(t, map[string][]byte{name: stream, "\x01CompObj": {1}})
	}
	dropped := func(label, path, content, wide string) []byte {
		return holding(native, Counted(Package(label, path, content, wide)))
	}
	long, bmp, emf, wmf := strings.Repeat("a line\r\n", 20_000), BMP(RedOverBlue()), EMF(RedOverBlue()), WMF(WMFBitmap(RedOverBlue(), 0, 2))
	word, sheet := holding("WordDocument", []byte("text")), archive(t, "xl/workbook.xml", "")
	letter := archive(t, "mimetype", "application/vnd.oasis.opendocument.text")
	for name, c := range map[string]struct {
		stored        []byte
		kind          ole.Kind
		named         string // or the extension
		data, preview string
	}{
		"a dropped file":       {dropped("\xc4\xe0.txt", `C:\DA~1.TXT`, long, ""), ole.File, "Да.txt", long, ""},
		"a name in Unicode":    {dropped("??.txt", `C:\??.txt`, "a", "日本.txt"), ole.File, "日本.txt", "a", ""},
		"a label of its own":   {dropped("Prices", `C:\a\list.xls`, "", ""), ole.File, "list.xls", "", ""},
		"a link":               {holding(native, Counted(Fields("\x02\x00a\x00b\x00\x00\x00\x01\x00\x01\x00", `F:\a.doc`, "\x00"))), ole.Link, `F:\a.doc`, "", ""},
		"Paint":                {holding(native, Counted(bmp)), ole.Picture, "", string(bmp), ""},
		"a pasted bitmap":      {holding("CONTENTS", bmp), ole.Picture, "", string(bmp), ""},
		"a pasted metafile":    {holding("CONTENTS", Fields(88, emf[:88], emf)), ole.Picture, "", string(emf), ""},
		"only a preview":       {holding(preview, Presentation(wmf)), ole.Picture, "", string(wmf), ""},
		"Acrobat":              {holding("Contents", []byte("%PDF-1.4")), ole.Document, ".pdf", "%PDF-1.4", ""},
		"Word 97":              {word, ole.Document, ".doc", string(word), ""},
		"Excel 2007":           {holding("Package", sheet), ole.Document, ".xlsx", string(sheet), ""},
		"OpenOffice":           {holding("package_stream", letter), ole.Document, ".odt", string(letter), ""},
		"a file in OLE 1":      {OLE1("Package", Package("a.txt", "a.txt", "a", "")), ole.File, "a.txt", "a", ""},
		"Word in OLE 1":        {OLE1("Word.Document.8", word), ole.Document, ".doc", string(word), ""},
		"from TNEF":            {Fields([16]byte{0x0B}, word), ole.Document, ".doc", string(word), ""},
		"an unknown program's": {CompoundFile(t, map[string][]byte{"Own": {1}, "Sub/Workbook": {1}, preview: Presentation(wmf)}), ole.Opaque, "", "", string(wmf)},
	} {
		got, err := reader.Read(mapi.BlobOf(c.stored))
		if err != nil || got.Kind != c.kind || got.Name+got.Extension != c.named || contents(got.Data) != c.data || contents(got.Preview) != c.preview {
			t.Errorf("%s: kind %d, named %q, %.40q, preview %.40q (%v)", name, got.Kind, got.Name+got.Extension, contents(got.Data), contents(got.Preview), err)
		}
	}
}

func droppedFile(t *testing.T, size int) []byte {
	return CompoundFile(t, map[string][]byte{"\x01Ole10Native": Counted(Package("a.txt", "a.txt", strings.Repeat("a", size), ""))})
}

func TestDamageIsNamed(t *testing.T) {
	whole := droppedFile(t, 5000)
	looped := bytes.Clone(whole)
	copy(looped[len(looped)-512+3*4:], Fields(1)) // the fourth sector leads back to the second
	for name, stored := range map[string][]byte{
		"cut": whole[:3000], "a loop": looped, "no object": []byte("text"), "a size too large": OLE1("Package", Package("a", "a", "abc", "")[:18]),
	} {
		if got, err := reader.Read(mapi.BlobOf(stored)); !ole.IsDamage(err) {
			t.Errorf("%s: %v (%v)", name, got, err)
		}
	}
}

func TestAnyDamageIsDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, whole := range [][]byte{droppedFile(t, 10), droppedFile(t, 5000)} {
		for range 3000 {
			stored := bytes.Clone(whole)
			for range 4 {
				stored[random.IntN(len(stored)/512)*512+random.IntN(256)] = byte(random.IntN(256))
			}
			if _, err := reader.Read(mapi.BlobOf(stored)); err != nil && !ole.IsDamage(err) {
				t.Fatal(err)
			}
		}
	}
}

// failingDisk gives only the start of a container.
type failingDisk struct{ start []byte }

func (d failingDisk) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 0 {
		return 0, io.ErrClosedPipe
	}
	return copy(p, d.start), nil
}

func TestFailingSpoolIsNoDamage(t *testing.T) {
	whole := droppedFile(t, 10)
	if _, err := reader.Read(mapi.NewBlob(failingDisk{whole}, 0, int64(len(whole)))); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

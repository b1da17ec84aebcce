package pst

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
)

func checksum(data []byte) uint32 { return ^crc32.Update(^uint32(0), crc32.IEEETable, data) }

func sealHeader(data []byte, isUnicode bool) []byte {
	le.PutUint32(data[4:], checksum(data[8:479]))
	if isUnicode {
		le.PutUint32(data[524:], checksum(data[8:524]))
	}
	return data
}

// fixture is a small file with one of everything, and its checksummed parts.
type fixture struct {
	data          []byte
	pages, blocks []pstsim.Block
}

func newFixture(t testing.TB, isANSI bool) fixture {
	maker := company.NewBuilder(1, company.Anna)
	rich := company.Categorize(company.Address(mail("RE: all"), company.To, company.Anna, company.Bernd), "one", "two")
	company.Attach(company.Attach(rich, company.File("a.bin", bag.Stream{Size: 9000})), company.Embed(mail("inner")))
	file, _ := inboxFile(rich, maker.Contact(), mail("hidden").Set(0x0E070003, int(mapi.FlagAssociated)))
	file.ANSI, file.Encoding = isANSI, pstsim.Plain
	path, written := write(t, file)
	data, err := os.ReadFile(path)
	assert.NoError(t, err)
	nodes := []pstsim.Node{written.Store, written.Names}
	for _, folder := range written.Folders {
		nodes = append(nodes, folder.Node, folder.Hierarchy, folder.Contents, folder.Hidden)
	}
	for _, item := range written.Items {
		nodes = append(nodes, item.Node, item.Recipients, item.AttachmentTable)
		for _, attachment := range item.Attachments {
			nodes = append(nodes, attachment.Node)
		}
	}
	f := fixture{data: data, pages: slices.Concat(written.NodePages, written.BlockPages)}
	for _, node := range nodes {
		f.blocks = slices.Concat(f.blocks, node.Blocks, node.Subnodes)
	}
	slices.SortFunc(f.blocks, func(a, b pstsim.Block) int { return cmp.Compare(a.Offset, b.Offset) })
	return f
}

// edited renews the checksums after each edit, or none would get past them. An
// edit is four bytes: the part, the offset in it, and the new value.
func (f fixture) edited(edits []byte, isANSI bool) []byte {
	data, parts := bytes.Clone(f.data), slices.Concat([]pstsim.Block{{Size: 528}}, f.pages, f.blocks)
	trailerSize, checksumAt := 16, 4
	if isANSI {
		trailerSize, checksumAt = 12, 8
	}
	for ; len(edits) >= 4; edits = edits[4:] {
		index := int(edits[0]) % len(parts)
		part := parts[index]
		content := data[part.Offset:][:part.Size]
		content[int(le.Uint16(edits[1:]))%part.Size] = edits[3]
		trailer := (part.Size+trailerSize+63)&^63 - trailerSize
		if index > 0 {
			le.PutUint32(data[int(part.Offset)+trailer+checksumAt:], checksum(content))
		}
	}
	return sealHeader(data, !isANSI)
}

func FuzzRead(f *testing.F) {
	fixtures := map[bool]fixture{false: newFixture(f, false), true: newFixture(f, true)}
	random := rand.NewChaCha8([32]byte{})
	for i := range scale.Count(100, 2000) {
		edits := make([]byte, 4*(i/2%5))
		_, _ = random.Read(edits)
		f.Add(edits, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, edits []byte, isANSI bool) {
		data := fixtures[isANSI].edited(edits, isANSI)
		file, err := newFile(bytes.NewReader(data), int64(len(data)), codepage.Western)
		if err != nil {
			if codeOf(err) == "" || len(edits) < 4 {
				t.Fatalf("refused without a rule, or without cause: %v", err)
			}
			return
		}
		identity, err := file.Identity(t.Context())
		assert.NoError(t, err, file.Continues(identity))
		lines := outcomes(t.Context(), file)
		if len(edits) < 4 && len(lines) != 4 {
			t.Errorf("the sound file gives %q", lines)
		}
	})
}

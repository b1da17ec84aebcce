package mapitest

import (
	"bytes"
	bin "encoding/binary"
	"slices"
	"testing"
	"unicode/utf16"

	simbag "e4l2zimbra/internal/sim/bag"
)

// Fields joins strings and bytes as they are, an int as four bytes and any other number in its own size.
func Fields(fields ...any) []byte {
	var out bytes.Buffer
	for _, field := range fields {
		switch value := field.(type) {
		case string:
			out.WriteString(value)
		case int:
			out.Write(bin.LittleEndian.AppendUint32(nil, uint32(value)))
		default:
			if err := bin.Write(&out, bin.LittleEndian, value); err != nil {
				panic(err)
			}
		}
	}
	return out.Bytes()
}

// CompoundFile makes an OLE container of streams.
func CompoundFile(t testing.TB, streams map[string][]byte) []byte {
	t.Helper()
	file, err := simbag.CompoundFile(streams)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// Package gives the native data of a dropped file. Its names follow in Unicode unless wideLabel is empty.
func Package(label, path, content, wideLabel string) []byte {
	native := Fields(uint16(2), label, "\x00", path, "\x00", uint16(0), uint16(3), len(path)+1, path, "\x00", len(content), content)
	if units := utf16.Encode([]rune(wideLabel)); len(units) > 0 {
		native = append(native, bytes.Repeat(Fields(len(units), units), 3)...)
	}
	return native
}

// Counted puts its size before data, as the stream Ole10Native has it.
func Counted(data []byte) []byte { return Fields(len(data), data) }

// OLE1 gives an embedded object as RTF holds it.
func OLE1(class string, native []byte) []byte {
	return Fields(0x0501, 2, len(class)+1, class, "\x00", 0, 0, Counted(native), 0x0501, 0)
}

// Presentation gives a stream OlePres000 that shows an object's content.
func Presentation(picture []byte) []byte {
	return Fields(-1, 3, 4, 1, -1, 0, 0, 100, 100, Counted(picture))
}

// DIB gives a bitmap's header, followed by its masks or palette and its pixels.
func DIB(width, height int, depth uint16, compression, colors int, rest ...any) []byte {
	return append(Fields(40, width, height, uint16(1), depth, compression, 0, 0, 0, colors, 0), Fields(rest...)...)
}

// RedOverBlue is a DIB of one red pixel above a blue one.
func RedOverBlue() []byte { return DIB(1, 2, 24, 0, 0, "\xFF\x00\x00\x00", "\x00\x00\xFF\x00") }

// BMP makes a file of a DIB that has no palette.
func BMP(dib []byte) []byte { return Fields("BM", 14+len(dib), 0, 14+40, dib) }

// WMFRecord gives one record of a Windows metafile.
func WMFRecord(function uint16, fields ...any) []byte {
	data := Fields(fields...)
	return Fields(3+len(data)/2, function, data)
}

// WMFBitmap gives the record META_STRETCHDIB.
func WMFBitmap(dib []byte, top, height int16) []byte {
	return WMFRecord(0x0F43, 0x00CC0020, []int16{0, height, 1, 0, 0, height, 1, top, 0}, dib)
}

// WMF gives a Windows metafile.
func WMF(records ...[]byte) []byte {
	const setWindowExtent = 0x020C
	all := slices.Concat(WMFRecord(setWindowExtent, []int16{2, 1}), slices.Concat(records...), WMFRecord(0))
	return Fields([]uint16{1, 9, 0x300}, 9+len(all)/2, uint16(0), 0, uint16(0), all)
}

// EMF gives an enhanced metafile that draws a DIB with no palette, by EMR_STRETCHDIBITS.
func EMF(dib []byte) []byte {
	const headerSize, recordSize, infoSize = 88, 80, 40
	return Fields(1, headerSize, [32]byte{}, " EMF", [44]byte{},
		81, recordSize+len(dib), [40]byte{}, recordSize, infoSize, recordSize+infoSize, len(dib)-infoSize, 0, 0x00CC0020, 1, 2, dib,
		14, 20, 0, 16, 20)
}

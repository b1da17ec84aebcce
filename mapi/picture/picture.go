// Package picture finds the bitmap in the picture formats of Windows, and gives
// it in a form that a browser shows. It holds only a few rows at a time.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image/png"
	"io"

	"e4l2zimbra/mapi"
)

// Format is a kind of picture, named by its files' extension.
type Format string

// The formats. Unknown stands for anything else.
const (
	Unknown Format = ""
	PNG     Format = ".png"
	JPEG    Format = ".jpg"
	GIF     Format = ".gif"
	TIFF    Format = ".tif"
	BMP     Format = ".bmp"
	DIB     Format = ".dib" // a BMP without its file header
	WMF     Format = ".wmf"
	EMF     Format = ".emf"
)

// HeadSize is how much of a file Detect needs.
const HeadSize = 48

var le = binary.LittleEndian

// Detect tells a picture's format from its first bytes.
func Detect(head []byte) Format {
	at := func(offset int, signature string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(signature))
	}
	switch {
	case at(0, "\x89PNG\r\n\x1A\n"):
		return PNG
	case at(0, "\xFF\xD8\xFF"):
		return JPEG
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return GIF
	case at(0, "II*\x00"), at(0, "MM\x00*"):
		return TIFF
	case at(0, "BM") && startsAsDIB(head[min(fileHeaderSize, len(head)):]):
		return BMP
	case startsAsDIB(head):
		return DIB
	case at(0, placeableKey), at(0, "\x01\x00\x09\x00"), at(0, "\x02\x00\x09\x00"):
		return WMF
	case at(0, "\x01\x00\x00\x00") && at(40, " EMF"):
		return EMF
	}
	return Unknown
}

// Picture is a PNG, a JPEG or a GIF.
type Picture struct {
	Format Format
	Data   mapi.Blob
	// Partial is set where a metafile draws more than this bitmap.
	Partial bool
}

// ErrNoBitmap says that the data is a drawing, is damaged, or is no picture.
var ErrNoBitmap = errors.New("no bitmap that can be shown")

// Extract gives the bitmap that the data is or wraps. An error other than
// ErrNoBitmap comes from the spool.
func Extract(data mapi.Blob, spool mapi.Spool) (Picture, error) {
	head, err := data.Head(HeadSize)
	if err != nil {
		return Picture{}, err
	}
	var drawn drawing
	switch format := Detect(head); format {
	case PNG, JPEG, GIF:
		return Picture{Format: format, Data: data}, nil
	case BMP:
		bits := data.From(int64(le.Uint32(head[10:])))
		err = drawn.add(data.From(fileHeaderSize), &bits, 0, 0)
	case DIB:
		err = drawn.add(data, nil, 0, 0)
	case WMF:
		err = drawn.readWMF(data, head)
	case EMF:
		err = drawn.readEMF(data)
	}
	if err != nil {
		return Picture{}, err
	}
	return drawn.picture(spool)
}

// Device describes the rows of a device-dependent bitmap, which go from the top down.
type Device struct{ Width, Height, BitsPerPixel, RowBytes int }

// Extract converts such rows. Their colours are known only where they need no palette.
func (d Device) Extract(rows mapi.Blob, spool mapi.Spool) (Picture, error) {
	b := &bitmap{width: d.Width, height: d.Height, depth: d.BitsPerPixel, stride: d.RowBytes, topDown: true, bits: rows}
	switch d.BitsPerPixel {
	case 1:
		b.palette = []byte{0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0}
	case 16:
		b.masks = [3]uint32{0xF800, 0x07E0, 0x001F}
	}
	if d.BitsPerPixel == 4 || d.BitsPerPixel == 8 || !b.isWhole() {
		return Picture{}, ErrNoBitmap
	}
	return encode([]*bitmap{b}, spool)
}

// encode makes one PNG of bitmaps of the same width, from top to bottom.
func encode(bands []*bitmap, spool mapi.Spool) (Picture, error) {
	data, err := spool.Keep(func(w io.Writer) error {
		source := newStrips(bands)
		err := png.Encode(w, source)
		return errors.Join(source.err, err)
	})
	return Picture{Format: PNG, Data: data}, err
}

package picture_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "e4l2zimbra/internal/testutil/mapitest" //nolint:revive,staticcheck // the fixtures read as a table
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/picture"
)

const (
	red, blue   = "\x00\x00\xFF\x00", "\xFF\x00\x00\x00"
	redOverBlue = "ff0000|0000ff"
)

// colors gives a PNG's pixels, with a bar between rows.
func colors(t *testing.T, data mapi.Blob) string {
	t.Helper()
	decoded, err := png.Decode(data.Open())
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for y := range decoded.Bounds().Dy() {
		var row []string
		for x := range decoded.Bounds().Dx() {
			r, g, b, _ := decoded.At(x, y).RGBA()
			row = append(row, fmt.Sprintf("%02x%02x%02x", r>>8, g>>8, b>>8))
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.Join(rows, "|")
}

func extract(data []byte) (picture.Picture, error) {
	return picture.Extract(mapi.BlobOf(data), mapi.MemorySpool{})
}

var line = WMFRecord(0x0213, []int16{1, 1})

var forms = map[string][]byte{
	"24 bits":        RedOverBlue(),
	"a file":         BMP(RedOverBlue()),
	"top down":       DIB(1, -2, 24, 0, 0, red, blue),
	"32 bits":        DIB(1, 2, 32, 0, 0, blue, red),
	"Print Screen":   DIB(1, 2, 32, 3, 0, 0xFF0000, 0xFF00, 0xFF, blue, red),
	"15 bits":        DIB(1, 2, 16, 0, 0, 0x001F, 0x7C00),
	"16 bits":        DIB(1, 2, 16, 3, 0, 0xF800, 0x07E0, 0x001F, 0x001F, 0xF800),
	"8 bits":         DIB(1, 2, 8, 0, 2, red, blue, 1, 0),
	"4 bits":         DIB(1, 2, 4, 0, 2, red, blue, 0x10, 0),
	"1 bit":          DIB(1, 2, 1, 0, 0, red, blue, 0x80, 0),
	"runs of 8 bits": DIB(1, 2, 8, 1, 2, red, blue, "\x00\x03\x01\x00\x00\x00\x00\x00\x01\x00\x00\x01"),
	"runs of 4 bits": DIB(1, 2, 4, 2, 2, red, blue, "\x01\x10\x00\x02\x00\x01\x00\x01"),
	"OS/2":           Fields(12, []uint16{1, 2, 1, 1}, red[:3], blue[:3], 0x80, 0),
	"WMF":            WMF(WMFBitmap(RedOverBlue(), 0, 2)),
	"placeable WMF":  Fields("\xD7\xCD\xC6\x9A", [18]byte{}, WMF(WMFRecord(0x0B41, 0x00CC0020, [8]int16{}, RedOverBlue()))),
	"WMF in bands":   WMF(WMFBitmap(DIB(1, 1, 24, 0, 0, blue), 1, 1), WMFBitmap(DIB(1, 1, 24, 0, 0, red), 0, 1)),
	"EMF":            EMF(RedOverBlue()),
}

func TestEveryFormOfBitmap(t *testing.T) {
	for name, data := range forms {
		t.Run(name, func(t *testing.T) {
			got, err := extract(data)
			if err != nil || got.Partial || colors(t, got.Data) != redOverBlue {
				t.Errorf("%s, partial: %t (%v)", colors(t, got.Data), got.Partial, err)
			}
		})
	}
}

func TestDeviceBitmap(t *testing.T) {
	got, err := picture.Device{Width: 2, Height: 2, BitsPerPixel: 1, RowBytes: 2}.Extract(mapi.BlobOf([]byte{0x80, 0, 0x40, 0}), mapi.MemorySpool{})
	if err != nil || colors(t, got.Data) != "ffffff 000000|000000 ffffff" {
		t.Errorf("%s (%v)", colors(t, got.Data), err)
	}
}

func TestBitmapThatIsDrawnUponIsPartial(t *testing.T) {
	got, err := extract(WMF(WMFBitmap(RedOverBlue(), 0, 2), line))
	if err != nil || !got.Partial || colors(t, got.Data) != redOverBlue {
		t.Errorf("partial: %t (%v)", got.Partial, err)
	}
}

func TestNoBitmap(t *testing.T) {
	for name, data := range map[string][]byte{
		"a drawing": WMF(line), "text": []byte("BMW"), "nothing": nil, "cut short": RedOverBlue()[:44],
		"huge": DIB(60000, 60000, 24, 0, 0), "huge runs": DIB(60000, 60000, 8, 1, 1, red, "\x00\x01"),
	} {
		if _, err := extract(data); !errors.Is(err, picture.ErrNoBitmap) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDamageIsNoOtherError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		for range 60 {
			data := bytes.Clone(forms[name])
			data[random.IntN(len(data))] = byte(random.IntN(256))
			if _, err := extract(data[:len(data)-random.IntN(3)]); err != nil && !errors.Is(err, picture.ErrNoBitmap) {
				t.Fatalf("%s as %x: %v", name, data, err)
			}
		}
	}
}

// heapSpool notes the most memory in use while a picture is written.
type heapSpool struct {
	bytes.Buffer
	most uint64
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (s *heapSpool) Write(data []byte) (int, error) {
	s.most = max(s.most, liveHeap())
	return s.Buffer.Write(data)
}

func (s *heapSpool) Keep(write func(io.Writer) error) (mapi.Blob, error) {
	err := write(s)
	return mapi.BlobOf(s.Bytes()), err
}

func TestLargeBitmapIsNeverWholeInMemory(t *testing.T) {
	const width, height = 1601, 1200
	data := DIB(width, height, 32, 0, 0)
	for row := range height {
		data = append(data, bytes.Repeat([]byte{byte(row), byte(row >> 8), 0, 0}, width)...)
	}
	spool, before := new(heapSpool), liveHeap()
	got, err := picture.Extract(mapi.BlobOf(data), spool)
	if grown := int64(spool.most - before); err != nil || grown > 2<<20 {
		t.Fatalf("%d more bytes in use (%v)", grown, err)
	}
	runtime.KeepAlive(data)
	decoded, err := png.Decode(got.Data.Open())
	for y := 0; y < height && err == nil; y++ {
		if _, g, b, _ := decoded.At(width-1, y).RGBA(); int(g&0xFF00|b>>8) != height-1-y {
			err = fmt.Errorf("row %d is out of place", y)
		}
	}
	if err != nil {
		t.Error(err)
	}
}

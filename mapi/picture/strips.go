package picture

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math/bits"

	"golang.org/x/image/bmp"
)

// stripPixels is about how much of a picture is in memory at once.
const stripPixels = 1 << 14

// strips is an image that is decoded a few rows at a time, and so can be read
// only from the top down, as the PNG encoder does.
type strips struct {
	bounds  image.Rectangle
	bands   []*bitmap // those not yet read to their end
	bandTop int
	strip   image.RGBA64Image
	top     int // of the strip
	bottom  int
	file    []byte
	pixel   color.RGBA64
	err     error
}

func newStrips(bands []*bitmap) *strips {
	s := &strips{bands: bands, bounds: image.Rect(0, 0, bands[0].width, 0)}
	for _, band := range bands {
		s.bounds.Max.Y += band.height
	}
	return s
}

func (s *strips) ColorModel() color.Model { return color.RGBAModel }
func (s *strips) Bounds() image.Rectangle { return s.bounds }

// Opaque saves the encoder a first pass. Windows leaves a pixel's fourth byte unused.
func (s *strips) Opaque() bool { return true }

// At gives a colour that holds until the next call, which saves an allocation for each pixel.
func (s *strips) At(x, y int) color.Color {
	if y >= s.bottom && s.err == nil {
		s.err = s.advance()
	}
	if s.err == nil {
		s.pixel = s.strip.RGBA64At(x, y-s.top)
	}
	return &s.pixel
}

func (s *strips) advance() error {
	if s.bottom == s.bandTop+s.bands[0].height {
		s.bandTop = s.bottom
		s.bands = s.bands[1:]
	}
	band := s.bands[0]
	first := s.bottom - s.bandTop
	count := min(stripPixels/band.width+1, band.height-first)
	var err error
	s.file, err = band.appendFile(s.file[:0], first, count)
	if err != nil {
		return err
	}
	strip, err := bmp.Decode(bytes.NewReader(s.file))
	s.strip, _ = strip.(image.RGBA64Image)
	s.top, s.bottom = s.bottom, s.bottom+count
	return err
}

// appendFile gives some rows as a BMP file of the plain kind that package bmp reads.
func (b *bitmap) appendFile(file []byte, first, count int) ([]byte, error) {
	depth, height := b.depth, -count
	if b.masks != [3]uint32{} || depth == 16 {
		depth = 24
	}
	if !b.topDown {
		first, height = b.height-first-count, count
	}
	file = append(file, "BM"...)
	const planes = 1
	for _, field := range []int{
		0, 0, fileHeaderSize + infoHeaderSize + len(b.palette),
		infoHeaderSize, b.width, height, planes | depth<<16, uncompressed, 0, 0, 0, 0, 0,
	} {
		file = le.AppendUint32(file, uint32(field))
	}
	file = append(file, b.palette...)

	rows := b.bits.From(int64(first) * int64(b.stride)).Open()
	row := make([]byte, b.stride)
	for range count {
		if _, err := io.ReadFull(rows, row); err != nil {
			return nil, err
		}
		start := len(file)
		if depth == b.depth {
			file = append(file, row[:(b.width*depth+7)/8]...)
		} else {
			file = b.appendUnmasked(file, row)
		}
		file = append(file, make([]byte, -(len(file)-start)&3)...)
	}
	return file, nil
}

// appendUnmasked gives each pixel a byte of blue, green and red.
func (b *bitmap) appendUnmasked(out, row []byte) []byte {
	for x := range b.width {
		pixel := uint32(le.Uint16(row[2*x:]))
		if b.depth == 32 {
			pixel = le.Uint32(row[4*x:])
		}
		out = append(out, channel(pixel, b.masks[2]), channel(pixel, b.masks[1]), channel(pixel, b.masks[0]))
	}
	return out
}

func channel(pixel, mask uint32) byte {
	shift := bits.TrailingZeros32(mask)
	return byte(uint64(pixel&mask>>shift) * 0xFF / uint64(max(mask>>shift, 1)))
}

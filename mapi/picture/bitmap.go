package picture

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/mapi"
)

// Sizes of a BMP's headers, and values of its compression ([MS-WMF] 2.2.2.3, 2.1.1.7).
const (
	fileHeaderSize = 14
	coreHeaderSize = 12
	infoHeaderSize = 40
	masksSize      = 12
	// maxInfoSize is the largest header, with masks and a palette.
	maxInfoSize = 124 + masksSize + 4*256

	uncompressed = 0
	runLength8   = 1
	runLength4   = 2
	bitFields    = 3
	holdsJPEG    = 4
	holdsPNG     = 5

	maxSide = 1 << 16 // pixels
)

// bitmap is a device-independent bitmap whose pixels stay where they are.
type bitmap struct {
	width, height int
	depth         int // bits a pixel
	stride        int // bytes a row
	topDown       bool
	compression   uint32
	palette       []byte    // blue, green, red and a zero for each colour
	masks         [3]uint32 // of red, green and blue, where they are not whole bytes
	bits          mapi.Blob
}

func startsAsDIB(head []byte) bool {
	if len(head) < 16 {
		return false
	}
	switch le.Uint32(head) {
	case coreHeaderSize:
		return le.Uint16(head[8:]) == 1 // planes
	case infoHeaderSize, 52, 56, 108, 124:
		return le.Uint16(head[12:]) == 1
	}
	return false
}

// readBitmap reads a DIB. Its pixels are in bits, or where that is nil they follow the palette.
func readBitmap(info mapi.Blob, bits *mapi.Blob) (*bitmap, error) {
	head, err := info.Head(maxInfoSize)
	if err != nil {
		return nil, err
	}
	if !startsAsDIB(head) {
		return nil, ErrNoBitmap
	}
	head = append(head, make([]byte, maxInfoSize-len(head))...)
	b := new(bitmap)
	b.bits = info.From(b.readHeader(head))
	if bits != nil {
		b.bits = *bits
	}
	if b.height < 0 {
		b.topDown = true
		b.height = -b.height
	}
	b.stride = (b.width*b.depth + 31) / 32 * 4
	if !b.isWhole() {
		return nil, ErrNoBitmap
	}
	return b, nil
}

// readHeader gives the size of the header with its masks and palette.
func (b *bitmap) readHeader(head []byte) int64 {
	size := int64(le.Uint32(head))
	colors, colorSize := int64(0), int64(4)
	if size == coreHeaderSize {
		b.width, b.height, b.depth = int(le.Uint16(head[4:])), int(le.Uint16(head[6:])), int(le.Uint16(head[10:]))
		colorSize = 3
	} else {
		b.width, b.height, b.depth = int(int32(le.Uint32(head[4:]))), int(int32(le.Uint32(head[8:]))), int(le.Uint16(head[14:]))
		b.compression = le.Uint32(head[16:])
		colors = int64(le.Uint32(head[32:]))
	}
	switch {
	case b.compression == bitFields:
		masks := head[infoHeaderSize:]
		b.masks = [3]uint32{le.Uint32(masks), le.Uint32(masks[4:]), le.Uint32(masks[8:])}
		size = max(size, infoHeaderSize+masksSize)
	case b.depth == 16:
		b.masks = [3]uint32{0x7C00, 0x03E0, 0x001F}
	case b.depth > 0 && b.depth <= 8:
		if colors == 0 {
			colors = 1 << b.depth
		}
		b.palette = make([]byte, 4<<b.depth)
		for i := range min(colors, 1<<b.depth) {
			copy(b.palette[4*i:4*i+3], head[size+i*colorSize:])
		}
	}
	return size + colors*colorSize
}

func (b *bitmap) isWhole() bool {
	if b.width <= 0 || b.height <= 0 || b.width > maxSide || b.height > maxSide {
		return false
	}
	switch b.compression {
	case holdsJPEG, holdsPNG:
		return true
	case runLength8, runLength4:
		return b.depth == 8/int(b.compression) && !b.topDown && b.width*b.height <= maxRunLengthPixels
	case uncompressed, bitFields:
		known := slices.Contains([]int{16, 32}, b.depth) || b.compression == uncompressed && slices.Contains([]int{1, 4, 8, 24}, b.depth)
		return known && b.stride >= (b.width*b.depth+7)/8 && b.stride <= 4*maxSide && int64(b.stride)*int64(b.height) <= b.bits.Size()
	}
	return false
}

// maxRunLengthPixels bounds the work that a few bytes can ask for.
const maxRunLengthPixels = 1 << 26

// expand undoes run lengths ([MS-WMF] 3.1.6), and leaves a byte for each pixel.
func (b *bitmap) expand(spool mapi.Spool) error {
	rows, err := spool.Keep(func(w io.Writer) error {
		r := runs{in: bufio.NewReader(b.bits.Open()), out: w, row: make([]byte, b.width), rowsLeft: b.height, nibbles: b.depth == 4}
		for r.rowsLeft > 0 && r.err == nil {
			r.next()
		}
		return r.err
	})
	if errors.Is(err, io.EOF) {
		return ErrNoBitmap
	}
	b.bits, b.compression = rows, uncompressed
	b.depth, b.stride = 8, b.width
	b.palette = append(b.palette, make([]byte, 4<<8-len(b.palette))...)
	return err
}

type runs struct {
	in       *bufio.Reader
	out      io.Writer
	err      error
	nibbles  bool
	row      []byte
	column   int
	rowsLeft int
}

func (r *runs) next() {
	const endOfRow, endOfBitmap, jump = 0, 1, 2
	count, value := int(r.read()), r.read()
	switch {
	case count > 0:
		for i := range count {
			r.put(value, i)
		}
	case value == endOfRow:
		r.endRows(1)
		r.column = 0
	case value == endOfBitmap:
		r.endRows(r.rowsLeft)
	case value == jump:
		r.column += int(r.read())
		r.endRows(int(r.read()))
	default:
		r.literal(int(value))
	}
}

func (r *runs) literal(pixels int) {
	var value byte
	read := 0
	for i := range pixels {
		if !r.nibbles || i%2 == 0 {
			value = r.read()
			read++
		}
		r.put(value, i)
	}
	if read%2 != 0 {
		r.read()
	}
}

func (r *runs) read() (value byte) {
	if r.err == nil {
		value, r.err = r.in.ReadByte()
	}
	return value
}

// put adds pixel i of a run.
func (r *runs) put(value byte, i int) {
	if r.nibbles {
		value = value >> (4 - 4*(i%2)) & 0x0F
	}
	if r.column < len(r.row) {
		r.row[r.column] = value
		r.column++
	}
}

func (r *runs) endRows(count int) {
	for ; count > 0 && r.rowsLeft > 0 && r.err == nil; count-- {
		_, r.err = r.out.Write(r.row)
		clear(r.row)
		r.rowsLeft--
	}
}

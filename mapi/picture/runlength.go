package picture

import (
	"bufio"
	"errors"
	"io"

	"e4l2zimbra/mapi"
)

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

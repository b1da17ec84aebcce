package picture

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/mapi"
)

const (
	placeableKey  = "\xD7\xCD\xC6\x9A"
	placeableSize = 22
	wmfHeaderSize = 18
	// recordHeadSize covers the fields of every record that is read.
	recordHeadSize = 108
	maxBands       = 1024

	sourceCopy  = 0x00CC0020
	noOperation = 0x00AA0029
)

type drawing struct {
	bands   []band
	partial bool // it draws more than the bands
}

// band is a bitmap and its place. A large one may be drawn in several.
type band struct {
	*bitmap
	top, drawnHeight int
}

func (d *drawing) add(info mapi.Blob, bits *mapi.Blob, top, drawnHeight int) error {
	read, err := readBitmap(info, bits)
	switch {
	case errors.Is(err, ErrNoBitmap), len(d.bands) == maxBands:
		d.partial = true
	case err != nil:
		return err
	default:
		d.bands = append(d.bands, band{read, top, drawnHeight})
	}
	return nil
}

// stack gives bands that make one bitmap from the top down, and else the largest.
func (d *drawing) stack() (bitmaps []*bitmap) {
	slices.SortStableFunc(d.bands, func(a, b band) int { return cmp.Compare(a.top, b.top) })
	for i, next := range d.bands {
		last := d.bands[max(i-1, 0)]
		if i > 0 && (next.width != last.width || last.drawnHeight <= 0 || next.top != last.top+last.drawnHeight ||
			max(last.compression, next.compression) >= holdsJPEG) {
			d.partial = true
			largest := slices.MaxFunc(d.bands, func(a, b band) int { return cmp.Compare(a.width*a.height, b.width*b.height) })
			return []*bitmap{largest.bitmap}
		}
		bitmaps = append(bitmaps, next.bitmap)
	}
	return bitmaps
}

func (d *drawing) picture(spool mapi.Spool) (picture Picture, err error) {
	bitmaps := d.stack()
	if len(bitmaps) == 0 {
		return Picture{}, ErrNoBitmap
	}
	for _, b := range bitmaps {
		switch b.compression {
		case holdsJPEG:
			return Picture{JPEG, b.bits, d.partial}, nil
		case holdsPNG:
			return Picture{PNG, b.bits, d.partial}, nil
		case runLength4, runLength8:
			if err := b.expand(spool); err != nil {
				return Picture{}, err
			}
		}
	}
	picture, err = encode(bitmaps, spool)
	picture.Partial = d.partial
	return picture, err
}

// eachRecord visits a metafile's records with their first bytes, padded with
// zeros, until visit reports the last. A metafile that is cut short may have drawn more.
func (d *drawing) eachRecord(data mapi.Blob, sizeOf func(head []byte) int64, visit func(head []byte, record mapi.Blob) (last bool, err error)) error {
	const minRecordSize = 6
	in := bufio.NewReader(data.Open())
	for at := int64(0); ; {
		var head [recordHeadSize]byte
		peeked, err := in.Peek(len(head))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		copy(head[:], peeked)
		size := sizeOf(head[:])
		if size < minRecordSize || size > data.Size()-at {
			d.partial = d.partial || at < data.Size()
			return nil
		}
		if last, err := visit(head[:], data.From(at).To(size)); last || err != nil {
			return err
		}
		at += size
		if size <= int64(in.Buffered()) {
			_, _ = in.Discard(int(size)) // it is buffered
		} else {
			in.Reset(data.From(at).Open())
		}
	}
}

// blit has the offsets in a record that copies a bitmap. A record with no operation always copies.
type blit struct{ operation, top, height, bitmap int }

func (b blit) operationIn(head []byte) uint32 {
	if b.operation == 0 {
		return sourceCopy
	}
	return le.Uint32(head[b.operation:])
}

// The records that copy a bitmap, and those that draw anything else ([MS-WMF] 2.3.1, 2.3.3).
var (
	wmfBlits = map[uint16]blit{
		0x0940: {6, 18, 14, 22}, // META_DIBBITBLT
		0x0B41: {6, 22, 18, 26}, // META_DIBSTRETCHBLT
		0x0D33: {0, 20, 16, 24}, // META_SETDIBTODEV
		0x0F43: {6, 24, 20, 28}, // META_STRETCHDIB
	}
	wmfDrawing = []uint16{
		0x012A, 0x012B, 0x0213, 0x0228, 0x0324, 0x0325, 0x0418, 0x0419, 0x041B, 0x041F, 0x0429,
		0x0521, 0x0538, 0x0548, 0x061C, 0x0817, 0x081A, 0x0830, 0x0922, 0x0A32, 0x0B23,
	}
)

func (d *drawing) readWMF(data mapi.Blob, head []byte) error {
	const endOfFile, patternBlit = 0, 0x061D
	if string(head[:len(placeableKey)]) == placeableKey {
		data = data.From(placeableSize)
	}
	sizeOf := func(head []byte) int64 { return 2 * int64(le.Uint32(head)) }
	return d.eachRecord(data.From(wmfHeaderSize), sizeOf, func(head []byte, record mapi.Blob) (bool, error) {
		function := le.Uint16(head[4:])
		number := func(at int) int { return int(int16(le.Uint16(head[at:]))) }
		fields, copies := wmfBlits[function]
		switch {
		case copies && fields.operationIn(head) == sourceCopy:
			return false, d.add(record.From(int64(fields.bitmap)), nil, number(fields.top), number(fields.height))
		case copies, function == patternBlit:
			d.partial = d.partial || le.Uint32(head[6:]) != noOperation
		default:
			d.partial = d.partial || slices.Contains(wmfDrawing, function)
		}
		return function == endOfFile, nil
	})
}

// The same for enhanced metafiles ([MS-EMF] 2.3.1, 2.3.5). At bitmap are the offsets and sizes of a header and its pixels.
var (
	emfBlits = map[uint32]blit{
		76: {40, 28, 36, 84}, // EMR_BITBLT
		77: {40, 28, 36, 84}, // EMR_STRETCHBLT
		80: {0, 28, 44, 48},  // EMR_SETDIBITSTODEVICE
		81: {68, 28, 76, 48}, // EMR_STRETCHDIBITS
	}
	emfDrawing = []uint32{
		2, 3, 4, 5, 6, 7, 8, 15, 41, 42, 43, 44, 45, 46, 47, 53, 54, 55, 56, 62, 63, 64, 71, 72, 73, 74, 78, 79,
		83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 96, 97, 108, 114, 116, 118,
	}
)

func (d *drawing) readEMF(data mapi.Blob) error {
	const endOfFile = 14
	sizeOf := func(head []byte) int64 { return int64(le.Uint32(head[4:])) }
	return d.eachRecord(data, sizeOf, func(head []byte, record mapi.Blob) (bool, error) {
		kind := le.Uint32(head)
		number := func(at int) int { return int(int32(le.Uint32(head[at:]))) }
		piece := func(at int) mapi.Blob {
			return record.From(int64(le.Uint32(head[at:]))).To(int64(le.Uint32(head[at+4:])))
		}
		fields, copies := emfBlits[kind]
		switch {
		case copies && fields.operationIn(head) == sourceCopy:
			return false, d.add(piece(fields.bitmap), new(piece(fields.bitmap+8)), number(fields.top), number(fields.height))
		case copies:
			d.partial = d.partial || fields.operationIn(head) != noOperation
		default:
			d.partial = d.partial || slices.Contains(emfDrawing, kind)
		}
		return kind == endOfFile, nil
	})
}

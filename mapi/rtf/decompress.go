package rtf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// MaxSize is the most bytes that a document may decompress to.
const MaxSize = 1 << 30

const (
	headerSize     = 16
	dictionarySize = 4096
	// A run is a control byte and up to eight literals or references.
	maxRunInput  = 1 + 8*2
	maxRunOutput = 8 * maxMatch
	maxMatch     = 17
)

// prelude is what the dictionary starts with ([MS-OXRTFCP] 2.1.2.1).
const prelude = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern ` +
	`\fscript \fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` +
	"\r\n" + `\par \pard\plain\f0\fs20\b\i\u\tab\tx`

// Decompress reads the value of PR_RTF_COMPRESSED ([MS-OXRTFCP]). The reader
// gives all that can be recovered before it reports a Damage.
func Decompress(compressed io.Reader) (io.Reader, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(compressed, header[:]); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, Damage("the header is cut short")
	} else if err != nil {
		return nil, err
	}
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint32(header[4*i:])) }
	switch format := string(header[8:12]); {
	case bytes.HasPrefix(header[:], []byte(signature)):
		return io.MultiReader(bytes.NewReader(header[:]), compressed), nil
	case format != "LZFu" && format != "MELA":
		return nil, Damage("the kind of compression is unknown")
	case field(1) > MaxSize:
		return nil, tooLarge
	case format == "MELA":
		return compressed, nil
	}
	d := &decompressor{wantCRC: uint32(field(3)), read: dictionarySize, written: dictionarySize}
	d.source = io.LimitedReader{R: compressed, N: field(0) - (headerSize - 4)}
	copy(d.window[dictionarySize-len(prelude):], prelude)
	return d, nil
}

const tooLarge = Damage("it is larger than 1 GiB")

// decompressor keeps the format's ring dictionary as the last 4096 bytes of
// output, so that a reference is a plain copy.
type decompressor struct {
	source       io.LimitedReader
	sourceErr    error
	crc, wantCRC uint32
	input        []byte // what is unread of inputBuffer
	produced     int64
	err          error // reported once the window has been read

	read, written int // positions in window
	window        [3 * dictionarySize]byte
	inputBuffer   [4096]byte
}

func (d *decompressor) Read(p []byte) (int, error) {
	for d.read == d.written {
		if d.err != nil {
			return 0, d.err
		}
		d.expand()
	}
	n := copy(p, d.window[d.read:d.written])
	d.read += n
	return n, nil
}

// expand slides the window and fills it again.
func (d *decompressor) expand() {
	copy(d.window[:], d.window[d.written-dictionarySize:d.written])
	d.read, d.written = dictionarySize, dictionarySize
	for d.err == nil && d.written+maxRunOutput <= len(d.window) {
		for len(d.input) < maxRunInput && d.sourceErr == nil {
			d.refill()
		}
		if len(d.input) == 0 || !d.expandRun() {
			d.err = d.finish()
		}
	}
	d.produced += int64(d.written - dictionarySize)
	if d.produced > MaxSize {
		d.err = tooLarge
	}
}

// expandRun reports false at the end of the data.
func (d *decompressor) expandRun() bool {
	control, input := d.input[0], d.input[1:]
	at := d.written
	ringStart := int(d.produced%dictionarySize) + len(prelude) // ring position of window[0]
	tokens := 8
	for ; tokens > 0 && len(input) > int(control&1); tokens, control = tokens-1, control>>1 {
		if control&1 == 0 {
			d.window[at] = input[0]
			input, at = input[1:], at+1
			continue
		}
		reference := int(binary.BigEndian.Uint16(input))
		distance := (ringStart + at - reference>>4) & (dictionarySize - 1)
		length := reference&15 + 2
		if distance == 0 {
			break
		}
		d.repeat(at, distance, length)
		input, at = input[2:], at+length
	}
	d.input, d.written = input, at
	return tokens == 0
}

func (d *decompressor) repeat(at, distance, length int) {
	if distance >= length && length <= 16 { // one move of fixed size is fastest
		*(*[16]byte)(d.window[at:]) = [16]byte(d.window[at-distance:])
		return
	}
	for i := at; i < at+length; i++ {
		d.window[i] = d.window[i-distance]
	}
}

func (d *decompressor) refill() {
	kept := copy(d.inputBuffer[:], d.input)
	n, err := d.source.Read(d.inputBuffer[kept:])
	d.input, d.sourceErr = d.inputBuffer[:kept+n], err
	// This is CRC-32 without its two inversions.
	d.crc = ^crc32.Update(^d.crc, crc32.IEEETable, d.input[kept:])
}

// finish checks the CRC, which also covers any padding after the end mark.
func (d *decompressor) finish() error {
	for d.sourceErr == nil {
		d.input = nil
		d.refill()
	}
	switch {
	case !errors.Is(d.sourceErr, io.EOF):
		return d.sourceErr
	case d.crc == d.wantCRC:
		return io.EOF
	case d.source.N > 0:
		return Damage("the compressed data is cut short")
	default:
		return Damage("the checksum is wrong")
	}
}

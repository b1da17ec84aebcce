package rtf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

// compress is a slow writer that keeps the ring just as the specification does.
func compress(document []byte) []byte {
	var ring [dictionarySize]byte
	at := copy(ring[:], prelude)
	var data []byte
	for token, control, ended := 0, 0, false; !ended; token++ {
		if token%8 == 0 {
			control, data = len(data), append(data, 0)
		}
		offset, length := longestMatch(&ring, at, document)
		ended = len(document) == 0
		if ended {
			offset, length = at, 2
		}
		if length >= 2 {
			data[control] |= 1 << (token % 8)
			data = binary.BigEndian.AppendUint16(data, uint16(offset<<4|(length-2)))
		} else {
			data, length = append(data, document[0]), 1
		}
		for ; length > 0 && !ended; length-- {
			ring[at], at, document = document[0], (at+1)%dictionarySize, document[1:]
		}
	}
	return append(header("LZFu", len(data), 0, ^crc32.Update(1<<32-1, crc32.IEEETable, data)), data...)
}

func longestMatch(ring *[dictionarySize]byte, at int, document []byte) (offset, length int) {
	for distance := 1; distance < dictionarySize; distance++ {
		start, n := (at-distance+dictionarySize)%dictionarySize, 0
		for ; n < min(maxMatch, len(document)); n++ {
			if n >= distance && document[n] != document[n-distance] || n < distance && document[n] != ring[(start+n)%dictionarySize] {
				break
			}
		}
		if n > length {
			offset, length = start, n
		}
	}
	return offset, length
}

func header(format string, dataSize, rawSize int, crc uint32) []byte {
	sizes := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(dataSize+12)), uint32(rawSize))
	return binary.LittleEndian.AppendUint32(append(sizes, format...), crc)
}

func decompressed(compressed io.Reader) ([]byte, error) {
	document, err := Decompress(compressed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(document)
}

func TestDecompressRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\par `, `\pard\plain`, "Times New Roman", "a", "b", "abababababababababababab", "\x00", "\xff"}
	for _, size := range []int{0, 1, 300, dictionarySize - len(prelude), 30_000} {
		var document []byte
		for len(document) < size {
			document = append(append(document, pieces[random.IntN(len(pieces))]...), byte(random.IntN(4)))
		}
		document = document[:size]
		padded := append(compress(document), "padding"...)
		for _, source := range []io.Reader{bytes.NewReader(padded), iotest.OneByteReader(bytes.NewReader(padded))} {
			if got, err := decompressed(source); err != nil || !bytes.Equal(got, document) {
				t.Errorf("%d bytes came back as %d others (%v)", size, len(got), err)
			}
		}
	}
}

func TestDecompressOddValues(t *testing.T) {
	const document = `{\rtf1 one two XYZ}`
	sound := string(compress([]byte(document)))
	for _, c := range []struct{ value, want, damage string }{
		{string(header("MELA", 0, 0, 0)) + document, document, ""},
		{document, document, ""},
		{strings.Replace(sound, "Y", "!", 1), `{\rtf1 one two X!Z}`, "checksum"},
		{sound[:strings.LastIndex(sound, "Y")], `{\rtf1 one two X`, "cut short"},
		{sound[:10], "", "cut short"},
		{string(header("ZIP!", 0, 0, 0)), "", "unknown"},
		{string(header("LZFu", 0, MaxSize+1, 0)), "", "larger"},
	} {
		got, err := decompressed(strings.NewReader(c.value))
		var damage Damage
		if string(got) != c.want || errors.As(err, &damage) != (c.damage != "") || !strings.Contains(string(damage), c.damage) {
			t.Errorf("%q gave %q (%v)", c.value, got, err)
		}
	}
}

func FuzzDecompress(f *testing.F) {
	f.Add(compress([]byte(`{\rtf1\ansi abcabcabcabc\par}`)))
	f.Fuzz(func(t *testing.T, value []byte) {
		got, err := decompressed(bytes.NewReader(value))
		if len(got) > len(value)*maxMatch/2 || err != nil && !errors.As(err, new(Damage)) {
			t.Fatalf("%d bytes (%v)", len(got), err)
		}
	})
}

package source

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
)

func TestSpoolKeepsValuesApartInBoundedMemory(t *testing.T) {
	s := &spool{dir: t.TempDir(), pace: unpaced}
	defer s.close()
	var values [][]byte
	var blobs []mapi.Blob
	for i, size := range []int{0, 3000, spoolMemory + 1, 10, spoolMemory, 200 << 10, 200 << 10, 3 << 20} {
		value := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(value)
		blob, err := s.Keep(func(w io.Writer) (err error) {
			for piece := range slices.Chunk(value, 70001) {
				_, err = w.Write(piece)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		values, blobs = append(values, value), append(blobs, blob)
	}
	for i, blob := range blobs {
		if got, err := io.ReadAll(blob.Open()); err != nil || !bytes.Equal(got, values[i]) {
			t.Errorf("value %d: %d bytes, %v", i, len(got), err)
		}
	}
	if s.inMemory > spoolMemory {
		t.Errorf("%d bytes in memory", s.inMemory)
	}
}

func TestFullDiskStopsTheRun(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	s := &spool{file: full, pace: unpaced}
	_, err = s.Keep(func(w io.Writer) error {
		_, err := w.Write(make([]byte, 2*spoolMemory))
		return err
	})
	if verdict := triage.Sort(err); verdict.Class != triage.RunStops || verdict.Code != "disk-full" {
		t.Errorf("got %+v", verdict)
	}
}

package bag

import (
	"crypto/sha256"
	"io"
	"math/rand/v2"
	"sync"
)

// Stream is a binary value of any size that takes no memory: its bytes follow from its seed.
type Stream struct {
	Seed uint64
	Size int64
}

// A stream is a series of windows on one pool of noise, so reading it costs only a copy.
const (
	noiseBytes  = 1 << 20
	windowBytes = 8191
)

var noise = sync.OnceValue(func() []byte {
	pool := make([]byte, noiseBytes+windowBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pool) // never fails
	return pool
})

// Reader reads the stream from its start.
func (s Stream) Reader() io.Reader {
	return &io.LimitedReader{R: &windows{choice: *rand.NewPCG(s.Seed, 0x5eed)}, N: s.Size}
}

// SHA256 gives the digest of the stream's bytes.
func (s Stream) SHA256() [sha256.Size]byte {
	digest := sha256.New()
	_, _ = io.Copy(digest, s.Reader()) // neither end fails
	return [sha256.Size]byte(digest.Sum(nil))
}

type windows struct {
	choice rand.PCG
	rest   []byte
}

func (w *windows) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		if len(w.rest) == 0 {
			w.rest = noise()[w.choice.Uint64()%noiseBytes:][:windowBytes]
		}
		copied := copy(p[n:], w.rest)
		w.rest = w.rest[copied:]
		n += copied
	}
	return n, nil
}

package checkpoint

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"
)

// A value is JSON followed by a checksum of key and JSON, because bbolt has
// none and one flipped bit could name another message.

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, text []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, text)
}

func seal(key []byte, value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return binary.BigEndian.AppendUint32(text, checksum(key, text)), err
}

func unseal(key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		return nil, fmt.Errorf("%w: wrong checksum", errDamaged)
	}
	return sealed[:end], nil
}

// summandOf gives what a value adds to its mailbox's total, which is kept as the
// bucket's sequence number. The total shows a record that has gone missing.
func summandOf(table, sealed []byte) uint64 {
	if len(sealed) < crc32.Size {
		return 0
	}
	return uint64(checksum(table, sealed[len(sealed)-crc32.Size:]))
}

func decode(key, sealed []byte, value any) error {
	text, err := unseal(key, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

func put(bucket *bolt.Bucket, key []byte, value any) error {
	sealed, err := seal(key, value)
	if err != nil {
		return err
	}
	return bucket.Put(key, sealed)
}

func get(bucket *bolt.Bucket, key []byte, value any) (found bool, err error) {
	if bucket == nil {
		return false, nil
	}
	sealed := bucket.Get(key)
	if sealed == nil {
		return false, nil
	}
	return true, decode(key, sealed, value)
}

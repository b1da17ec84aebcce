package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"e4l2zimbra/swapclient/dialect"
)

func (s *Source) dialectKeys() (keys []key) {
	for _, setting := range dialect.Settings() {
		keys = append(keys, key{name: "source.dialect." + setting.String(), scalar: func(text string) (err error) {
			if s.Dialect == nil {
				s.Dialect = map[dialect.Setting]string{}
			}
			s.Dialect[setting], err = setting.Parse(text)
			return err
		}})
	}
	return keys
}

func parseFingerprint(text string) ([]byte, error) {
	sum, err := hex.DecodeString(strings.ReplaceAll(text, ":", ""))
	if err != nil || len(sum) != sha256.Size {
		return nil, errors.New("must be a certificate's SHA-256: 64 hexadecimal digits, with or without colons")
	}
	return sum, nil
}

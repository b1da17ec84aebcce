package zimbrasim

import (
	"strings"
	"testing"
)

func TestRecordedAccountInfo(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 231, last: 231,
		options: Options{
			Users:  []Account{{Address: "info904@example.com", Aliases: []string{"infoalias904@example.com"}}},
			Groups: []Group{{Address: "team904@example.com"}},
		},
		prepare:     func(r *replay, _ int) { r.url = strings.Replace(r.url, "127.0.0.1", "localhost", 1) },
		notCompared: map[int][]string{everyPair: {"change"}},
	}.replay(t)
}

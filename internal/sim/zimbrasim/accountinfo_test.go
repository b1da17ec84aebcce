package zimbrasim

import (
	"strings"
	"testing"
)

func TestRecordedAccountInfo(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 231, last: 234,
		options: Options{
			Users:  []Account{{Address: "info904@example.com", Aliases: []string{"infoalias904@example.com"}}},
			Groups: []Group{{Address: "team904@example.com"}},
		},
		prepare: func(r *replay, pair int) {
			r.url = strings.Replace(r.url, "127.0.0.1", "localhost", 1)
			if pair != 233 {
				return
			}
			for name, value := range map[string]string{
				"MailMessage": "365d", "MailTrash": "7d", "MailSpam": "14d", "MailDumpster": "9d",
				"PrefInboxRead": "90d", "PrefInboxUnread": "180d", "PrefSent": "60d", "PrefTrash": "3d", "PrefJunk": "1d",
			} {
				r.SetAttr("info904@example.com", "zimbra"+name+"Lifetime", value)
			}
		},
		// What describes the recording's installation and token, or serves only the web client.
		notCompared: map[int][]string{everyPair: {
			"change", "version", "lifetime", "adminDelegated", "crumb", "pasteitcleanedEnabled", "GetInfoResponse@isSpellCheckAvailable",
		}},
	}.replay(t)
}

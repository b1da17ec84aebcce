package zimbrasim

import "testing"

func TestRecordedFences(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 205, last: 218,
		prepare: func(r *replay, pair int) {
			switch pair {
			case 206:
				r.soap("%s", addMsg(`l="2" tn="T"`, "Message-ID: <m1@x.example>\r\nSubject: thread\r\n\r\nx"))
				r.soap(`<CreateContactRequest><cn l="7"><a n="firstName">c1</a></cn></CreateContactRequest>`)
				r.soap("%s", setAppointment("", `<m><inv><comp uid="a1" name="a1"><s d="20270401T070000Z"/><e d="20270401T080000Z"/></comp></inv></m>`))
				r.skipTo(6, 262)
			case 207:
				r.skipTo(12, 267)
			case 208:
				r.skipTo(18, 271)
			case 209:
				r.skipTo(22, 275)
			case 213:
				r.skipTo(41, 285)
			case 217:
				r.skipTo(49, 291)
			}
		},
		// The simulator splits these requests into other transactions, and has no IMAP uids.
		notCompared: map[int][]string{212: {"change@token", "m@rev", "m@ms", "cn@i4uid"}},
	}.replay(t)
}

func TestRecordedMessageIDs(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 182, last: 183,
		prepare: func(r *replay, pair int) {
			if pair == 182 {
				r.soap("%s", batch(
					addMsg(`l="2" f="u"`, "Message-ID: <One@example.net>\r\nDate: Wed, 4 Mar 2020 11:00:00 +0100\r\nSubject: one\r\n\r\nbody one"),
					addMsg(`l="3"`, "Subject: neither\r\n\r\nx"),
					addMsg(`l="4"`, "Message-ID:\r\n <folded@example.net> (note)\r\nDate: yesterday\r\nSubject: odd\r\n\r\nx"),
					addMsg(`l="5"`, "Message-ID: bare@example.net\r\nMessage-ID: <second@example.net>\r\nSubject: two ids\r\n\r\nx")))
			}
		},
	}.replay(t)
}

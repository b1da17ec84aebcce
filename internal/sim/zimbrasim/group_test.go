package zimbrasim

import "testing"

func TestRecordedGrantToADomainByName(t *testing.T) {
	recording{dir: "zimbra/ldap", first: 160, last: 160, notCompared: map[int][]string{everyPair: {"change"}}}.replay(t)
}

func TestRecordedGroups(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 235, last: 238,
		options: Options{
			Users: []Account{{Address: "info904@example.com", Aliases: []string{"infoalias904@example.com"}}},
			Groups: []Group{
				{Address: "team904@example.com", Members: []string{"mem904@example.com", "inner904@example.com", "infoalias904@example.com", "outside@example.net"}},
				{Address: "inner904@example.com", Members: []string{"memb904@example.com"}},
				{Address: "hidden904@example.com", Members: []string{"mem904@example.com"}, Hidden: true},
			},
		},
		notCompared: map[int][]string{everyPair: {"change", "a"}},
	}.replay(t)
}

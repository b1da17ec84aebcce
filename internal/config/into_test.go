package config

import (
	"path/filepath"
	"strings"
	"testing"

	"e4l2zimbra/mapping/folders"
)

func TestIntoAndFilesAsTyped(t *testing.T) {
	for _, row := range []string{
		"pst/a.pst,anna@example.org,Büro/Old mail",
		`pst\a.pst,Anna@example.org,\Büro\Old mail\`,
		`.\pst\a.pst,anna@example.org, / Büro // Old mail / `,
		"./pst/a.pst,anna@example.org,Bu\u0308ro\u200b/Old\u00a0mail",
	} {
		c := mustLoad(t, minimal, "source,target,into\n"+row)
		m := c.Mailboxes[0]
		wantEqual(t, []any{m.Into, m.File}, []any{[]string{"Büro", "Old mail"}, filepath.Join(filepath.Dir(c.List), "pst", "a.pst")})
	}
}

// Each item's key depends on this name, so it can never change.
func TestAFilesStoreName(t *testing.T) {
	for row, want := range map[string]string{
		"a.pst,anna@example.org,Büro/Straße": "file:anna@example.org/buro/strase",
		`B.PST,Anna@example.org,BURO\Strase`: "file:anna@example.org/buro/strase",
		"a.Ost,anna@example.org,":            "file:anna@example.org/",
	} {
		wantEqual(t, mustLoad(t, minimal, "source,target,into\n"+row).Mailboxes[0].Store(), want)
	}
}

func TestRowsShareAnAccount(t *testing.T) {
	c := mustLoad(t, minimal, "source,target,into,target_password,info\n"+
		"edgar,anna@example.org,Staff/Edgar,,left\nanna,anna@example.org,,pw\nfritz,anna@example.org,Staff/Edgar 2\n"+
		"a.pst,anna@example.org,Inbox/Old,pw\nb.pst,bob@example.org,Inbox/Old\n")
	wantEqual(t, c.ArchivesIn("anna@example.org"), []folders.Path{{"Staff", "Edgar"}, {"Staff", "Edgar 2"}, {"Inbox", "Old"}})
	var passwords []string
	for _, m := range c.Mailboxes {
		passwords = append(passwords, m.TargetPassword)
	}
	wantEqual(t, passwords, []string{"pw", "pw", "pw", "pw", ""})
}

func TestRowsThatCannotShareAnAccount(t *testing.T) {
	const list = "source,target,into,source_password,target_password\nanna,anna@example.org,,,pw\npst/a.pst,anna@example.org,Büro/2004\n"
	for row, want := range map[string]string{
		"b.pst,anna@example.org,":                            "anna@example.org is already the target of row 2",
		"b.pst,anna@example.org,BURO/2004":                   `into overlaps with "Büro/2004" of row 3`,
		"b.pst,anna@example.org,Büro":                        "into overlaps",
		"b.pst,anna@example.org,Büro/2004/May":               "into overlaps",
		"b.pst,anna@example.org,/":                           "into names no folder",
		`b.pst,anna@example.org,C:\Old`:                      "into holds a name that Zimbra cannot keep, because it has characters",
		"b.pst,anna@example.org,Old/..":                      "into holds a name that Zimbra cannot keep, because it is empty or only dots",
		"b.pst,anna@example.org," + strings.Repeat("x", 129): "into holds a name that Zimbra cannot keep, because it is longer",
		"b.pst,anna@example.org,trash/Old":                   "into must not be or lie in Trash",
		"b.pst,anna@example.org,Junk":                        "into must not be or lie in Junk",
		"b.pst,anna@example.org,Briefcase/Old":               "into must not be or lie in Briefcase",
		"b.pst,anna@example.org,INBOX":                       "into must not be Zimbra's own Inbox",
		"b.pst,anna@example.org,Old,secret":                  "a file needs no source_password",
		"b.pst,anna@example.org,Old,,other":                  "target_password differs from that of row 2",
		`.\pst\a.pst,anna@example.org,Old`:                   `the source ".\\pst\\a.pst" is listed twice, first in row 3`,
		"b.pst,,Old":                                         "the target is empty",
	} {
		_, err := load(t, minimal, list+row)
		wantRefusal(t, err, "row 4: "+want)
	}
	_, err := load(t, minimal+"target: {domain: example.org}\n", "source\nanna.pst")
	wantRefusal(t, err, "row 2: a file does not say whose it is")
}

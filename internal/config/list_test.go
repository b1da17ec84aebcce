package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/assert"
)

func TestListInEverySavedForm(t *testing.T) {
	const plain = "source,target,name,aliases,kinds\n" +
		"jörg,joerg@example.org,Jörg Muster,j@old.example.org jm@old.example.org,\n" +
		"PUB::,public@example.org,,,contact appointment\n"
	want := []Mailbox{
		{Source: "jörg", Target: "joerg@example.org", Name: "Jörg Muster", Aliases: []string{"j@old.example.org", "jm@old.example.org"}},
		{Source: "PUB::", Target: "public@example.org", Kinds: []finding.Kind{finding.Contact, finding.Appointment}},
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		assert.NoError(t, err)
		return encoded
	}
	for name, list := range map[string]string{
		"plain":           plain,
		"semicolons":      replace(",", ";", "\n", "\r\n"),
		"sep line":        "sep=;\n" + replace(",", ";"),
		"old Mac":         replace("\n", "\r"),
		"BOM":             "\uFEFF" + plain,
		"Unicode text":    encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), replace(",", "\t")),
		"code page":       encode(charmap.Windows1252, plain),
		"letter case":     replace("source", "SOURCE", "joerg@example", "Joerg@EXAMPLE", "PUB", "pub", "contact", "Contacts"),
		"blanks":          replace(",", " ,\u00a0 "),
		"empty rows":      replace("\n", "\n\n,,,,\n"),
		"title":           "Source, and \"target\" accounts\nsource\n\n" + plain,
		"comment":         plain + "# bob,bob@example.org\n",
		"own column":      replace("\n", ",date\n"),
		"short row":       replace(",\n", "\n"),
		"quoted":          replace("j@old.example.org jm@old.example.org", " \"j@old.example.org,\njm@old.example.org\""),
		"no-break space":  replace("Jörg Muster", "Jörg\u00a0Muster"),
		"Markdown fence":  "```csv\n" + plain + "```\n",
		"Markdown table":  replace(",", " | ", "kinds\n", "kinds\n---|:--|---|---|---\n"),
		"repeated header": plain + "source,target,name,aliases,kinds",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, mustLoad(t, minimal, list).Mailboxes, cmpopts.IgnoreFields(Mailbox{}, "Row")); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestListPasswordsAreNeverAltered(t *testing.T) {
	for row, want := range map[string]string{
		`ada,ada@example.org, 007 `:         " 007 ",
		`ada, ada@example.org, " a,""b"" "`: ` a,"b" `,
		`ada, ada@example.org, `:            "",
		`ada,ada@example.org,#A;b`:          "#A;b",
	} {
		wantEqual(t, mustLoad(t, minimal, "Source,Target,Source Password\n"+row).Mailboxes[0].SourcePassword, want)
	}
	for row, want := range map[string]string{"ada, ada@example.org, 007": "007", "ada,ada@example.org, 007": " 007"} {
		wantEqual(t, mustLoad(t, minimal, "source, target, source_password\n"+row).Mailboxes[0].SourcePassword, want)
	}
}

func TestAmbiguousListsAreRefused(t *testing.T) {
	const two = "source,target,aliases\nada,ada@example.org,info@example.org\n\n"
	for want, list := range map[string]string{
		`row 4: the source "ADA" is listed twice, first in row 2`:   two + "ADA,other@example.org",
		"row 4: ada@example.org is already the target of row 2":     two + "bob,Ada@example.org",
		`row 4: the alias "info@example.org" also belongs to row 2`: two + "bob,bob@example.org,INFO@example.org",
		`row 2: the alias "info@example.org" also belongs to row 4`: two + "bob,info@example.org",
		"row 4: the target is empty":                                two + "bob",
		"row 4: the source is empty":                                two + ",bob@example.org",
		"row 4: the target must be one address":                     two + "bob," + secret,
		"row 4: there are more cells":                               two + "bob,bob@example.org,," + secret,
		"row 4: a quotation mark":                                   two + "bob,\"" + secret + "\ncy,cy@example.org",
		`row 4: "gone" is also listed under exclude`:                two + "gone,gone@example.org",
		"row 1: this looks like a mailbox":                          "bob,bob@example.org\n" + two,
		`unknown column "alias"; did you mean aliases?`:             "source,target,alias\n",
		`unknown column "sorce"; did you mean source?`:              "sorce,target\n",
		"did you mean source_password or target_password?":          "source,target,Password\n",
		"the column target appears twice":                           "source,target,Target\n",
		"no header found":                                           "ada,ada@example.org," + secret,
		"no source column":                                          "user,target\n",
		"no target column":                                          "source\nada\n",
		"no mailbox below the header":                               "source,target\n",
		"row 2: kinds may hold only":                                "source,target,kinds\nada,ada@example.org," + secret,
		"row 2: source_password begins or ends with a blank":        "source, target, source_password\nada , ada@example.org , " + secret + " ",
		"not text in UTF-8":                                         "source,target,name\nada,ada@example.org,J\uFFFDrg",
		"CSV UTF-8":                                                 "PK\x03\x04\x00\x00",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := load(t, minimal+"exclude: [Gone]\n", list)
			wantRefusal(t, err, want)
		})
	}
}

func TestDomainCompletesTheList(t *testing.T) {
	const yaml = minimal + "target: {domain: example.org}\n"
	wantEqual(t, mustLoad(t, yaml, "source\nAda\n").Mailboxes[0].Target, "ada@example.org")
	wantEqual(t, mustLoad(t, yaml, "source,target\nbob,robert\n").Mailboxes[0].Target, "robert@example.org")
}

func TestFromUsers(t *testing.T) {
	c := mustLoad(t, minimal+"target: {domain: example.org}\nexclude: [Manager]\n", "")
	wantEqual(t, c.fromUsers([]string{"Ada", "manager", "bob@old.example.org", "ada"}), nil)
	wantEqual(t, c.Mailboxes, []Mailbox{{Source: "Ada", Target: "ada@example.org"}, {Source: "bob@old.example.org", Target: "bob@example.org"}})
	wantRefusal(t, c.fromUsers([]string{"bob", "bob@old.example.org"}), "would both go to")
	wantRefusal(t, c.fromUsers([]string{"manager"}), "names no user")

	c = mustLoad(t, minimal, "")
	wantEqual(t, c.fromUsers([]string{"ada"}), nil)
	wantEqual(t, c.Mailboxes, []Mailbox{{Source: "ada", Target: "ada@unknown.invalid"}})

	c = mustLoad(t, minimal, "source,target\nADA,a@example.org\n")
	wantEqual(t, c.fromUsers([]string{"ada", "bob"}), nil)
	wantEqual(t, c.Mailboxes, []Mailbox{{Source: "ada", Target: "a@example.org", Row: 2}})
}

func TestSelect(t *testing.T) {
	c := mustLoad(t, "source: {wsdl: w, timezone: UTC}\n", "source,target,source_password\nada,a@example.org,x\nbob,b@example.org,y\ncarol,c@example.org,\n")
	selected, err := c.Choose(nil, []string{"B@example.org", "ADA", "ada"})
	wantEqual(t, []any{selected, err}, []any{c.Mailboxes[:2], nil})
	user, password := c.SourceLogin(selected[1])
	wantEqual(t, user+":"+password, "bob:y")

	_, err = c.Choose(nil, []string{"carl"})
	wantRefusal(t, err, `did you mean "carol"?`)
	_, err = c.Choose(nil, nil)
	wantRefusal(t, err, `row 4: there is no login to read "carol"`)
}

func TestTargetDomainDoesNotStandInForAMisnamedColumn(t *testing.T) {
	const withDomain = "target: {domain: neu.example}\n"
	for list, column := range map[string]string{
		"source;destination\nclara;archiv@neu.example":           `column 2, "destination"`,
		"source;Ziel\nclara;archiv":                              `column 2, "ziel"`,
		"source,room,x\nanna,1,\nclara,2,Archiv <a@neu.example>": `column 3, "x"`,
		"source,\nclara,archiv@neu.example":                      `column 2, ""`,
		"source,name\nclara,archiv@neu.example":                  `column 2, "name"`,
	} {
		if _, err := load(t, minimal+withDomain, list); err == nil || !strings.Contains(err.Error(), column) {
			t.Errorf("%q: %v", list, err)
		}
	}
	const plain = "source,aliases,target_password,room\nclara@alt.example,c@alt.example,p@ss,12"
	wantEqual(t, mustLoad(t, minimal+withDomain, plain).Mailboxes[0].Target, "clara@neu.example")
}

package address

import (
	"net/mail"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func directory() *Directory {
	return NewDirectory([]Person{
		{Source: "ann", Target: "ann@example.org", Name: "Ann Sample", Aliases: []string{"as@old.example.org", "office", "bob"}},
		{Source: "bob", Target: "robert@example.org", Name: "Twin", Aliases: []string{"office"}},
		{Source: "cy", Target: "cy@example.org", Name: "Twin"},
	}, []Override{
		{"Sales", "sales@example.org"},
		{"/o=Org/cn=Gone", "gone@example.org"},
		{"@moved.example.org", "@example.org"},
		{"never", "never@example.org"},
	})
}

func TestAccount(t *testing.T) {
	d := directory()
	for name, want := range map[string]string{
		" ANN": "ann@example.org", "AS@old.example.org": "ann@example.org", "ann@example.org": "ann@example.org",
		"bob": "robert@example.org", "sales": "sales@example.org", "x@Moved.example.org": "x@example.org",
		"office": "", "Ann Sample": "", "": "", "ann@elsewhere.example.org": "",
	} {
		if got, ok := d.Account(name); got != want || ok != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", name, got, ok, want)
		}
	}
	want := []Override{{"/o=Org/cn=Gone", "gone@example.org"}, {"never", "never@example.org"}}
	if got := d.Unused(); !slices.Equal(got, want) {
		t.Errorf("unused: %v", got)
	}
	if got, ok := (*Directory)(nil).Account("ann"); ok {
		t.Errorf("a nil directory knows %q", got)
	}
}

func TestRecipient(t *testing.T) {
	const x500 = "/O=ORG/OU=SITE/CN=RECIPIENTS/CN=DEE"
	const oneOff = "\x00\x00\x00\x00\x81\x2B\x1F\xA4\xBE\xA3\x10\x19\x9D\x6E\x00\xDD\x01\x0F\x54\x02\x00\x00\x00\x00"
	row := func(name, addressType, address string) mapi.Props {
		return mapi.Props{pid.DisplayName: name, pid.AddressType: addressType, pid.EmailAddress: address}
	}
	dee := func(id pid.ID, value any) mapi.Props {
		props := row("Dee", "EX", x500)
		props[id] = value
		return props
	}
	for name, test := range map[string]struct {
		row, item  mapi.Props
		want       Mailbox
		unresolved string
	}{
		"old address stays": {row: row("'Ann'", "SMTP", "as@old.example.org"), want: Mailbox{"Ann", "as@old.example.org"}},
		"domain override":   {row: row("", "SMTP", "x@moved.example.org"), want: Mailbox{"", "x@example.org"}},
		"X.500 override":    {row: row("G", "EX", "/O=ORG/CN=GONE"), want: Mailbox{"G", "gone@example.org"}},
		"SMTP property":     {row: dee(pid.SMTPAddress, "d@example.org"), want: Mailbox{"Dee", "d@example.org"}},
		"search key":        {row: dee(pid.SearchKey, mapi.BlobOf([]byte("SMTP:D@EXAMPLE.ORG\x00"))), want: Mailbox{"Dee", "d@example.org"}},
		"entry id": {
			row:  mapi.Props{pid.EntryID: mapi.BlobOf([]byte(oneOff + "\xC6\x00SMTP\x00d@example.org\x00"))},
			want: Mailbox{"Ж", "d@example.org"},
		},
		"also the sender": {
			row:  row("Dee", "EX", x500),
			item: mapi.Props{pid.Sender.Address: strings.ToLower(x500), pid.Sender.SMTP: "d@example.org"},
			want: Mailbox{"Dee", "d@example.org"},
		},
		"named in a damaged header": {
			row:  row("Sample, Dée", "EX", x500),
			item: mapi.Props{pid.TransportMessageHeaders: "To: @@, team: =?utf-8?q?Sample=2C_D=C3=A9e?= <d@example.org>; e@example.org (E)"},
			want: Mailbox{"Sample, Dée", "d@example.org"},
		},
		"user name in X.500": {row: row("B", "EX", "/o=Org/cn=BOB"), want: Mailbox{"B", "robert@example.org"}},
		"encapsulated":       {row: row("B", "SMTP", "IMCEAEX-_O=Our+20Org_CN=bob@example.org"), want: Mailbox{"B", "robert@example.org"}},
		"bare user name":     {row: row("", "E4L", "cy"), want: Mailbox{"", "cy@example.org"}},
		"display name":       {row: row("Ann Sample", "", ""), want: Mailbox{"Ann Sample", "ann@example.org"}},
		"ambiguous name":     {row: row("Twin", "", ""), want: Mailbox{Name: "Twin"}, unresolved: "Twin"},
		"only X.500":         {row: row(x500, "EX", x500), want: Mailbox{Name: "DEE"}, unresolved: x500},
		"fax":                {row: row("F", "FAX", "F@123"), want: Mailbox{Name: "F (F@123)"}, unresolved: "F@123"},
		"not ASCII":          {row: row("J", "SMTP", "jö@example.org"), want: Mailbox{Name: "J (jö@example.org)"}, unresolved: "jö@example.org"},
		"nobody":             {row: row("' ", "SMTP", "'")},
	} {
		var found, wantFound finding.List
		if test.unresolved != "" {
			wantFound.Merge(Unresolved.About(test.unresolved))
		}
		item := &mapi.Item{Props: test.item, Recipients: []mapi.Props{test.row}, CodePage: 1251}
		if got := directory().On(item, &found).Recipient(test.row); got != test.want || !slices.Equal(found, wantFound) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, found, test.want)
		}
	}
}

func TestSMTP(t *testing.T) {
	for text, want := range map[string]string{
		"'a@example.org'": "a@example.org", "smtp:a@example.org": "a@example.org", "A <a@example.org>": "a@example.org",
		"a..b.@example.org": `"a..b."@example.org`, "a@bücher.example": "a@xn--bcher-kva.example",
		"A@BÜCHER.example": "A@xn--bcher-kva.example", "a@[192.0.2.1]": "a@[192.0.2.1]", "a@my_host.": "a@my_host",
		"a@example.org\r\nBcc: b": "", "ä@example.org": "", "/o=Org/cn=a@example.org": "", "a b@example.org": "", "a@": "",
	} {
		if got, _ := SMTP(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPlaceholdersParseAndDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"Dee Sample", "Жанна", "山田", "...", strings.Repeat("a", 99)} {
		address := Mailbox{Name: name}.AddressOrPlaceholder()
		if _, err := mail.ParseAddress(address); err != nil || seen[address] || !strings.HasSuffix(address, ".invalid") {
			t.Errorf("%q gives %q: %v", name, address, err)
		}
		seen[address] = true
	}
}

func TestCommaInANameWithoutQuotes(t *testing.T) {
	const header = `To: Sample, Dee <d@example.org>, e@example.org, F <f@example.org>, Team, "G" <g@example.org>, Team`
	var found finding.List
	got := directory().On(&mapi.Item{Props: mapi.Props{pid.TransportMessageHeaders: header}}, &found).Header("To")
	want := []Mailbox{{"Sample, Dee", "d@example.org"}, {"", "e@example.org"}, {"F", "f@example.org"}, {"Team", ""}, {"G", "g@example.org"}, {"Team", ""}}
	if !slices.Equal(got, want) || len(found) != 1 {
		t.Errorf("got %v and %v", got, found)
	}
}

func TestSplitNames(t *testing.T) {
	got := SplitNames(" Sample, Dee;;'e@example.org' ; F\x00;\x00")
	if want := []string{"Sample, Dee", "'e@example.org'", "F"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnArchivedPersonKeepsTheirAddressAndHasNoAccount(t *testing.T) {
	d := NewDirectory([]Person{
		{Source: "edgar", Name: "Edgar Gone", Aliases: []string{"/o=org/cn=eg", "edgar@old.example.org"}, Archived: true},
		{Source: "fritz", Archived: true},
	}, []Override{{"@old.example.org", "@example.org"}})
	for _, name := range []string{"edgar", "edgar@old.example.org", "fritz"} {
		if account, ok := d.Account(name); ok || !d.IsArchived(name) {
			t.Errorf("%s has the account %q", name, account)
		}
	}
	for old, want := range map[string]string{
		"edgar": "edgar@example.org", "/o=Org/cn=Recipients/cn=Edgar": "edgar@example.org", "/o=Org/cn=EG": "edgar@example.org", "fritz": "",
	} {
		if got := d.On(&mapi.Item{}, new(finding.List)).Recipient(mapi.Props{pid.EmailAddress: old}); got.Address != want {
			t.Errorf("%s gives %v, want %q", old, got, want)
		}
	}
	if got := d.On(&mapi.Item{}, new(finding.List)).Name("edgar gone"); got.Address != "edgar@example.org" {
		t.Errorf("the name gives %v", got)
	}
}

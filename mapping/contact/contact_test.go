package contact

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-vcard"
	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

type attrs = map[string]string

const annX500 = "/o=Example/ou=Main/cn=Recipients/cn=ann"

func noLinks(string) (zimbraclient.ID, bool) { return 0, false }

func testContext(overrides ...address.Override) *model.Context {
	return &model.Context{
		Zone:          time.FixedZone("", 3600),
		Directory:     address.NewDirectory([]address.Person{{Source: "ann", Target: "ann@example.org"}}, nil),
		ContactFields: model.NewOverrides(overrides),
	}
}

func mapped(t *testing.T, item *mapi.Item, ctx *model.Context) (*Card, finding.List) {
	t.Helper()
	var found finding.List
	card, err := Map(item, ctx, &found)
	if err != nil {
		t.Fatal(err)
	}
	return card, found
}

func attrsOf(t *testing.T, contact zimbraclient.Contact) attrs {
	t.Helper()
	byName := attrs{}
	for _, attr := range contact.Attrs {
		if attr.Value == "" || byName[attr.Name] != "" {
			t.Errorf("%s is empty or repeated", attr.Name)
		}
		byName[attr.Name] = attr.Value
	}
	return byName
}

func bytesOf(t *testing.T, content stream.Content) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := content.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func vCardOf(t *testing.T, card *Card) string {
	t.Helper()
	var out strings.Builder
	if err := card.WriteVCard(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func decodeVCard(t *testing.T, card *Card) vcard.Card {
	t.Helper()
	decoded, err := vcard.NewDecoder(strings.NewReader(vCardOf(t, card))).Decode()
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func userField(name string) pid.ID { return pid.ID{Set: pid.SetPublicStrings, Name: name} }

func TestAttributes(t *testing.T) {
	for name, c := range map[string]struct {
		props mapi.Props
		want  attrs
	}{
		"stored form": {
			mapi.Props{pid.HomeStreet: " a\x01\r\nb\rc\uFFFF ", pid.JobTitle: "\x02", pid.Business2Phone: []any{"1", "2"}},
			attrs{"homeStreet": "a\nb\nc", "workPhone2": "1; 2"},
		},
		"one field, two values": {
			mapi.Props{pid.BusinessHomePage: "a", pid.WebPage: "b", pid.DepartmentName: "d", pid.Department: "d"},
			attrs{"workURL": "a", "department": "d", notes: "Web page: b"},
		},
		"no field": {
			mapi.Props{
				pid.Body: "Met in May.\r\n", pid.ChildrensNames: []any{"Kim", "Lou"}, pid.Gender: int64(1),
				userField("Shoe size"): 41.5, userField("Member"): true, userField("urn:x:y"): "hidden",
				userField("Joined"): time.Date(2005, 4, 30, 23, 0, 0, 0, time.UTC), userField("Left"): time.Date(4501, 1, 1, 0, 0, 0, 0, time.UTC),
			},
			attrs{notes: "Met in May.\n\nChildren: Kim; Lou\nGender: female\nJoined: 2005-05-01\nMember: yes\nShoe size: 41.5"},
		},
		"mail that is not SMTP": {
			mapi.Props{
				pid.Email1.AddressType: "EX", pid.Email1.EmailAddress: "/o=Other/cn=x", pid.Email1.OriginalDisplayName: "x@example.org",
				pid.Email2.AddressType: "EX", pid.Email2.EmailAddress: annX500,
				pid.Email3.OriginalEntryID: mapi.BlobOf(oneOff("Z", "SMTP", "z@example.org")),
			},
			attrs{"email": "x@example.org", "email2": "ann@example.org", "email3": "z@example.org"},
		},
		"not mail": {
			mapi.Props{
				pid.Email1.AddressType: "FAX", pid.Email1.EmailAddress: "Bea@555", pid.Fax2.EmailAddress: "Bea@556",
				pid.Email2.AddressType: "EX", pid.Email2.EmailAddress: "/o=Other/cn=x",
				pid.Email3.AddressType: "SMTP", pid.Email3.EmailAddress: "bea at home", pid.Email3.DisplayName: "Weekends",
			},
			attrs{"email3": "bea at home", notes: "E-mail: Bea@555\nE-mail 2: /o=Other/cn=x\nE-mail 3 shown as: Weekends"},
		},
		"mailing address is a copy": {
			mapi.Props{pid.HomeCity: "A", pid.HomePOBox: "7", pid.MailingCity: "A", pid.MailingPOBox: "7"},
			attrs{"homeCity": "A", notes: "Home PO box: 7"},
		},
		"mailing address alone": {mapi.Props{pid.HomeCity: "A", pid.MailingCity: "B"}, attrs{"homeCity": "A", "workCity": "B"}},
		"mailing address differs": {
			mapi.Props{pid.WorkCity: "A", pid.MailingCity: "B", pid.MailingStreet: "C"},
			attrs{"workCity": "A", notes: "Mailing address: C, B"},
		},
		"address in one piece": {mapi.Props{pid.OtherAddress: "A\r\nB"}, attrs{"otherStreet": "A\nB"}},
	} {
		c.props[pid.Surname], c.want["lastName"] = "Sample", "Sample"
		card, _ := mapped(t, &mapi.Item{Props: c.props}, testContext())
		if diff := cmp.Diff(c.want, attrsOf(t, card.Zimbra(noLinks))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEveryContactIsFiled(t *testing.T) {
	for want, props := range map[string]mapi.Props{
		"8:(no name)": nil,
		"8:Acme":      {pid.CompanyName: "Acme"},
		"8:3: Bea":    {pid.FileUnder: "3: Bea", pid.Surname: "Sample"},
	} {
		card, _ := mapped(t, &mapi.Item{Props: props}, testContext())
		if got := attrsOf(t, card.Zimbra(noLinks))["fileAs"]; got != want {
			t.Errorf("filed as %q, want %q", got, want)
		}
	}
}

func TestBirthdayIsNeverADayOff(t *testing.T) {
	check := func(props mapi.Props, zone *time.Location, want string) {
		t.Helper()
		card, _ := mapped(t, &mapi.Item{Props: props}, &model.Context{Zone: zone})
		if got := card.attr("birthday"); got != want {
			t.Errorf("%v read in %v is %q, want %q", props, zone, got, want)
		}
	}
	local := time.Date(1965, 1, 1, 0, 0, 0, 0, time.UTC)
	for offset := -12 * time.Hour; offset <= 14*time.Hour; offset += 15 * time.Minute {
		instant := local.Add(-offset)
		check(mapi.Props{pid.Birthday: instant}, time.FixedZone("", int(offset.Seconds())), "1965-01-01")
		check(mapi.Props{pid.Birthday: instant, pid.BirthdayLocal: local}, time.UTC, "1965-01-01")
		if offset >= -10*time.Hour && offset < 14*time.Hour {
			check(mapi.Props{pid.Birthday: instant}, time.UTC, "1965-01-01")
		}
	}
	check(mapi.Props{pid.Birthday: local.Add(11*time.Hour + 59*time.Minute)}, time.UTC, "1965-01-01")
	check(mapi.Props{pid.BirthdayLocal: local}, time.UTC, "1965-01-01")
	check(mapi.Props{pid.Birthday: local.AddDate(0, 0, 2), pid.BirthdayLocal: local}, time.UTC, "1965-01-03")
	check(mapi.Props{pid.Birthday: local.AddDate(4501-1965, 0, 0), pid.BirthdayLocal: local}, time.UTC, "")
	check(mapi.Props{pid.Birthday: local.AddDate(1604-1965, 0, 0)}, time.UTC, "--01-01")
}

func TestOverrides(t *testing.T) {
	ctx := testContext(
		address.Override{From: "PR_SPOUSE_NAME", To: "custom1"},
		address.Override{From: "Born as", To: "maidenName"},
		address.Override{From: "PR_HOBBIES", To: "type"},
	)
	item := &mapi.Item{Props: mapi.Props{
		pid.Surname: "Sample", pid.SpouseName: "Kim", pid.ContactUserField1: "one", userField("Born as"): "Model", pid.Hobbies: "group",
	}}
	card, found := mapped(t, item, ctx)
	want := attrs{"lastName": "Sample", "custom1": "Kim", "maidenName": "Model", notes: "User field 1: one\nHobbies: group"}
	if diff := cmp.Diff(want, attrsOf(t, card.Zimbra(noLinks))); diff != "" || !found.Has(badOverride) || !item.Props.Has(pid.SpouseName) {
		t.Errorf("%s%v", diff, found)
	}
	for id, want := range map[pid.ID]string{pid.SpouseName: "custom1", userField("Size"): notes, pid.Hobbies: "", pid.Keywords: ""} {
		if got, _ := CustomField(id, "text", ctx); got != want {
			t.Errorf("%s goes to %q, want %q", id, got, want)
		}
	}
}

func photo(data string) mapi.Attachment {
	return mapi.Attachment{Props: mapi.Props{
		pid.AttachMethod: int64(mapi.AttachByValue), pid.AttachLongFilename: "ContactPicture.jpg",
		pid.AttachmentContactPhoto: true, pid.AttachData: mapi.BlobOf([]byte(data)),
	}}
}

func TestWhatDoesNotFitBecomesAFile(t *testing.T) {
	long := strings.Repeat("x", maxText+1)
	for _, c := range []struct {
		item    mapi.Item
		rule    finding.Rule
		content string
	}{
		{mapi.Item{Attachments: []mapi.Attachment{photo("no picture")}}, badPhoto, "no picture"},
		{mapi.Item{Props: mapi.Props{pid.Body: long}}, longNotes, long},
		{mapi.Item{Props: mapi.Props{pid.JobTitle: long}}, longNotes, "Job title: " + long},
		{mapi.Item{Props: mapi.Props{pid.RTFCompressed: mapi.BlobOf([]byte(`{\rtf1\ansi\b bold}`))}}, formattedNotes, `{\rtf1\ansi\b bold}`},
		{mapi.Item{Props: mapi.Props{pid.RTFCompressed: mapi.BlobOf([]byte("junk"))}}, finding.Rule{Code: "damaged-rtf"}, "junk"},
	} {
		card, found := mapped(t, &c.item, testContext())
		files := card.Files
		if !found.Has(c.rule) || len(files) != 1 || card.Zimbra(noLinks).Files != nil || string(bytesOf(t, files[0].Content)) != c.content {
			t.Errorf("%s: %d files, findings %v", c.rule.Code, len(files), found)
		}
	}
}

func TestAPhotoThatZimbraMayRefuseIsAFileToo(t *testing.T) {
	var whole bytes.Buffer
	if err := png.Encode(&whole, image.NewGray(image.Rect(0, 0, 9, 9))); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]int{whole.String(): 0, whole.String()[:45]: 1} {
		card, _ := mapped(t, &mapi.Item{Attachments: []mapi.Attachment{photo(data)}}, testContext())
		if card.Photo == nil || len(card.FilesApart()) != want {
			t.Errorf("a photo of %d bytes gives %d files, want %d", len(data), len(card.FilesApart()), want)
		}
	}
}

func TestVCard(t *testing.T) {
	card, _ := mapped(t, &mapi.Item{
		Props: mapi.Props{
			pid.GivenName: "Bea", pid.Surname: "Sample;Test", pid.CompanyName: "Acme, Inc.", pid.Private: true,
			pid.BusinessFax: "555", pid.HomeStreet: "1 Way\r\nEND:VCARD", pid.HomePOBox: "7", pid.InstantMessagingAddress: "bea",
			pid.Email1.EmailAddress: "bea@example.org", pid.WebPage: "https://example.org/a,b", pid.Keywords: []any{"Red", "Blue"},
		},
		Attachments: []mapi.Attachment{photo("GIF89a")},
	}, testContext())
	want := `BEGIN:VCARD
VERSION:3.0
UID:aaaaaaaaaaaaaaaaaaaaaaaa
FN:Bea Sample\;Test
N:Sample\;Test;Bea;;;
ORG:Acme\, Inc.;
ADR;TYPE=HOME:7;;1 Way\nEND:VCARD;;;;
TEL;TYPE=WORK;TYPE=FAX:555
X-ZIMBRA-IMADDRESS1:bea
URL;TYPE=WORK:https://example.org/a,b
EMAIL;TYPE=INTERNET;TYPE=PREF:bea@example.org
NOTE:Home PO box: 7
CATEGORIES:Red,Blue
CLASS:PRIVATE
PHOTO;ENCODING=b;TYPE=GIF:R0lGODlh
END:VCARD
`
	if diff := cmp.Diff(strings.ReplaceAll(want, "\n", "\r\n"), vCardOf(t, card)); diff != "" {
		t.Error(diff)
	}
}

func TestTablesNameEachPropertyOnce(t *testing.T) {
	for _, table := range []model.Fields{Fields, DistListFields} {
		for i, row := range table {
			if slices.ContainsFunc(table[:i], func(other model.Field) bool { return other.Property == row.Property }) {
				t.Errorf("%s is listed twice", row.Property)
			}
		}
	}
}

func TestAddressLabelThatSomebodyTyped(t *testing.T) {
	for shown, typed := range map[string]bool{
		"Dee Sample (dee@example.org)": false, "Sample, Dee (E-Mail 2)": false, "dee@example.org": false, "": false,
		"Dee Sample (private)": true, "Dee Sample at home (dee@example.org)": true,
	} {
		card, _ := mapped(t, &mapi.Item{Props: mapi.Props{
			pid.DisplayName: "Dee Sample", pid.Email1.EmailAddress: "dee@example.org", pid.Email1.DisplayName: shown,
		}}, testContext())
		if notes := attrsOf(t, card.Zimbra(noLinks))["notes"]; typed != (notes == "E-mail shown as: "+shown) || !typed && notes != "" {
			t.Errorf("%q gives the notes %q", shown, notes)
		}
	}
}

func TestWhatSaysMoreThanItsPartsIsKept(t *testing.T) {
	for want, props := range map[string]mapi.Props{
		"Subject: Our plumber":             {pid.Subject: "Our plumber"},
		"Business address: c/o Firm\nTown": {pid.WorkAddress: "c/o Firm\r\nTown", pid.PostalAddress: "c/o Firm\r\nTown"},
		"":                                 {pid.Subject: "Sample, Dee", pid.WorkAddress: "12345 Town", pid.WorkPostalCode: "12345"},
	} {
		props[pid.DisplayName], props[pid.WorkCity], props[pid.MailingCity] = "Dee Sample", "Town", "Town"
		if card, _ := mapped(t, &mapi.Item{Props: props}, testContext()); card.notes != want {
			t.Errorf("the notes are %q, want %q", card.notes, want)
		}
	}
}

func TestOneRowIsAllThatAFieldNeeds(t *testing.T) {
	for _, row := range personFields {
		card, _ := mapped(t, &mapi.Item{Props: mapi.Props{row.property: "value"}}, &model.Context{})
		if got := attrsOf(t, card.Zimbra(noLinks))[row.attr]; !strings.HasSuffix(got, "value") {
			t.Errorf("%s gives %s the value %q", row.property, row.attr, got)
		}
		line := strings.ReplaceAll(row.vCard, " ", ";TYPE=") + ":value\r\n"
		if vCard := vCardOf(t, card); row.vCard != "" && !strings.Contains(vCard, "\n"+line) {
			t.Errorf("%s: %q is not in %q", row.property, line, vCard)
		}
	}
}

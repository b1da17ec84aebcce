package contact

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-vcard"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

var wantedAttrs = map[string]string{
	"display_name": "fullName", "prefix": "namePrefix", "given": "firstName", "middle": "middleName", "surname": "lastName",
	"suffix": "nameSuffix", "email1": "email", "im": "imAddress1", "work_url": "workURL",
	"profession": "otherProfession", "manager": "otherMgrName", "assistant": "otherAsstName",
	"phonetic_given": "phoneticFirstName", "phonetic_surname": "phoneticLastName",
}

// attrOf turns a want's name, such as home_postal_code, into Zimbra's.
func attrOf(name string) string {
	if attr, ok := wantedAttrs[name]; ok {
		return attr
	}
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

func TestContactSamples(t *testing.T) {
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, want mapitest.Want) {
		card, err := Map(item, &model.Context{}, new(finding.List))
		if err != nil {
			t.Fatal(err)
		}
		attrs := attrsOf(t, card.Zimbra(noLinks))
		attrs["fileAs"] = strings.TrimPrefix(attrs["fileAs"], "8:")
		exported := fmt.Sprint(valuesOf(decodeVCard(t, card)))
		for name, value := range want.Contact {
			value = strings.ReplaceAll(value, "\r\n", "\n")
			if got := attrs[attrOf(name)]; got != value && (name != "spouse" || !strings.Contains(attrs[notes], "Spouse: "+value)) {
				t.Errorf("%s is %q, want %q", name, got, value)
			}
			if !strings.Contains(exported, value) {
				t.Errorf("the vCard lacks %s %q", name, value)
			}
		}
		checkNotesAndFiles(t, card.Zimbra(noLinks), want)
	}, "contact")
}

func TestDistListSamples(t *testing.T) {
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, want mapitest.Want) {
		card, err := DistList(item, &model.Context{}, new(finding.List))
		if err != nil {
			t.Fatal(err)
		}
		list := card.Zimbra(noLinks)
		if name := attrsOf(t, list)["nickname"]; name != want.ListName || len(list.Members) != len(want.Members) {
			t.Fatalf("%q has %v", name, list.Members)
		}
		exported := decodeVCard(t, card).Values("X-ADDRESSBOOKSERVER-MEMBER")
		for _, person := range want.Members {
			if !slices.Contains(exported, "mailto:"+person.Email) || !slices.ContainsFunc(list.Members, func(m zimbraclient.Member) bool {
				got, err := mail.ParseAddress(m.Address)
				return err == nil && got.Address == person.Email && (person.Name == "" || got.Name == person.Name)
			}) {
				t.Errorf("%v is not in both %v and %v", person, list.Members, exported)
			}
		}
		checkNotesAndFiles(t, list, want)
	}, "distlist")
}

func checkNotesAndFiles(t *testing.T, contact zimbraclient.Contact, want mapitest.Want) {
	t.Helper()
	for _, phrase := range want.BodyPhrases {
		if got := attrsOf(t, contact)[notes]; !mapitest.HasPhrase(got, phrase) {
			t.Errorf("the notes %q lack %q", got, phrase)
		}
	}
	files := contact.Files
	if want.Photo != nil {
		if len(files) == 0 || files[0].Attr != photoAttr || fmt.Sprintf("%x", sha256.Sum256(bytesOf(t, files[0]))) != want.Photo.SHA256 {
			t.Fatal("the photo differs")
		}
		files = files[1:]
	}
	if want.Attachments != nil && len(files) != len(want.Attachments) {
		t.Fatalf("files %v, want %v", files, want.Attachments)
	}
	for i, attachment := range want.Attachments {
		if attachment.Embedded != nil && !bytes.Contains(bytesOf(t, files[i]), []byte(attachment.Embedded.Subject)) {
			t.Errorf("%s lacks its subject", files[i].Filename)
		}
	}
}

func valuesOf(card vcard.Card) (values []string) {
	for name := range card {
		values = append(values, card.Values(name)...)
	}
	return values
}

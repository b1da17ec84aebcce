package mapping

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

var (
	noon        = time.Date(2006, 5, 1, 12, 0, 0, 0, time.UTC)
	testContext = &model.Context{Owner: "ann@example.org", Zone: time.UTC, Cut: noon.AddDate(20, 0, 0)}
)

func TestEachKindHasItsForm(t *testing.T) {
	unread := finding.Rule{Code: "unread"}
	for class, want := range map[string]string{
		"IPM.Note": "message", "IPM.StickyNote": "message", "IPM.Activity": "message", "IPM.Invoice": "message",
		"IPM.Contact": "card", "IPM.DistList": "card", "IPM.Appointment": "entry", "IPM.Task": "entry",
	} {
		got, err := Map(&mapi.Item{Findings: finding.List{{Rule: unread}}, Props: mapi.Props{
			pid.MessageClass: class, pid.Subject: "S", pid.CreationTime: noon, pid.AppointmentStartWhole: noon, pid.Sensitivity: int64(2),
		}}, testContext)
		if err != nil {
			t.Fatalf("%s: %v", class, err)
		}
		if (got.Message != nil) != (want == "message") || (got.Card != nil) != (want == "card") || (got.Entry != nil) != (want == "entry") ||
			!got.Date.Equal(noon) || got.Subject != "S" || !got.Private || !got.Findings.Has(unread) {
			t.Errorf("%s gives %+v, want a private %s", class, got, want)
		}
	}
}

type brokenSpool struct{ panics bool }

func (s brokenSpool) ReadAt([]byte, int64) (int, error) {
	if s.panics {
		panic("broken")
	}
	return 0, errors.New("broken")
}

func TestFailureIsAFinding(t *testing.T) {
	for _, spool := range []brokenSpool{{false}, {true}} {
		_, err := Map(&mapi.Item{
			Props:       mapi.Props{pid.MessageClass: "IPM.Note.SMIME"},
			Attachments: []mapi.Attachment{{Props: mapi.Props{pid.AttachData: mapi.NewBlob(spool, 0, 9)}}},
		}, testContext)
		if failure, _ := errors.AsType[finding.Finding](err); failure.Rule != Unmappable || !strings.Contains(failure.Detail, "broken") {
			t.Errorf("%+v gives %v", spool, err)
		}
	}
}

func TestEmbeddedItemsCanBeImported(t *testing.T) {
	for class, want := range map[string][2]string{"IPM.Contact": {"Dee.vcf", "FN:Dee"}, "IPM.Appointment": {"Dee.ics", "SUMMARY:Dee"}} {
		embedded := &mapi.Item{Props: mapi.Props{pid.MessageClass: class, pid.Subject: "Dee", pid.DisplayName: "Dee", pid.AppointmentStartWhole: noon}}
		if _, files := attached(t, embedded); files[0].Name != want[0] || !strings.Contains(string(files[0].Data), want[1]) {
			t.Errorf("%s gives %s: %s", class, files[0].Name, files[0].Data)
		}
		if len(embedded.Attachments) > 0 {
			t.Errorf("%s: the source item has changed", class)
		}
	}
}

func TestHugeEmbeddedItemsAreWhole(t *testing.T) {
	const size = 3 << 20
	photo := append([]byte("GIF89a"), make([]byte, size)...)
	contact := &mapi.Item{
		Props:       mapi.Props{pid.MessageClass: "IPM.Contact"},
		Attachments: []mapi.Attachment{{Props: mapi.Props{pid.AttachmentContactPhoto: true, pid.AttachData: mapi.BlobOf(photo)}}},
	}
	_, files := attached(t, contact)
	if !strings.Contains(unfolded(files[1]), base64.StdEncoding.EncodeToString(photo)) {
		t.Errorf("%s lacks the photo", files[1].Name)
	}

	text := strings.Repeat("long.", size/5)
	_, files = attached(t, &mapi.Item{Props: mapi.Props{pid.MessageClass: "IPM.Appointment", pid.AppointmentStartWhole: noon, pid.Body: text}})
	if !strings.Contains(unfolded(files[0]), "DESCRIPTION:"+text+"\r\n") {
		t.Errorf("%s lacks the text", files[0].Name)
	}
}

// unfolded stands in for the parsers, whose time is quadratic in the length of a line.
func unfolded(file mapitest.MailFile) string {
	return strings.ReplaceAll(string(file.Data), "\r\n ", "")
}

func TestWhatAnEmbeddedItemLosesIsReported(t *testing.T) {
	mapped, _ := attached(t, &mapi.Item{Props: mapi.Props{
		pid.MessageClass: "IPM.Appointment", pid.AppointmentStartWhole: noon, pid.AppointmentRecur: mapi.BlobOf([]byte{1}),
	}})
	if len(mapped.Findings) != 1 || mapped.Findings[0].Code != "damaged-recurrence" {
		t.Errorf("the findings are %v", mapped.Findings)
	}
}

// attached maps a mail that holds an item, and gives the files of the message that the item becomes.
func attached(t *testing.T, embedded *mapi.Item) (*Item, []mapitest.MailFile) {
	t.Helper()
	mapped, err := Map(&mapi.Item{Props: mapi.Props{pid.CreationTime: noon}, Attachments: []mapi.Attachment{{Embedded: embedded}}}, testContext)
	if err != nil {
		t.Fatal(err)
	}
	var raw bytes.Buffer
	if err := mapped.Message.MIME.Write(&raw); err != nil {
		t.Fatal(err)
	}
	return mapped, filesOf(t, filesOf(t, raw.Bytes())[0].Data)
}

func filesOf(t *testing.T, raw []byte) []mapitest.MailFile {
	t.Helper()
	message, err := mapitest.ParseMail(raw)
	if err != nil || len(message.Files) == 0 {
		t.Fatalf("no file (%v) in\n%s", err, raw)
	}
	return message.Files
}

func TestFates(t *testing.T) {
	custom := pid.ID{Number: 0x6801}
	item := &mapi.Item{
		Props: mapi.Props{
			pid.Subject: "S", pid.NormalizedSubject: "S", pid.SearchKey: mapi.BlobOf([]byte{1}),
			custom: "typed", {Number: 0x6802}: "", pid.ReportText: "only reports show this",
		},
		Recipients:  []mapi.Props{{custom: ""}, {custom: "typed"}},
		Attachments: []mapi.Attachment{{Props: mapi.Props{pid.AttachData: mapi.Blob{}}}},
		Folded:      []finding.PropertyFate{{Property: "Title", Fate: finding.Duplicate}},
	}
	want := []finding.PropertyFate{
		{Property: "PR_0x6801", Fate: finding.Unmapped},
		{Property: "PR_0x6802", Fate: finding.Bookkeeping},
		{Property: "PR_NORMALIZED_SUBJECT", Fate: finding.Duplicate},
		{Property: "PR_REPORT_TEXT", Fate: finding.Unmapped},
		{Property: "PR_SEARCH_KEY", Fate: finding.Bookkeeping},
		{Property: "PR_SUBJECT", Fate: finding.Mapped, Field: "Subject"},
		{Property: "Title", Fate: finding.Duplicate},
		{Property: "attachment PR_ATTACH_DATA_BIN", Fate: finding.Mapped, Field: "file content"},
		{Property: "recipient PR_0x6801", Fate: finding.Unmapped},
	}
	if got := sortedFates(item, finding.Mail, testContext); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := sortedFates(item, finding.Other, testContext)[0]; got.Field != "properties.json" {
		t.Errorf("an unknown class gives %v", got)
	}
}

func TestFatesReachEmbeddedItems(t *testing.T) {
	holding := func(class string, number uint32, props mapi.Props) mapi.Attachment {
		return mapi.Attachment{Props: props, Embedded: &mapi.Item{Props: mapi.Props{pid.MessageClass: class, {Number: number}: "typed"}}}
	}
	item := &mapi.Item{Attachments: []mapi.Attachment{
		holding("IPM.Note", 0x6801, nil),
		holding("IPM.OLE.CLASS", 0x6802, mapi.Props{pid.ExceptionStartTime: noon}),
		holding("IPM.Contact", 0x6803, nil), // in its properties.json
	}}
	got := slices.DeleteFunc(sortedFates(item, finding.Appointment, testContext), func(f finding.PropertyFate) bool { return f.Fate != finding.Unmapped })
	if len(got) != 2 || got[0].Property != "embedded PR_0x6801" || got[1].Property != "embedded PR_0x6802" {
		t.Errorf("unmapped are %v", got)
	}
}

func TestSamplesMapWithFewPropertiesLeft(t *testing.T) {
	all, left, unmapped := 0, 0, map[string]int{}
	mapitest.Each(t, func(t *testing.T, item *mapi.Item, _ mapitest.Want) {
		mapped, err := Map(item, testContext)
		if err != nil {
			t.Fatal(err)
		}
		for _, fate := range Fates(item, mapped.Kind, testContext) {
			all++
			if fate.Fate == finding.Unmapped {
				unmapped[string(mapped.Kind)+" "+fate.Property]++
				left++
			}
		}
	})
	t.Logf("%d of %d properties are unmapped: %v", left, all, unmapped)
	if left*100 > all*3 {
		t.Error("want at most 3%")
	}
}

func BenchmarkFates(b *testing.B) {
	item := &mapi.Item{Props: mapi.Props{}}
	for id := range kindFates[finding.Mail].own.fates {
		item.Props[id] = "x"
		if len(item.Props) == 85 {
			break
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		Fates(item, finding.Mail, testContext)
	}
}

func sortedFates(item *mapi.Item, kind finding.Kind, ctx *model.Context) []finding.PropertyFate {
	return slices.SortedFunc(slices.Values(Fates(item, kind, ctx)), func(a, b finding.PropertyFate) int { return strings.Compare(a.Property, b.Property) })
}

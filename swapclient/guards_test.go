package swapclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
)

func TestListingShapes(t *testing.T) {
	own, one, two := entries("ObjectId", "f", "Type", 3, "PR_CONTENT_COUNT", 2), entries("ObjectId", "m1", "Flags", 1), entries("ObjectId", "m2", "Flags", 0)
	alone := strings.NewReplacer("<entry>", "<item><entry>", "</entry>", "</entry></item>")
	for name, answer := range map[string]string{
		"flat":                 own + one + two,
		"flat, repeated":       own + one + one + two + one + two,
		"flat, no own id":      entries("PR_CONTENT_COUNT", 2) + one + two,
		"flat, own id late":    entries("PR_CONTENT_COUNT", 2, "objectid", "f") + one + two,
		"nested":               own + "<rows><r>" + one + "</r><r>" + two + "</r></rows>",
		"nested, id last":      own + row("Flags", 1, "ObjectId", "m1") + row("Flags", 0, "ObjectId", "m2"),
		"rows first":           "<r>" + one + "</r><r>" + two + "</r><o>" + own + "</o>",
		"own in two parts":     row("ObjectId", "f", "Type", 3) + row("PR_CONTENT_COUNT", 2, "Title", "x") + "<r>" + one + two + "</r>",
		"wrapped alone":        alone.Replace(own + one + two),
		"inside a value":       own + entries("Rows", "<r>"+one+"</r><r>"+two+"</r>"),
		"inside the result":    "<result><message>OK</message><key/><value>" + own + one + two + "</value></result>",
		"subfolders":           own + entries("ObjectId", "s1", "Type", 3) + one + entries("ObjectId", "s2", "Class", "IPF.Note") + two,
		"by forward reference": own + `<r href="#a"/><r href="#b"/><r id="b">` + two + `</r><r id="a">` + one + `</r>`,
	} {
		listing, err := script{"f": answer}.store(t).List(t.Context(), "f", 2)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		want := []mapi.Row{{ID: "m1", Flags: 1, HasFlags: true}, {ID: "m2", HasFlags: true}}
		if diff := cmp.Diff(want, listing.Rows); diff != "" || listing.Props.Int(pid.ContentCount) != 2 || listing.Shortfall != nil {
			t.Errorf("%s: %+v\n%s", name, listing, diff)
		}
	}
}

func TestAssociatedRowsDoNotHideAShortfall(t *testing.T) {
	answer := entries("ObjectId", "f", "PR_CONTENT_COUNT", 2, "PR_ASSOC_CONTENT_COUNT", 3, "ObjectId", "m1", "ObjectId", "v", "PR_MESSAGE_FLAGS", 0x40)
	store := script{"f": answer}.store(t)
	listing, err := store.List(t.Context(), "f", -1)
	if err != nil || len(listing.Rows) != 2 || listing.Missing != 1 || listing.UnlistedAssociated != 2 || !isFinding(*listing.Shortfall, mapi.ShortListing) {
		t.Errorf("got %+v, %v", listing, err)
	}
	if got := store.client.Assumptions()[listingsAreWhole]; got.Verdict != Contradicted {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheTopFolderMayBeUnreadable(t *testing.T) {
	store := script{"odd": entries("ObjectId", "odd", "Type", 3) + "<rows><row><ObjectId>m1</ObjectId></row></rows>"}.store(t)
	if listing, err := store.List(t.Context(), topID, -1); err != nil || len(listing.Rows) != 0 {
		t.Errorf("top: %+v, %v", listing, err)
	}
	if _, err := store.List(t.Context(), "f", -1); !errors.Is(err, mapi.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	_, err := store.List(t.Context(), "odd", -1)
	wantRule(t, err, mapi.UnreadableAnswer)
	listing, err := script{otherTopID: entries("ObjectId", topID, "ObjectId", "m1")}.store(t).List(t.Context(), topID, -1)
	if err != nil || len(listing.Rows) != 1 {
		t.Errorf("other spelling: %+v, %v", listing, err)
	}
}

func TestAPassingFailureDoesNotEmptyTheTopFolder(t *testing.T) {
	down := func(w http.ResponseWriter) { http.Error(w, "<h1>Error</h1>", http.StatusInternalServerError) }
	folders, top := row("UID", "f", "PARENTUID", topID), raw("text/xml", envelope(entries("ObjectId", topID, "ObjectId", "m")))
	listing, err := script{"": folders, topID: inTurn(down, top)}.store(t).List(t.Context(), topID, -1)
	if err != nil || len(listing.Rows) != 1 {
		t.Errorf("once: %+v, %v", listing, err)
	}
	if _, err := (script{"": down, topID: down, otherTopID: down}).store(t).List(t.Context(), topID, -1); !errors.Is(err, mapi.ErrUnavailable) {
		t.Errorf("in an outage: %v", err)
	}
}

func TestOnlyAnUnknownTopFolderIsEmpty(t *testing.T) {
	const madeUp = "SEID::AbsentFolder"
	folders := row("UID", "f", "PARENTUID", topID)
	for _, cause := range []string{"could not read block 7", "access denied"} {
		answers := script{"": folders, topID: fault(cause)}
		if listing, err := answers.store(t).List(t.Context(), topID, -1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %+v, %v", cause, listing, err)
		}
		hidden := dial(t, answers, Options{Dialect: map[dialect.Setting]string{dialect.TopFolder: dialect.Hidden}}).Store("anna", manager)
		if listing, err := hidden.List(t.Context(), topID, -1); err != nil || !listing.Unreadable {
			t.Errorf("%s, and hidden: %+v, %v", cause, listing, err)
		}
	}
	alike := script{"": folders}
	for _, id := range []string{topID, otherTopID, madeUp} {
		alike[id] = fault("KeyError: '" + id + "'")
	}
	if listing, err := alike.store(t).List(t.Context(), topID, -1); err != nil || !listing.Unreadable {
		t.Errorf("like any unknown id: %+v, %v", listing, err)
	}
}

func TestTheAdministratorCanNameTheWordsForNotFound(t *testing.T) {
	answers := script{"gone": fault("Objekt fehlt: gone"), "damaged": fault("could not read block 7")}
	store := dial(t, answers, Options{Dialect: map[dialect.Setting]string{dialect.NotFound: "Objekt fehlt"}}).Store("anna", manager)
	for id := range answers {
		if _, err := store.Raw(t.Context(), id); err == nil || errors.Is(err, mapi.ErrNotFound) != (id == "gone") {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestItemGuards(t *testing.T) {
	t.Parallel()
	message := entries("ObjectId", "m", "Type", 5)
	withAttachment := message + entries("ObjectId", "a", "Type", 7)
	attachment := entries("ObjectId", "a", "Type", 7)
	deep, many := script{}, strings.Builder{}
	for i := range mapi.MaxEmbedding + 1 {
		id := strings.Repeat("m", i+1)
		deep[id], deep["a"+id] = entries("Type", 5, "ObjectId", "a"+id), entries("Type", 7, "ObjectId", id+"m")
	}
	manyLarge, announced := script{}, message
	for i := range maxLargeValues + 1 {
		announced += entries(fmt.Sprint(i, "!"), "")
		manyLarge["m"], manyLarge[fmt.Sprint("m/", i)] = announced, "<data/>"
	}
	for i := range mapi.MaxChildren + 1 {
		many.WriteString(entries("ObjectId", i))
	}
	for name, c := range map[string]struct {
		script script
		want   finding.Rule
	}{
		"no entries":         {script{"m": "<result><message>OK</message></result>"}, mapi.EmptyAnswer},
		"only empty entries": {script{"m": entries("ObjectId", "m", "PROPNames", "")}, mapi.EmptyAnswer},
		"too many large":     {manyLarge, mapi.OverLimit},
		"too many names":     {script{"m": message + entries("PROPNames!", ""), "m/PROPNames": raw("application/octet-stream", strings.Repeat("a", maxPropertyNames+1))}, mapi.OverLimit},
		"another object":     {script{"m": entries("ObjectId", "other", "Type", 5)}, mapi.EmptyAnswer},
		"no key and value":   {script{"m": "<PR_SUBJECT>x</PR_SUBJECT>"}, mapi.UnreadableAnswer},
		"markup in text":     {script{"m": message + entries("PR_BODY", "a <b>c</b>")}, mapi.UnreadableAnswer},
		"a folder":           {script{"m": entries("Type", 3)}, mapi.UnreadableAnswer},
		"large value gone":   {script{"m": message + entries("PR_BODY!", "")}, mapi.MissingLargeValue},
		"named value gone":   {script{"m": message + entries("PROPNames", "Type, PR_BODY")}, mapi.MissingLargeValue},
		"no data element":    {script{"m": message + entries("PR_BODY!", ""), "m/PR_BODY": "<result><key>0</key></result>"}, mapi.UnreadableAnswer},
		"no attachment":      {script{"m": message + entries("PR_HASATTACH", 1)}, mapi.MissingAttachment},
		"child gone":         {script{"m": withAttachment}, mapi.UnreadableChild},
		"unknown child":      {script{"m": message + entries("ObjectId", "a"), "a": entries("Type", 9)}, mapi.UnreadableChild},
		"no data":            {script{"m": withAttachment, "a": attachment + entries("PR_ATTACH_METHOD", 1)}, mapi.MissingAttachmentData},
		"nothing embedded":   {script{"m": withAttachment, "a": attachment + entries("PR_ATTACH_METHOD", 5, "PR_0x3701000D", "")}, mapi.MissingAttachmentData},
		"embeds itself":      {script{"m": withAttachment, "a": attachment + message}, mapi.OverLimit},
		"embedded too deep":  {deep, mapi.OverLimit},
		"too many children":  {script{"m": message + many.String()}, mapi.OverLimit},
		"too many entries":   {script{"m": message + strings.Repeat(entries("a", 1), maxEntries)}, mapi.OverLimit},
		"elements too deep":  {script{"m": strings.Repeat("<a>", 100)}, mapi.OverLimit},
		"reference to void":  {script{"m": `<e><key>a</key><value href="#x"/></e>`}, mapi.UnreadableAnswer},
		"reference to self":  {script{"m": `<e><key>a</key><value id="x"><i href="#x"/></value></e>`}, mapi.OverLimit},
		"references explode": {script{"m": doubling(60)}, mapi.OverLimit},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.script.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
			wantRule(t, err, c.want)
			if errors.Is(err, mapi.ErrNotFound) {
				t.Error("it passes for a deleted item")
			}
		})
	}
}

func doubling(levels int) string {
	text := `<e><key>a</key><value id="r0">x</value></e>`
	for i := range levels {
		text += fmt.Sprintf(`<e><key>a</key><value id="r%d"><i href="#r%d"/><i href="#r%[2]d"/></value></e>`, i+1, i)
	}
	return text
}

func TestItemsThatOnlyLookIncomplete(t *testing.T) {
	item, err := script{
		"m":     entries("Type", 5, "PR_HASATTACH", "true", "PR_DISPLAY_TO", "Anna", "ObjectId", "link", "ObjectId", "empty"),
		"link":  entries("PR_ATTACH_METHOD", 2),
		"empty": entries("Type", 7, "PR_ATTACH_DATA_BIN", "", "PR_ATTACHMENT_HIDDEN", 1),
	}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || len(item.Attachments) != 2 || len(item.Findings) != 1 || !item.Findings.Has(mapi.MissingRecipients) {
		t.Errorf("got %+v, %v", item, err)
	}
}

func TestFailureHasItsClass(t *testing.T) {
	source := swapsim.NewMailbox("anna", swapsim.English)
	id := source.Add(swapsim.Inbox, bag.New().Set(0x001A001F, "IPM.Note").Set(0x10090102, bag.Stream{Seed: 1, Size: 50_000}))
	for _, form := range swapsim.Forms() {
		server := simulator(form, source)
		store := dial(t, server, Options{}).Store("anna", manager)
		for _, operation := range []string{swapsim.GetObject, swapsim.GetLargeProperty} {
			for _, kind := range []swapsim.FailureKind{swapsim.CutConnection, swapsim.Unavailable, swapsim.HTMLPage, swapsim.CutBody, swapsim.Fault, swapsim.FaultWithOK, swapsim.Gone} {
				server.Intercept(func(call swapsim.Call) swapsim.Failure {
					return map[string]swapsim.Failure{operation: {Do: kind, After: 700}}[call.Operation]
				})
				_, err := store.Item(t.Context(), id, mapi.MemorySpool{})
				_, ok := errors.AsType[*Fault](err)
				switch kind {
				case swapsim.Fault, swapsim.FaultWithOK:
					ok = ok && !errors.Is(err, mapi.ErrNotFound)
				case swapsim.Gone:
					ok = errors.Is(err, mapi.ErrNotFound) == (operation == swapsim.GetObject) && err != nil
				default:
					ok = errors.Is(err, mapi.ErrUnavailable)
				}
				if !ok {
					t.Errorf("%s, %s, kind %d: %v", form.Name, operation, kind, err)
				}
			}
		}
	}
}

func TestNoCallLastsForever(t *testing.T) {
	source := swapsim.NewMailbox("anna", swapsim.English)
	id := source.Add(swapsim.Inbox, bag.New().Set(0x001A001F, "IPM.Note"))
	server := simulator(swapsim.Form{}, source)
	do := func(failure swapsim.Failure) {
		server.Intercept(func(swapsim.Call) swapsim.Failure { return failure })
	}
	client := dial(t, server, Options{})
	client.stallTimeout = 20 * time.Millisecond
	store := client.Store("anna", manager)
	for _, failure := range []swapsim.Failure{{Silence: time.Hour}, {Do: swapsim.StallBody, After: 500}} {
		do(failure)
		if _, err := store.Item(t.Context(), id, mapi.MemorySpool{}); !errors.Is(err, mapi.ErrUnavailable) || !strings.Contains(err.Error(), "silent") {
			t.Errorf("%+v: %v", failure, err)
		}
	}
	do(swapsim.Failure{Silence: 60 * time.Millisecond})
	if _, err := store.List(t.Context(), swapsim.Inbox, 1); err != nil {
		t.Errorf("a listing has more time than an item, but: %v", err)
	}
	do(swapsim.Failure{Do: swapsim.EndlessRows})
	_, err := store.List(t.Context(), swapsim.Inbox, 1)
	wantRule(t, err, mapi.OverLimit)

	ctx, cancel := context.WithCancel(t.Context())
	server.Intercept(func(swapsim.Call) swapsim.Failure { cancel(); return swapsim.Failure{Silence: time.Hour} })
	if _, err := store.List(ctx, swapsim.Inbox, -1); !errors.Is(err, context.Canceled) || errors.Is(err, mapi.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	for rows, want := range map[int]time.Duration{0: 15 * time.Minute, 16_000: 75 * time.Minute, -1: 6 * time.Hour, 1 << 30: 48 * time.Hour} {
		if got := listingTimeout(rows); got != want {
			t.Errorf("%d rows get %v, want %v", rows, got, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func (fullDisk) Keep(write func(io.Writer) error) (mapi.Blob, error) {
	return mapi.Blob{}, write(fullDisk{})
}

func TestAFullDiskIsNotTheServersFault(t *testing.T) {
	_, err := script{"m": entries("PR_BODY!", ""), "m/PR_BODY": "<data>QQ==</data>"}.store(t).Item(t.Context(), "m", fullDisk{})
	if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, mapi.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestFaultsAreClassedByTheirWords(t *testing.T) {
	for detail, want := range map[string]error{
		"server:NotFound no such object: m0009":     mapi.ErrNotFound,
		"could not read block 7":                    nil,
		"large object 1234 does not exist":          nil,
		"message index not found":                   nil,
		"MAPI_E_NO_ACCESS":                          mapi.ErrRefused,
		"Authentication failed":                     mapi.ErrLogin,
		"CORBA.TRANSIENT":                           mapi.ErrUnavailable,
		`relation "objects" does not exist`:         nil,
		"KeyError <trace>raise NotFound</trace>":    nil,
		"cannot parse \x1b[2J\n" + manager.Password: nil,
	} {
		_, err := script{"m": func(w http.ResponseWriter) { fmt.Fprint(w, faultEnvelope(detail)) }}.store(t).Item(t.Context(), "m", nil)
		if !errors.Is(errors.Unwrap(err), want) || err == nil || strings.Contains(err.Error(), manager.Password) || strings.ContainsAny(err.Error(), "\x1b\n") {
			t.Errorf("%q: got %q, want %v", detail, err, want)
		}
	}
}

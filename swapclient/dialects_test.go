package swapclient

import (
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
)

var randomDialects = flag.Int("dialects", scale.Count(4, 20), "how many random dialects to read the awkward items in")

func noise(size int64) string {
	data, _ := io.ReadAll(bag.Stream{Seed: 1, Size: size}.Reader())
	return string(data)
}

func note(body string, attachments ...*bag.Bag) *bag.Bag {
	message := bag.New().Set(0x001A001F, "IPM.Note").Set(0x0037001F, "Subject").Set(0x1000001F, body).Set(0x0E1B000B, attachments != nil)
	message.Attachments = attachments
	return message
}

func file(content string) *bag.Bag {
	return bag.New().Set(0x37050003, 1).Set(0x0E200003, len(content)+100).Set(0x37010102, []byte(content))
}

// awkwardItems have content that looks like a dialect's own forms. The first is the only one that proves anything.
func awkwardItems() *swapsim.Store {
	keywords := bag.Key{Set: bag.PublicStrings, Name: "Keywords", Type: 0x101F}
	inner := note(strings.Repeat("innen € ", 900), file(noise(7000)), file("tiny")).Put(keywords, []string{"it's", `\x00"`})
	inner.Recipients = []*bag.Bag{bag.New().Set(0x0C150003, 1).Set(0x3001001F, "Jörg 'J' [x]").Set(0x3003001F, "j@example.org")}
	encoded := base64.StdEncoding.EncodeToString([]byte(noise(3000)))
	source := swapsim.NewMailbox("anna", swapsim.German)
	for _, message := range []*bag.Bag{
		note(strings.Repeat("Grüße, 日本語 😀\r\n", 2000), file(noise(50_000)), file(noise(500))),
		note("<LargeProperty>").Set(0x0037001F, "['a', 'b']").Put(keywords, []string{"['x']"}),
		note("LOB:3000").Set(0x0037001F, "<LargeProperty>").Put(keywords, []string{"a, b", "None", "Büro 😀", ""}),
		note("", file(""), file("<LargeProperty>"), file("a~0b ~1"), file("['x']"), file("Grüße")).Set(0x0037001F, ""),
		note("{'a': 1}", file(encoded), file(encoded[:400]), file(string(make([]byte, 9000))), file(noise(8192)), file(noise(2040))),
		note(strings.Repeat("a", 2040)),
		note(strings.Repeat("abcd", 1024), file(noise(6000))),
		note(strings.Repeat("alle meine Entchen\r\n", 400)),
		note(" \r\n" + strings.Repeat("ä", 9000) + "\r\n "),
		note(encoded),
		note("outer", &bag.Bag{Props: bag.New().Set(0x37050003, 5).Props, Embedded: note("middle", &bag.Bag{Props: bag.New().Set(0x37050003, 5).Props, Embedded: inner})}),
	} {
		source.Add(swapsim.Inbox, message)
	}
	return source
}

func TestAwkwardItemsAreTheSameInEveryDialect(t *testing.T) {
	forms := append([]swapsim.Form{{Name: "default"}}, swapsim.Dialects()...)
	for seed := range uint64(*randomDialects) {
		random := rand.New(rand.NewPCG(seed, 2))
		form := swapsim.RandomForm(random)
		form.Name, form.Dialect = fmt.Sprint("random ", seed), swapsim.RandomDialect(random)
		forms = append(forms, form)
	}
	sameInEveryForm(t, awkwardItems(), forms)
}

func TestOutlookItemsAreTheSameInEveryDialect(t *testing.T) {
	stores, err := swapsim.FromBags(shareddata.Dir(t, "outlook"))
	if err != nil {
		t.Fatal(err)
	}
	sameInEveryForm(t, stores[0], scale.Cases(2, append([]swapsim.Form{{Name: "default"}}, swapsim.Dialects()...)))
}

func TestALearntServerCostsNoFurtherCall(t *testing.T) {
	source := swapsim.NewMailbox("anna", swapsim.English)
	first, second := source.Add(swapsim.Inbox, note("", file(noise(5000)))), source.Add(swapsim.Inbox, note("", file(noise(4096)), file("")))
	server := simulator(swapsim.Form{}, source)
	store := dial(t, server, Options{}).Store("anna", manager)
	_, firstErr := store.Item(t.Context(), first, mapi.MemorySpool{})
	server.ResetStats()
	_, err := store.Item(t.Context(), second, mapi.MemorySpool{})
	if calls := server.Stats().Calls; errors.Join(firstErr, err) != nil || calls[swapsim.GetObject] != 3 || calls[swapsim.GetLargeProperty] != 1 {
		t.Errorf("%v, %v, %v", calls, firstErr, err)
	}
}

func fault(detail string) func(http.ResponseWriter) { return raw("text/xml", faultEnvelope(detail)) }

func typed(xsiType, key string, value any) string {
	return fmt.Sprintf(`<entry><key>%s</key><value xsi:type="xsd:%s">%v</value></entry>`, key, xsiType, value)
}

func TestAnEntryThatMayStandForALargeValue(t *testing.T) {
	const key = "PR_ATTACH_DATA_BIN"
	content := noise(3000)
	for _, entry := range []string{
		entries(key, ""), typed("int", key, 3000), typed("string", key, "@@42@@"), typed("string", key, "see attachment"),
		`<entry><key>` + key + `</key><value xsi:nil="1"/></entry>`,
	} {
		item, err := script{"m": entries("Type", 5, "ObjectId", "a"), "a": entries("Type", 7) + entry, "a/" + key: typedData(content)}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
		if err != nil || string(item.Attachments[0].Props.Bytes(pid.AttachData)) != content {
			t.Errorf("%s: %v", entry, err)
		}
	}
	names := "['" + strings.Repeat("Anna', '", 400) + "Karl']"
	item, err := script{"m": typed("string", "PR_CHILDRENS_NAMES", "@@42@@"), "m/PR_CHILDRENS_NAMES": `<data xsi:type="xsd:string">` + names + "</data>"}.
		store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || len(item.Props.Texts(pid.ChildrensNames)) != 401 {
		t.Errorf("a list: %+v, %v", item, err)
	}
}

func TestAFailureIsNeverAnEmptyValue(t *testing.T) {
	message := entries("Type", 5, "PR_SUBJECT", "x", "PR_MESSAGE_SIZE", 9000, "PR_BODY", "")
	for _, cause := range []string{"could not read block 7", "access denied"} {
		store := script{"m": message, "m/PR_BODY": fault(cause), "m/PR_SUBJECT": fault(cause), "n": message, "n/PR_BODY": fault(cause), "n/PR_SUBJECT": fault(cause)}.store(t)
		for _, id := range []string{"m", "n"} {
			if item, err := store.Item(t.Context(), id, mapi.MemorySpool{}); err == nil || !strings.Contains(err.Error(), cause[:13]) {
				t.Errorf("%s: %+v, %v", cause, item, err)
			}
		}
	}
}

func TestAnyWordingForNotLargeIsLearnt(t *testing.T) {
	odd := fault("TypeError: unsubscriptable")
	store := script{
		"l": entries("Type", 5, "PR_BODY", ""), "l/PR_BODY": typedData(strings.Repeat("text ", 600)),
		"m": entries("PR_SUBJECT", "x", "PR_MESSAGE_SIZE", 9000, "PR_BODY", ""), "m/PR_BODY": odd, "m/PR_SUBJECT": odd,
		"gone": entries("PR_SUBJECT", "x", "PR_MESSAGE_SIZE", 9000, "PR_BODY", ""),
	}.store(t)
	for _, id := range []string{"l", "m"} {
		if _, err := store.Item(t.Context(), id, mapi.MemorySpool{}); err != nil {
			t.Errorf("%s: %v", id, err)
		}
	}
	_, err := store.Item(t.Context(), "gone", mapi.MemorySpool{})
	wantRule(t, err, mapi.MissingLargeValue)
}

func TestAMarkerIsNeverDelivered(t *testing.T) {
	row := `<item><PR_ATTACH_METHOD>1</PR_ATTACH_METHOD><PR_ATTACH_DATA_BIN xsi:type="xsd:string">%s</PR_ATTACH_DATA_BIN></item>`
	marked := entries("PR_MESSAGE_SIZE", 3100) + typed("string", "PR_BODY", "[LOB]")
	store := script{
		"first": marked, "first/PR_BODY": typedData(strings.Repeat("text ", 600)),
		"lost": marked, "lost/PR_BODY": fault("KeyError"),
		"row": entries("PR_MESSAGE_ATTACHMENTS", fmt.Sprintf(row, "[LOB]")), "empty row": entries("PR_MESSAGE_ATTACHMENTS", fmt.Sprintf(row, "")),
	}.store(t)
	for _, id := range []string{"row", "empty row", "first", "lost"} {
		if _, err := store.Item(t.Context(), id, mapi.MemorySpool{}); isFinding(err, mapi.MissingLargeValue) == (id == "first") {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestBytesInAStringWaitForEvidence(t *testing.T) {
	const key = "PR_ATTACH_DATA_BIN"
	for _, c := range []struct{ text, proof, want string }{
		{"Grüße", "\x00\x00üöä", "Gr\xfc\xdfe"},
		{"Grüße", "\x00\x00\xfc", "Grüße"},
		{"a~1b", "\x00\x00\xfc", "a~1b"},
		{"QUJD", "AAAAAQI=", "ABC"},
		{"QUJD", "\x00\x00\xfc", "QUJD"},
	} {
		store := script{
			"m": entries("Type", 5, "ObjectId", "a"), "a": entries("Type", 7) + typed("string", key, c.text), "later": typed("string", "PR_SEARCH_KEY", c.proof),
		}.store(t)
		_, err := store.Item(t.Context(), "m", mapi.MemorySpool{})
		wantRule(t, err, DialectUnsettled)
		_, laterErr := store.Item(t.Context(), "later", mapi.MemorySpool{})
		item, err := store.Item(t.Context(), "m", mapi.MemorySpool{})
		if errors.Join(laterErr, err) != nil || string(item.Attachments[0].Props.Bytes(pid.AttachData)) != c.want {
			t.Errorf("%q: %+v, %v, %v", c, item, laterErr, err)
		}
	}
}

func TestWhatCannotBeReadStopsByName(t *testing.T) {
	source := swapsim.NewMailbox("anna", swapsim.English)
	small, large := source.Add(swapsim.Inbox, note("", file("PK\x00\x00~"))), source.Add(swapsim.Inbox, note("", file(noise(5000))))
	for _, c := range []struct {
		served     swapsim.Dialect
		configured map[dialect.Setting]string
		id, named  string
	}{
		{swapsim.Dialect{StringBinary: swapsim.StringTilde}, nil, small, "source.dialect.binary"},
		{swapsim.Dialect{StringBinary: swapsim.StringTilde}, nil, large, "source.dialect.large_binary"},
		{swapsim.Dialect{Placeholder: swapsim.PlaceholderEmpty}, map[dialect.Setting]string{dialect.LargeValues: dialect.Status}, large, `set it to "empty"`},
		{swapsim.Dialect{BadChunks: true}, map[dialect.Setting]string{dialect.HTTP: dialect.HTTP11}, large, `set it to "1.0"`},
	} {
		store := dial(t, simulator(swapsim.Form{Dialect: c.served}, source), Options{Dialect: c.configured}).Store("anna", manager)
		if _, err := store.Item(t.Context(), c.id, mapi.MemorySpool{}); !errors.Is(err, mapi.ErrDialect) || !strings.Contains(err.Error(), c.named) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	stored := "\x0d\x01\x00\x00\x10\x02\x00\x00LZFu" + noise(3000)
	for _, wrong := range []string{strings.ReplaceAll(stored, "\x00", "~0"), base64.StdEncoding.EncodeToString([]byte(stored))} {
		inline := typed("base64Binary", "PR_RTF_COMPRESSED", base64.StdEncoding.EncodeToString([]byte(wrong[:400])))
		_, inlineErr := script{"m": inline}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
		_, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": typedData(wrong)}, "PR_ATTACH_SIZE", 3100, "PR_ATTACH_DATA_BIN!", "")
		if !errors.Is(inlineErr, mapi.ErrDialect) || !errors.Is(err, mapi.ErrDialect) {
			t.Errorf("%.20q with a binary type: %v, %v", wrong, inlineErr, err)
		}
	}
	endless := `<entry><key>k</key><value xsi:type="base64">` + base64.StdEncoding.EncodeToString([]byte(noise(2048))) + "</value><status>MORE</status></entry>"
	if _, err := fileOf(t, script{"a/PR_ATTACH_DATA_BIN": endless}, "PR_ATTACH_DATA_BIN!", ""); !errors.Is(err, mapi.ErrDialect) {
		t.Errorf("the first part again and again: %v", err)
	}
}

func TestResultsInAnyWords(t *testing.T) {
	result := func(key, message string) string {
		return "<result><key>" + key + "</key><message>" + message + "</message></result>"
	}
	folder, message := row("UID", "f", "PARENTUID", topID), entries("Type", 5, "PR_SUBJECT", "x")
	for _, c := range []struct{ good, bad string }{
		{result("Gut", ""), result("Schlecht", "")},
		{result("200", "Alles klar"), result("500", "Alles klar")},
		{result("1", ""), result("0", "")},
		{result("true", ""), result("false", "")},
		{result("SWAP_NO_ERROR", "No error occurred."), result("SWAP_ERROR", "")},
		{result("", "3 entries returned"), result("", "could not read block 7")},
		{result("0", "OK"), result("0", "Zugriff verweigert")},
		{result("", ""), result("", "disk on fire")},
	} {
		store := script{"": c.good + folder, "m": c.good + message, "n": c.bad + message, "f": c.bad + "<object/>"}.store(t)
		_, treeErr := store.Outline(t.Context())
		if _, err := store.Item(t.Context(), "m", nil); errors.Join(treeErr, err) != nil {
			t.Errorf("%s: %v, %v", c.good, treeErr, err)
		}
		_, itemErr := store.Item(t.Context(), "n", nil)
		if _, err := store.List(t.Context(), "f", -1); !errors.As(itemErr, new(*Fault)) || !errors.As(err, new(*Fault)) {
			t.Errorf("%s: %v, %v", c.bad, itemErr, err)
		}
	}
}

func TestBytesAreHeldAgainstStatedSizes(t *testing.T) {
	answers := script{}
	for id, stated := range map[string]int{"whole": 2500, "odd": 6000, "cut1": 100_000, "cut2": 50_000, "cut3": 70_000} {
		answers[id] = entries("Type", 5, "ObjectId", id+"-a")
		answers[id+"-a"] = entries("PR_ATTACH_METHOD", 1, "PR_ATTACH_SIZE", stated, "PR_ATTACH_DATA_BIN!", "")
		answers[id+"-a/PR_ATTACH_DATA_BIN"] = typedData(noise(2345))
	}
	for sizes, want := range map[string][]finding.Rule{
		dialect.Checked: {{}, ShortAttachment, CutValue, CutValue, {Code: "stop"}},
		dialect.Ignored: {{}, ShortAttachment, ShortAttachment, ShortAttachment, ShortAttachment},
	} {
		store := dial(t, answers, Options{Dialect: map[dialect.Setting]string{dialect.Sizes: sizes}}).Store("anna", manager)
		var got []finding.Rule
		for _, id := range []string{"whole", "odd", "cut1", "cut2", "cut3"} {
			item, err := store.Item(t.Context(), id, mapi.MemorySpool{})
			found, _ := errors.AsType[finding.Finding](err)
			if errors.Is(err, mapi.ErrDialect) {
				found.Code = "stop"
			} else if err == nil && len(item.Findings) > 0 {
				found = item.Findings[0]
			}
			got = append(got, found.Rule)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v", sizes, got)
		}
	}
}

func TestAMailboxOfShortItemsStops(t *testing.T) {
	answers := script{}
	for i := range 10 {
		answers[fmt.Sprint("m", i)] = entries("PR_MESSAGE_SIZE", 90_000, "PR_BODY", "Dear Anna,\nthe start")
	}
	store := answers.store(t)
	for i := range 10 {
		item, err := store.Item(t.Context(), fmt.Sprint("m", i), mapi.MemorySpool{})
		if i < 9 && (err != nil || !item.Findings.Has(ShortItem)) || i == 9 && !errors.Is(err, mapi.ErrDialect) {
			t.Errorf("item %d: %+v, %v", i, item, err)
		}
	}
}

func TestAValueUnderAnotherNameIsNotLost(t *testing.T) {
	for _, id := range []string{"", ` id="o1"`} {
		entry := `<Eo7f01` + id + `><status/><%s xsi:type="SOAP-ENC:base64">AAE=</%[1]s><key>PR_SEARCH_KEY</key></Eo7f01>`
		store := script{"m": fmt.Sprintf(entry, "Eo7f02"), "n": fmt.Sprintf(entry, "content")}.store(t)
		if item, err := store.Item(t.Context(), "m", nil); err != nil || string(item.Props.Bytes(pid.SearchKey)) != "\x00\x01" {
			t.Errorf("got %+v, %v", item, err)
		}
		_, err := store.Item(t.Context(), "n", nil)
		wantRule(t, err, mapi.UnreadableAnswer)
	}
}

func TestAPartMayBeSharedWithTheResult(t *testing.T) {
	for _, answer := range []string{
		`<result><key id="z" xsi:type="xsd:string">0</key></result><data href="#z"/>`,
		`<data id="z" xsi:type="xsd:string">0</data><result><key href="#z"/></result>`,
	} {
		item, err := script{"m": entries("PR_BODY!", ""), "m/PR_BODY": answer}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
		if err != nil || item.Props.Text(pid.Body) != "0" {
			t.Errorf("%s: %+v, %v", answer, item, err)
		}
	}
}

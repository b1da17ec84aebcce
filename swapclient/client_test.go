package swapclient

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

func TestOnlyItemsAreObserved(t *testing.T) {
	observed := 0
	answers := script{"f": entries("Type", 3, "ObjectId", "m"), "m": entries("Type", 5, "ObjectId", "r"), "r": entries("Type", 6, "Title", "\xc4\xe0")}
	store := dial(t, answers, Options{CodePage: 1251, Observe: func(time.Duration) { observed++ }}).Store("anna", manager)
	if _, err := store.List(t.Context(), "f", 1); err != nil || observed != 0 {
		t.Fatalf("%d observed, %v", observed, err)
	}
	item, err := store.Item(t.Context(), "m", nil)
	if err != nil || observed != 2 || item.Recipients[0].Text(pid.DisplayName) != "Да" {
		t.Errorf("%d observed, %+v, %v", observed, item, err)
	}
}

func TestRawLeavesEntriesAsTheyCame(t *testing.T) {
	raw, err := script{"m": entries("Title", "x", "PR_BODY!", 9) + row("ObjectId", "r", "Type", 6)}.store(t).Raw(t.Context(), "m")
	if err != nil || len(raw.Entries) != 2 || len(raw.Rows) != 1 {
		t.Fatalf("got %+v, %v", raw, err)
	}
	if body := raw.Entries[1]; body.Key != "PR_BODY" || body.Status != "1" || body.Value.Kind != wire.Untyped || body.Value.Text != "9" {
		t.Errorf("got %+v", body)
	}
}

func TestAListOfNamesThatIsItselfLarge(t *testing.T) {
	item, err := script{
		"m": entries("Type", 5, "PROPNames!", ""), "m/PROPNames": "<data>VHlwZSxQUl9CT0RZ</data>", "m/PR_BODY": "<data>dGV4dA==</data>",
	}.store(t).Item(t.Context(), "m", mapi.MemorySpool{})
	if err != nil || item.Props.Text(pid.Body) != "text" {
		t.Errorf("got %+v, %v", item, err)
	}
}

func TestRowsAndInlineSizeAreBounded(t *testing.T) {
	counter := rowCounter{limit: 1}
	if _, err := counter.isNew("a"); err != nil {
		t.Fatal(err)
	}
	_, err := counter.isNew("b")
	wantRule(t, err, mapi.OverLimit)
	wantRule(t, new(entryList).Entry(0, wire.Entry{}, maxInlineSize+1), mapi.OverLimit)

	nearlyFull := &itemReader{Store: script{"m": entries("Type", 5)}.store(t), size: maxInlineSize}
	_, err = nearlyFull.object(t.Context(), "m", messageEntries)
	wantRule(t, err, mapi.OverLimit)
}

func TestAnswersAndValuesAreBounded(t *testing.T) {
	store := script{"m": entries("Type", 5)}.store(t)
	_, err := store.client.decode(t.Context(), store.call(wsdl.GetObject, "m", time.Minute, 120), new(entryList))
	wantRule(t, err, mapi.OverLimit)

	_, err = (&largeWriter{out: io.Discard, size: soap.MaxLargeValue}).Write([]byte{0})
	wantRule(t, new(Client).explain(err, http.StatusOK, manager), mapi.OverLimit)

	if _, err := readDocument(bytes.NewReader(make([]byte, maxWSDLSize+1))); !errors.As(err, new(*mapi.ConfigError)) {
		t.Errorf("a huge WSDL: %v", err)
	}
}

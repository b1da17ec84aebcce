package placement

import (
	"testing"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/zimbraclient"
)

var envelope = zimbraclient.Envelope{MessageID: "<One@example.net>", Date: "Wed, 4 Mar 2020 11:00:00 +0100", From: "a@example.net", Subject: "Grüße aus Köln"}

func TestFingerprintDisregardsHowAHeaderIsWritten(t *testing.T) {
	for _, c := range []struct {
		change func(*zimbraclient.Envelope)
		same   bool
	}{
		{func(e *zimbraclient.Envelope) { e.MessageID = "\r\n <One@example.net> (note)" }, true},
		{func(e *zimbraclient.Envelope) { e.MessageID = "One@example.net" }, true},
		{func(e *zimbraclient.Envelope) { e.MessageID = "<one@example.net>" }, false},
		{func(e *zimbraclient.Envelope) { e.Date = "04 Mar 2020\r\n 10:00:00 GMT" }, true},
		{func(e *zimbraclient.Envelope) { e.Date = "Wed, 4 Mar 2020 11:00:01 +0100" }, false},
		{func(e *zimbraclient.Envelope) { e.From = "Müller, Hans\r\n\t<A@Example.net>" }, true},
		{func(e *zimbraclient.Envelope) { e.From = "a@example.net (Hans)" }, true},
		{func(e *zimbraclient.Envelope) { e.From = `"b@example.net <b>" <a@example.net>` }, true},
		{func(e *zimbraclient.Envelope) { e.From = `"a@example.net" <b@example.net>` }, false},
		{func(e *zimbraclient.Envelope) { e.Subject = "Grüße\taus  Köln " }, true},
		{func(e *zimbraclient.Envelope) { e.Subject = "Re: Grüße aus Köln" }, false},
	} {
		other := envelope
		c.change(&other)
		if same := FingerprintOf(other) == FingerprintOf(envelope); same != c.same {
			t.Errorf("%q: same = %v", other, same)
		}
	}
}

func TestSomeMessagesStandForNone(t *testing.T) {
	withoutID := envelope
	withoutID.MessageID = "<>"
	for name, found := range map[string]account.Found{
		"stamped":           {Stored: zimbraclient.Stored{Envelope: envelope}, Stamped: true},
		"marked as deleted": {Stored: zimbraclient.Stored{Envelope: envelope, Flags: "ux"}},
		"no Message-ID":     {Stored: zimbraclient.Stored{Envelope: withoutID}},
	} {
		var messages Messages
		found.ID = 300
		messages.Add(found)
		if id := messages.Take(found.Folder, FingerprintOf(found.Envelope)); id != 0 {
			t.Errorf("%s: it was taken", name)
		}
	}
}

package swapclient

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/wire"
)

// Verdict is what a server's answers have shown of an assumption.
type Verdict string

// The verdicts. One contradiction outweighs any confirmation.
const (
	NotShown     Verdict = "not shown"
	Confirmed    Verdict = "confirmed"
	Contradicted Verdict = "contradicted"
)

// Assumption is one of those that docs/internals/swap.md explains.
type Assumption struct {
	ID       string  `json:"id"` // "A1" to "A12"
	Claim    string  `json:"claim"`
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence,omitempty"`
}

type assumption int

const (
	a1 assumption = iota
	a2
	a3
	a4
	a5
	a6
	a7
	a8
	a9
	a10
	a11
	a12
)

var claims = [...]string{
	a1:  "requests are as the WSDL describes them",
	a2:  "a folder's answer lists all its items",
	a3:  "the result tells success from failure",
	a4:  "a large value comes whole",
	a5:  "large values are announced",
	a6:  "recipients and attachments are child objects or tables",
	a7:  "values come in known forms",
	a8:  "string-named properties have hashed keys",
	a9:  "an ACL maps users to rights masks",
	a10: "entry ids hold object ids",
	a11: "a manager reads every store",
	a12: "an object id survives edits",
}

// Assumptions tells what the calls so far have shown. No single run can show A12.
func (c *Client) Assumptions() []Assumption {
	all := make([]Assumption, len(claims))
	for i, claim := range claims {
		all[i] = Assumption{ID: fmt.Sprint("A", i+1), Claim: claim, Verdict: NotShown}
		if evidence, ok := c.tally.against[i].Load().(string); ok {
			all[i].Verdict, all[i].Evidence = Contradicted, evidence
		} else if evidence, ok := c.tally.inFavour[i].Load().(string); ok {
			all[i].Verdict, all[i].Evidence = Confirmed, evidence
		}
	}
	return all
}

// tally keeps the first evidence of each side.
type tally struct{ inFavour, against [len(claims)]atomic.Value }

func (t *tally) confirm(a assumption, evidence string) {
	if t.inFavour[a].Load() == nil {
		t.inFavour[a].Store(evidence)
	}
}

func (t *tally) contradict(a assumption, evidence string) { t.against[a].CompareAndSwap(nil, evidence) }

var badRequest = words(`NS mismatch|unparseable|VersionMismatch`)

func (t *tally) noteCall(call call, err error) {
	managed := !strings.EqualFold(call.args.Store, call.login.Username) && call.args.Store != PublicStore
	if err == nil {
		t.confirm(a1, "the server accepts the requests")
		if managed {
			t.confirm(a11, "the login read another user's store")
		}
		return
	}
	if fault, ok := errors.AsType[*Fault](err); ok && badRequest.MatchString(fault.Error()) {
		t.contradict(a1, "the server could not parse a "+call.operation+" request")
	}
	if managed && call.args.Object == "" && errors.Is(err, mapi.ErrRefused) {
		t.contradict(a11, "the login was refused another user's store")
	}
}

func (t *tally) noteItem(item *mapi.Item, err error) {
	switch {
	case breaks(err, mapi.EmptyAnswer):
		t.contradict(a3, "an answer had neither an error nor entries")
	case breaks(err, mapi.MissingLargeValue), breaks(err, mapi.MissingAttachmentData):
		t.contradict(a5, "an attachment's data or an announced value was missing")
	case breaks(err, CutValue):
		t.contradict(a4, "a large value was smaller than its stated size")
	case breaks(err, mapi.MissingAttachment), breaks(err, mapi.UnreadableChild):
		t.contradict(a6, "a promised attachment or a listed child was missing")
	}
	if err != nil {
		return
	}
	if item.Findings.Has(ShortAttachment) {
		t.contradict(a4, "an attachment was smaller than its stated size")
	}
	if item.Findings.Has(MissingRecipients) {
		t.contradict(a6, "an item names recipients but lists none")
	} else if len(item.Recipients)+len(item.Attachments) > 0 {
		t.confirm(a6, "items list their recipients or attachments")
	}
	if item.Findings.Has(wire.UnreadableValue) {
		t.contradict(a7, "a value fitted no form of its type")
	}
	t.confirm(a7, "every value fitted its type")
	for id := range item.Props {
		if id.Name != "" && id.IsNamed() {
			t.confirm(a8, "string-named keys were read")
		} else if strings.HasPrefix(id.Name, "MAPI_") && wire.ParseKey(id.Name).ID == id {
			t.contradict(a8, "a named key has an unknown form")
		}
	}
}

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
	requestsFitWSDL assumption = iota
	listingsAreWhole
	resultsTellSuccess
	largeValuesAreWhole
	largeValuesAreAnnounced
	childrenAreListed
	formsAreKnown
	namedKeysAreHashed
	aclsAreMasks
	entryIDsHoldIDs
	managerReadsAll
	idsSurviveEdits
)

var claims = [...]string{
	requestsFitWSDL:         "requests are as the WSDL describes them",
	listingsAreWhole:        "a folder's answer lists all its items",
	resultsTellSuccess:      "the result tells success from failure",
	largeValuesAreWhole:     "a large value comes whole",
	largeValuesAreAnnounced: "large values are announced",
	childrenAreListed:       "recipients and attachments are child objects or tables",
	formsAreKnown:           "values come in known forms",
	namedKeysAreHashed:      "string-named properties have hashed keys",
	aclsAreMasks:            "an ACL maps users to rights masks",
	entryIDsHoldIDs:         "entry ids hold object ids",
	managerReadsAll:         "a manager reads every store",
	idsSurviveEdits:         "an object id survives edits",
}

// Assumptions tells what the calls so far have shown. No single run can show that an id survives edits.
func (c *Client) Assumptions() []Assumption {
	all := make([]Assumption, len(claims))
	for i, claim := range claims {
		all[i] = Assumption{ID: fmt.Sprint("A", i+1), Claim: claim, Verdict: NotShown}
		if evidence, ok := c.assumptions.against[i].Load().(string); ok {
			all[i].Verdict, all[i].Evidence = Contradicted, evidence
		} else if evidence, ok := c.assumptions.inFavour[i].Load().(string); ok {
			all[i].Verdict, all[i].Evidence = Confirmed, evidence
		}
	}
	return all
}

// assumptionLog keeps the first evidence of each side.
type assumptionLog struct{ inFavour, against [len(claims)]atomic.Value }

func (l *assumptionLog) confirm(a assumption, evidence string) {
	if l.inFavour[a].Load() == nil {
		l.inFavour[a].Store(evidence)
	}
}

func (l *assumptionLog) contradict(a assumption, evidence string) {
	l.against[a].CompareAndSwap(nil, evidence)
}

var badRequest = words(`NS mismatch|unparseable|VersionMismatch`)

func (l *assumptionLog) noteCall(call call, err error) {
	managed := !strings.EqualFold(call.args.Store, call.login.Username) && call.args.Store != PublicStore
	if err == nil {
		l.confirm(requestsFitWSDL, "the server accepts the requests")
		if managed {
			l.confirm(managerReadsAll, "the login read another user's store")
		}
		return
	}
	if fault, ok := errors.AsType[*Fault](err); ok && badRequest.MatchString(fault.Error()) {
		l.contradict(requestsFitWSDL, "the server could not parse a "+call.operation+" request")
	}
	if managed && call.args.Object == "" && errors.Is(err, mapi.ErrRefused) {
		l.contradict(managerReadsAll, "the login was refused another user's store")
	}
}

func (l *assumptionLog) noteItem(item *mapi.Item, err error) {
	switch {
	case isFinding(err, mapi.EmptyAnswer):
		l.contradict(resultsTellSuccess, "an answer had neither an error nor entries")
	case isFinding(err, mapi.MissingLargeValue), isFinding(err, mapi.MissingAttachmentData):
		l.contradict(largeValuesAreAnnounced, "an attachment's data or an announced value was missing")
	case isFinding(err, CutValue):
		l.contradict(largeValuesAreWhole, "a large value was smaller than its stated size")
	case isFinding(err, mapi.MissingAttachment), isFinding(err, mapi.UnreadableChild):
		l.contradict(childrenAreListed, "a promised attachment or a listed child was missing")
	}
	if err != nil {
		return
	}
	if item.Findings.Has(ShortAttachment) {
		l.contradict(largeValuesAreWhole, "an attachment was smaller than its stated size")
	}
	if item.Findings.Has(mapi.MissingRecipients) {
		l.contradict(childrenAreListed, "an item names recipients but lists none")
	} else if len(item.Recipients)+len(item.Attachments) > 0 {
		l.confirm(childrenAreListed, "items list their recipients or attachments")
	}
	if item.Findings.Has(wire.UnreadableValue) {
		l.contradict(formsAreKnown, "a value fitted no form of its type")
	}
	l.confirm(formsAreKnown, "every value fitted its type")
	for id := range item.Props {
		if id.Name != "" && id.IsNamed() {
			l.confirm(namedKeysAreHashed, "string-named keys were read")
		} else if strings.HasPrefix(id.Name, "MAPI_") && wire.ParseKey(id.Name).ID == id {
			l.contradict(namedKeysAreHashed, "a named key has an unknown form")
		}
	}
}

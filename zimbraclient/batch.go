package zimbraclient

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
)

// Request is one thing to do in a mailbox.
type Request interface {
	// encode writes the request, and says how to read its response.
	encode(*requestWriter) decoder
}

// decoder takes the result from a response, which is complete or of no use.
type decoder func(*memberResponse) (result Result, complete bool)

// Result is what became of one request.
type Result struct {
	Err      error // a *Fault or ErrNotRun
	ID       ID    // of what was made or read
	Rev      int64 // where Zimbra tells it: not for SetCalendarItem
	Metadata map[string]string
	Calendar *StoredCalendarItem
	Contact  *StoredContact
	Stored   []byte // a message's
}

// Answer is what became of a batch.
type Answer struct {
	Results []Result // one a member, in order
	Token   int64    // the mailbox's change number afterwards
}

// Guard makes a change fault with CodeModifyConflict if its item was changed
// after Token. SetCalendarItem ignores it, so put a SetMetadata on the item first.
type Guard struct {
	Token int64
	// ContentOnly overlooks changes to flags, tags, folder and reminders.
	ContentOnly bool
}

// Batch is a list of requests that Zimbra runs in order, each in a transaction
// of its own. It is for one goroutine at a time.
type Batch struct {
	account *Account
	guard   *Guard
	stops   bool // at its first fault
	xml     *xmlWriter
	members []member
}

type member struct {
	name   string // without "Request" or "Response"
	decode decoder
	start  int // in the batch's XML
}

// A batch of mail gets its whole buffer at once, since growing one costs as much
// as filling it. Its size is a number of steps.
const bufferStep, maxSpareBuffer = 1 << 20, 7 << 20

// spareWriters outlasts a collection, which a sync.Pool's content does not.
var spareWriters = make(chan *xmlWriter, 4)

// Expect tells an empty batch about how many bytes its members will have.
func (b *Batch) Expect(size int64) {
	needed := (int((size+size/16)/bufferStep) + 1) * bufferStep
	if b.xml != nil || size < bufferStep/8 || needed > maxSpareBuffer {
		return
	}
	select {
	case b.xml = <-spareWriters:
	default:
	}
	if b.xml == nil || b.xml.buf.Cap() < needed {
		b.xml = &xmlWriter{buf: *bytes.NewBuffer(make([]byte, 0, needed))}
	}
}

// NewBatch makes a batch whose members all run, whichever of them fail.
func (a *Account) NewBatch() *Batch { return &Batch{account: a} }

// NewStoppingBatch makes a batch that stops at its first fault.
func (a *Account) NewStoppingBatch() *Batch { return &Batch{account: a, stops: true} }

// NewGuardedBatch makes a stopping batch whose members all run under the guard.
func (a *Account) NewGuardedBatch(guard Guard) *Batch {
	return &Batch{account: a, guard: &guard, stops: true}
}

// Do sends one request. Its fault is the error.
func (a *Account) Do(ctx context.Context, request Request) (Result, error) {
	batch := a.NewBatch()
	defer batch.Truncate(0)
	if err := batch.Add(ctx, request); err != nil {
		return Result{}, err
	}
	answer, err := batch.Send(ctx)
	if err != nil {
		return Result{}, err
	}
	return answer.Results[0], answer.Results[0].Err
}

// Add encodes a request, and uploads what cannot go inline. The batch keeps no
// hold on the request's content. After an error it is as it was.
func (b *Batch) Add(ctx context.Context, request Request) error {
	if b.xml == nil {
		b.xml = new(xmlWriter)
	}
	start := b.xml.buf.Len()
	w := &requestWriter{xmlWriter: b.xml, ctx: ctx, account: b.account, index: b.Len(), start: start}
	decode := request.encode(w)
	w.finish()
	if w.err != nil {
		b.xml.rewind(start)
		return w.err
	}
	b.members = append(b.members, member{w.name, decode, start})
	return nil
}

func (b *Batch) Len() int { return len(b.members) }

// Truncate drops the members from n on. Truncate(0) also hands the batch's
// memory on to the next one, so call it when done with a batch.
func (b *Batch) Truncate(n int) {
	if n < b.Len() {
		b.xml.rewind(b.members[n].start)
		b.members = b.members[:n]
	}
	if n == 0 && b.xml != nil {
		if size := b.xml.buf.Cap(); size >= bufferStep && size <= maxSpareBuffer {
			select {
			case spareWriters <- b.xml:
			default:
			}
		}
		b.xml = nil
	}
}

// Send has Zimbra run the batch. It leaves the batch as it is.
func (b *Batch) Send(ctx context.Context) (answer Answer, err error) {
	if b.Len() == 0 {
		return Answer{}, nil
	}
	start := `<BatchRequest xmlns="urn:zimbra" onerror="continue">`
	if b.stops {
		start = `<BatchRequest xmlns="urn:zimbra" onerror="stop">`
	}
	session := b.account.session
	err = session.do(ctx, func(token *authToken) error {
		response, change, err := b.account.client.soapCall[batchResponse](ctx, soapContext{token: token, guard: b.guard, noForwarding: b.noForwarding()},
			[]byte(start), b.xml.buf.Bytes(), []byte("</BatchRequest>"))
		if err != nil {
			return err
		}
		results, err := b.results(response.Members)
		if err != nil {
			return outcomeUnknown(err)
		}
		if err := b.account.checkRanAtHome(ctx, results, change); err != nil {
			return err
		}
		// Zimbra checks the token anew for each member.
		ran, stale := markStaleAsNotRun(results)
		if stale != nil {
			session.drop(token)
			if !ran {
				return stale
			}
		}
		answer = Answer{results, change}
		return nil
	})
	return answer, err
}

// markStaleAsNotRun marks the members that were turned away for their token as not
// run. It reports whether any other did run, and gives that fault.
func markStaleAsNotRun(results []Result) (ran bool, stale error) {
	for i := range results {
		if err := results[i].Err; isStaleToken(err) {
			stale = err
			results[i].Err = ErrNotRun
		} else if !errors.Is(err, ErrNotRun) {
			ran = true
		}
	}
	return ran, stale
}

// results pairs each member with its response. One that is missing or makes no
// sense leaves the whole batch's outcome unknown.
func (b *Batch) results(responses []*memberResponse) ([]Result, error) {
	byID := make(map[string]*memberResponse, len(responses))
	for i := range responses {
		byID[responses[i].RequestID] = responses[i]
	}
	if len(byID) != len(responses) || len(byID) > b.Len() {
		return nil, fmt.Errorf("%d requests got %d responses with %d ids", b.Len(), len(responses), len(byID))
	}
	results := make([]Result, b.Len())
	stopped := false
	for i, member := range b.members {
		response := byID[strconv.Itoa(i)]
		var complete bool
		switch {
		case response == nil:
			results[i].Err = ErrNotRun
			complete = stopped
		case response.XMLName.Local == "Fault":
			results[i].Err = response.fault()
			complete = response.Code != ""
			stopped = b.stops
		case response.XMLName.Local == member.name+"Response":
			results[i], complete = member.decode(response)
		}
		if !complete {
			return nil, fmt.Errorf("request %d of %d (%s) has no result", i+1, b.Len(), member.name)
		}
	}
	return results, nil
}

type batchResponse struct {
	XMLName struct{}          `xml:"BatchResponse"`
	Members []*memberResponse `xml:",any"`
}

// memberResponse has the parts of all the responses that a batch can hold.
type memberResponse struct {
	XMLName   xml.Name
	RequestID string `xml:"requestId,attr"`
	wireFault
	CalendarItemID *ID               `xml:"calItemId,attr"`
	Message        wireMessage       `xml:"m"`
	Contact        wireContact       `xml:"cn"`
	Appointment    *wireCalendarItem `xml:"appt"`
	Task           *wireCalendarItem `xml:"task"`
	Folder         wireItem          `xml:"folder"`
	Link           wireItem          `xml:"link"`
	Tag            wireItem          `xml:"tag"`
	Metadata       wirePairs         `xml:"meta>a"`
}

func emptyResult(*memberResponse) (Result, bool) { return Result{}, true }

func (i *wireItem) result() (Result, bool) { return Result{ID: i.ID, Rev: i.Rev}, i.ID > 0 }

package zimbraclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"
)

func TestASpoiledAnswerIsNeverSuccessAndNeverResent(t *testing.T) {
	good := batchBody(addedElement(0) + addedElement(1))
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    error
	}{
		"lost answer": {func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			hangUp(w, r)
		}, ErrOutcomeUnknown},
		"502":            {respond(502, "<html>Bad Gateway</html>"), ErrOutcomeUnknown},
		"504 with a 200": {respond(504, good), ErrOutcomeUnknown},
		"500 page":       {respond(500, "<html>"), ErrOutcomeUnknown},
		"200 page":       {respond(200, "<html><body>Log in</body></html>"), ErrOutcomeUnknown},
		"empty":          {respond(200, ""), ErrOutcomeUnknown},
		"empty body":     {respond(200, soapBody("")), ErrOutcomeUnknown},
		"cut":            {respond(200, good[:len(good)-5]), ErrOutcomeUnknown},
		"no batch":       {respond(200, soapBody(addedElement(0))), ErrOutcomeUnknown},
		"member missing": {respond(200, batchBody(addedElement(0))), ErrOutcomeUnknown},
		"after a fault":  {respond(200, batchBody(faultElement(0, "service.FORBIDDEN"))), ErrOutcomeUnknown},
		"member twice":   {respond(200, batchBody(addedElement(0)+addedElement(0)+addedElement(1))), ErrOutcomeUnknown},
		"no id":          {respond(200, batchBody(addedElement(0)+`<AddMsgResponse requestId="1"><m/></AddMsgResponse>`)), ErrOutcomeUnknown},
		"other response": {respond(200, batchBody(addedElement(0)+`<GetMsgResponse requestId="1"><m id="5"/></GetMsgResponse>`)), ErrOutcomeUnknown},
		"no fault code":  {respond(500, soapBody(faultElement(0, ""))), ErrOutcomeUnknown},
		"404":            {respond(404, ""), ErrUnreachable},
		"302":            {http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, ErrUnreachable},
		"307":            {http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, ErrUnreachable},
	} {
		// The first call leaves a used connection, on which net/http likes to retry.
		f := newFake(t, respond(200, good), c.handler)
		batch := f.NewBatch()
		if _, err := send(t, batch, smallMail, smallMail); err != nil {
			t.Fatal(err)
		}
		_, err := send(t, batch)
		if !errors.Is(err, c.want) || errors.Is(err, ErrUnreachable) == errors.Is(err, ErrOutcomeUnknown) || f.requests.Load() != 2 {
			t.Errorf("%s: %v, after %d requests", name, err, f.requests.Load())
		}
	}
}

func TestARequestThatCannotHaveArrivedIsUnreachable(t *testing.T) {
	f := newFake(t, hangUp)
	large := slices.Repeat([]Request{mail(filler(78*26000, 78*26000))}, 16)
	if _, err := send(t, f.NewBatch(), large...); !errors.Is(err, ErrUnreachable) {
		t.Errorf("cut while writing: %v", err)
	}
	f.server.Close()
	if _, err := f.Do(t.Context(), smallMail); !errors.Is(err, ErrUnreachable) {
		t.Errorf("no server: %v", err)
	}
}

func TestStalls(t *testing.T) {
	for name, sent := range map[string]string{"before the answer": "", "within the answer": "<soap:Envelope"} {
		f := newFake(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if sent != "" {
				_, _ = io.WriteString(w, sent)
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		f.client.stall = 200 * time.Millisecond
		if _, err := f.Do(t.Context(), smallMail); !errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	f := newFake(t, respond(429, ""), respond(503, "<html>"), respond(200, batchBody(addedElement(0))))
	var events []string
	f.client.options.OnWait = func(reason string) func() {
		events = append(events, reason)
		return func() { events = append(events, "done") }
	}
	result, err := f.Do(t.Context(), smallMail)
	if err != nil || result.ID != 300 || !slices.Equal(events, []string{"Zimbra is throttling requests (HTTP 429)", "done"}) {
		t.Errorf("got %v, %v, %q", result, err, events)
	}
}

func TestAWaitEndsWithTheContext(t *testing.T) {
	f := newFake(t, respond(503, ""))
	ctx, cancel := context.WithCancel(t.Context())
	f.client.options.OnWait = func(string) func() { cancel(); return func() {} }
	if _, err := f.Do(ctx, smallMail); !errors.Is(err, context.Canceled) || !errors.Is(err, ErrUnreachable) {
		t.Error(err)
	}
}

func TestAStaleTokenResendsOnlyWhatDidNotRunAtAll(t *testing.T) {
	good := respond(200, batchBody(addedElement(1)+addedElement(0)))
	for name, c := range map[string]struct {
		first    http.HandlerFunc
		requests int32
		second   error
	}{
		"whole":       {respond(500, soapBody(faultElement(0, CodeAuthExpired))), 2, nil},
		"each member": {respond(200, batchBody(faultElement(0, CodeAuthRequired)+faultElement(1, CodeAuthRequired))), 2, nil},
		"midway":      {respond(200, batchBody(addedElement(0)+faultElement(1, CodeAuthExpired))), 1, ErrNotRun},
	} {
		f := newFake(t, c.first, good)
		answer, err := send(t, f.NewBatch(), smallMail, smallMail)
		if err != nil || answer.Results[0].ID != 300 || !errors.Is(answer.Results[1].Err, c.second) || f.requests.Load() != c.requests {
			t.Errorf("%s: %v, %v, after %d requests", name, answer, err, f.requests.Load())
		}
		if held, _ := f.session.validToken(t.Context()); held.value != "token2" {
			t.Errorf("%s: goes on with %s", name, held.value)
		}
	}
}

func TestACalendarItemThatWasNotStoredIsAFault(t *testing.T) {
	f := newFake(t, respond(200, batchBody(`<SetAppointmentResponse requestId="0" calItemId="0"/>`)))
	if _, err := f.Do(t.Context(), SetCalendarItem{CalendarFolder, CalendarItem{Default: Invite{MIME: smallMail.MIME}}}); !IsFault(err, CodeInvalidRequest) {
		t.Error(err)
	}
}

func TestAListingThatDoesNotAdvanceEnds(t *testing.T) {
	f := newFake(t, respond(200, soapBody(`<SearchResponse more="1"><m id="300"/></SearchResponse>`)))
	var errs []error
	for _, err := range f.Messages(t.Context(), Query{}) {
		errs = append(errs, err)
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], ErrOutcomeUnknown) {
		t.Error(errs)
	}
}

func TestEndpoints(t *testing.T) {
	for url, want := range map[string]string{
		"https://z.example.org":                       "https://z.example.org/service/soap",
		"https://z.example.org/service/soap":          "https://z.example.org/service/soap",
		"https://z.example.org/mail/":                 "https://z.example.org/mail/service/soap",
		"https://z.example.org:7071/zimbraAdmin/?x=1": "https://z.example.org:7071/service/admin/soap",
	} {
		if c, err := New(Options{URL: url}); err != nil || c.configured.base+c.configured.soapPath != want {
			t.Errorf("%s: %v", url, err)
		}
	}
	if _, err := New(Options{URL: "z.example.org:7071"}); err == nil {
		t.Error("a URL without a scheme is accepted")
	}
}

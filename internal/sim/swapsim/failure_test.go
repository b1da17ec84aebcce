package swapsim

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

func failingServer(form Form, failure Failure) *Server {
	store := NewMailbox("anna", English)
	message := mail("one").Set(0x10090102, bag.Stream{Size: 1 << 20})
	message.Attachments = []*bag.Bag{bag.New()}
	store.Put(Inbox, "one", message)
	store.Put(Inbox, "two", mail("two"))
	s := serve(form, store)
	s.Intercept(func(Call) Failure { return failure })
	return s
}

func TestFailureWithRows(t *testing.T) {
	for _, c := range []struct {
		kind         FailureKind
		object, want string
	}{{RepeatRows, Inbox, "one two one two"}, {ShortListing, Inbox, "one"}, {MissingAttachment, "one", ""}} {
		for _, form := range Forms() {
			if got := strings.Join(rowIDs(t, failingServer(form, Failure{Do: c.kind}), c.object), " "); got != c.want {
				t.Errorf("kind %d, %s: rows %q", c.kind, form.Name, got)
			}
		}
	}
}

func TestFailureInPlaceOfAnAnswer(t *testing.T) {
	for kind, want := range map[FailureKind]struct {
		status int
		text   string
	}{
		Unavailable: {503, "<html>"}, HTMLPage: {200, "<html>"}, Fault: {500, "CORBA"},
		FaultWithOK: {200, "SOAP-ENV:Fault"}, Gone: {500, "no such object: one"},
	} {
		s := failingServer(Form{}, Failure{Do: kind})
		if got := record(s, request("", envelope(s, GetObject, "one", ""))); got.Code != want.status || !strings.Contains(got.Body.String(), want.text) {
			t.Errorf("kind %d: status %d, %s", kind, got.Code, got.Body)
		}
		s.Intercept(nil)
		if len(rowIDs(t, s, "one")) != 1 {
			t.Errorf("kind %d outlived its interceptor", kind)
		}
	}
}

// download reads up to limit bytes of an answer over a real connection, then gives up and reads the rest.
func download(s *Server, body string, limit int64) (int64, error) {
	web := httptest.NewServer(s)
	defer web.Close()
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	response, err := web.Client().Do(request(web.URL, body).WithContext(ctx))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	n, err := io.CopyN(io.Discard, response.Body, limit)
	if err == nil {
		giveUp()
		_, err = io.Copy(io.Discard, response.Body)
	}
	return n, err
}

func TestFailureWithTheConnection(t *testing.T) {
	const after = 300_000
	for style := range largeStyles {
		s := failingServer(Form{Large: style}, Failure{Do: CutBody, After: after})
		body := envelope(s, GetLargeProperty, "one", "PR_RTF_COMPRESSED")
		if n, err := download(s, body, 2*after); n != after || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("style %d, cut: %d bytes, %v", style, n, err)
		}
		s = failingServer(Form{Large: style}, Failure{Do: StallBody, After: after})
		if n, err := download(s, body, after); n != after || !errors.Is(err, context.Canceled) {
			t.Errorf("style %d, stall: %d bytes, %v", style, n, err)
		}
	}
	s := failingServer(Form{}, Failure{Do: EndlessRows})
	if n, err := download(s, envelope(s, GetObject, Inbox, ""), 1<<20); n != 1<<20 || !errors.Is(err, context.Canceled) {
		t.Errorf("endless rows: %d bytes, %v", n, err)
	}
	s = failingServer(Form{}, Failure{Do: CutConnection})
	if n, err := download(s, envelope(s, GetObject, Inbox, ""), 1); n != 0 || err == nil {
		t.Errorf("cut connection: %d bytes, %v", n, err)
	}
}

func TestSimulatedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := NewMailbox("anna", English)
		store.Generate(Inbox, Generator{Count: 800, Item: func(int) *bag.Bag { return mail("") }})
		s := New(Options{Stores: []*Store{store}, Username: "manager", Password: "secret", Latency: time.Second, Capacity: 2, ListingTime: ZSIListingTime})
		ask(s, GetObject, Inbox, "")
		if got := s.Stats().MeanLatency.Round(time.Millisecond); got != 1310*time.Millisecond {
			t.Errorf("a tenth of 8,000 rows took %v", got)
		}
		s.ResetStats()
		var calls sync.WaitGroup
		for range 6 {
			calls.Go(func() {
				if got := record(s, request("", envelope(s, GetObject, Sent, ""))).Code; got != http.StatusOK {
					t.Errorf("status %d", got)
				}
			})
		}
		calls.Wait()
		if stats := s.Stats(); stats.Peak != 6 || stats.MeanLatency <= 2*time.Second {
			t.Errorf("six calls through two slots: %+v", stats)
		}
	})
}

func TestFaultStyles(t *testing.T) {
	for want, form := range map[string]Form{
		"500 <detail><ZSI:FaultDetail><ZSI:string>server:NotFound":               {},
		"200 <SOAP-ENV:Header><ZSI:detail>":                                      {Faults: FaultInHeader, FaultsOK: true},
		"200 <result><message>no such object: m9</message><key>1</key></result>": {Faults: FaultAsResult},
	} {
		s := serve(form, NewStore("anna"))
		status, text, _ := strings.Cut(want, " ")
		if got := record(s, request("", envelope(s, GetObject, "m9", ""))); strconv.Itoa(got.Code) != status || !strings.Contains(got.Body.String(), text) {
			t.Errorf("want %s, got %d %s", want, got.Code, got.Body)
		}
	}
}

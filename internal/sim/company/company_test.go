package company

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/shareddata"
)

func items(stores ...*swapsim.Store) (all []*bag.Bag) {
	for _, store := range stores {
		for _, folder := range store.Folders() {
			for _, id := range store.ItemIDs(folder.ID) {
				all = append(all, store.Item(id))
			}
		}
	}
	return all
}

func TestDemo(t *testing.T) {
	stores, list := Demo(1)
	again, _ := Demo(1)
	all := items(stores...)
	if len(list) != len(stores) || len(all) < 2000 || !reflect.DeepEqual(all, items(again...)) {
		t.Fatalf("%d items in %d stores with %d rows, or not the same twice", len(all), len(stores), len(list))
	}
	classes, searchKeys := map[string]bool{}, map[string]bool{}
	for _, item := range all {
		classes[item.Text(tagClass)], searchKeys[item.Text(tagSearchKey)] = true, true
	}
	for class := range strings.FieldsSeq(`IPM.Note IPM.Post REPORT.IPM.Note.NDR IPM.Schedule.Meeting.Request IPM.Contact
		IPM.DistList IPM.Appointment IPM.Task IPM.StickyNote IPM.Activity IPM.Example.TravelClaim`) {
		if !classes[class] {
			t.Errorf("no %s", class)
		}
	}
	if twins := len(all) - len(searchKeys); twins != 1 {
		t.Errorf("%d twins", twins)
	}
}

func TestGeneratedStoresHaveTheirSize(t *testing.T) {
	for want, store := range map[int]*swapsim.Store{
		0: Mixed(1, 0), 7: Mixed(1, 7), 45: Mixed(1, 45), 3: UsualStore(Anna, 1, 3), 30: ContactStore(Anna, 1, 30),
		4: SeriesStore(Anna, 1, 4), 5: RTFStore(Anna, 1, 5), 120: FolderStore(Anna, 1, 60, 2), 2: AttachmentStore(Anna, 1, 2, 1<<30),
	} {
		distinct := map[string]bool{}
		for _, item := range items(store) {
			distinct[item.Text(tagSearchKey)] = true
		}
		if len(distinct) != want {
			t.Errorf("%d distinct items, want %d", len(distinct), want)
		}
	}
}

func TestUsualMail(t *testing.T) {
	mails := UsualMails(Anna, 1, 20_000)
	var sizes []int64
	var total int64
	for i := range mails.Count {
		sizes = append(sizes, mails.Row(i).Int(tagSize))
		total += sizes[i]
	}
	slices.Sort(sizes)
	if median, mean := sizes[len(sizes)/2], total/int64(len(sizes)); median < 7500 || median > 8900 || mean < 52<<10 || mean > 66<<10 {
		t.Errorf("median %d, mean %d", median, mean)
	}
	for i := range 100 {
		item := mails.Item(i)
		for _, p := range mails.Row(i).Props {
			if got := item.Find(p.Key).Value; !reflect.DeepEqual(got, p.Value) {
				t.Fatalf("mail %d has %v where its row has %v", i, got, p)
			}
		}
	}
	answer := httptest.NewRecorder()
	getObject(usualServer(1), answer, "g0-0")
	const keysARow = 3
	if keys := strings.Count(answer.Body.String(), "<entry>") - keysARow*len(mails.Item(0).Recipients); keys < 80 || keys > 92 {
		t.Errorf("%d keys", keys)
	}
}

func TestCompressRTF(t *testing.T) {
	for _, document := range []string{"", "{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n", formattedRTF(NewBuilder(1, Anna).lines(400))} {
		packed := CompressRTF(document)
		if got := expand(packed[16:]); got != document || int(le.Uint32(packed)) != len(packed)-4 || int(le.Uint32(packed[4:])) != len(document) {
			t.Errorf("%.60q came back as %.60q", document, got)
		}
	}
}

func TestTheRTFDictionaryIsOutlooks(t *testing.T) {
	stores, err := swapsim.FromBags(shareddata.Dir(t, "outlook"))
	if err != nil {
		t.Fatal(err)
	}
	whole := 0
	for _, item := range items(stores...) {
		if packed, _ := item.Get(tagRTF).([]byte); len(packed) > 16 && string(packed[8:12]) == "LZFu" {
			if text := expand(packed[16:]); strings.HasPrefix(text, `{\rtf1\`) && len(text) == int(le.Uint32(packed[4:])) {
				whole++
			}
		}
	}
	if whole < 20 {
		t.Errorf("only %d of Outlook's bodies expand", whole)
	}
}

func expand(body []byte) string {
	var ring [rtfWindow]byte
	var out []byte
	at := copy(ring[:], rtfDictionary)
	emit := func(c byte) { out, ring[at], at = append(out, c), c, (at+1)%rtfWindow }
	for control := 1; len(body) > 1; control >>= 1 {
		if control == 1 {
			control, body = int(body[0])|0x100, body[1:]
		}
		if control&1 == 0 {
			emit(body[0])
			body = body[1:]
			continue
		}
		from := int(body[0])<<4 | int(body[1]>>4)
		if from == at {
			break
		}
		for i := range int(body[1]&15) + 2 {
			emit(ring[(from+i)%rtfWindow])
		}
		body = body[2:]
	}
	return string(out)
}

func TestOccurrences(t *testing.T) {
	tuesday := time.Date(2006, 1, 31, 9, 0, 0, 0, time.UTC)
	for want, p := range map[string]Pattern{
		"2006-01-31 2006-02-03 2006-02-06": {Frequency: Daily, Interval: 3},
		"2006-01-31 2006-02-13 2006-02-14": {Frequency: Weekly, Interval: 2, Weekdays: []time.Weekday{time.Monday}},
		"2006-01-31 2006-02-28 2006-03-28": {Frequency: MonthlyByWeekday},
		"2006-01-31 2007-01-31 2008-01-31": {Frequency: Yearly},
	} {
		p.Start = tuesday
		var days []string
		for _, start := range p.Occurrences(3) {
			days = append(days, start.Format(time.DateOnly))
		}
		if got := strings.Join(days, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPatternsBeginAsOutlooks(t *testing.T) {
	for name, frequency := range map[string]Frequency{"7-days-everyday": Daily, "a-monthly-1": Monthly, "a-yearly-1": Yearly} {
		item, err := bag.Load(filepath.Join(shareddata.Dir(t, "outlook"), "appointment", "hiraokahypertools-"+name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		const japan = 9 * time.Hour
		p := Pattern{Frequency: frequency, Start: item.Find(bag.Key{Set: bag.Appointment, ID: lidStart}).Value.(time.Time).Add(japan)}
		want := item.Find(bag.Key{Set: bag.Appointment, ID: 0x8216}).Value.([]byte)[:22]
		if got := p.recurrence(nil); !bytes.HasPrefix(got, want) {
			t.Errorf("%s:\n got %x\nwant %x", name, got, want)
		}
	}
}

func usualServer(n int) *swapsim.Server {
	return swapsim.New(swapsim.Options{Stores: []*swapsim.Store{UsualStore(Anna, 1, n)}, Username: "manager", Password: "secret"})
}

func call(s *swapsim.Server, w http.ResponseWriter, operation, object, more string) {
	body := `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"` +
		` xmlns:x="http://www.w3.org/2001/XMLSchema" xmlns:g="urn:Groupware"><e:Body><g:` + operation + `><storageId>anna</storageId><objectId>` +
		object + `</objectId>` + more + `<options><key/><value i:type="x:string"/><status/></options></g:` + operation + `></e:Body></e:Envelope>`
	request, _ := http.NewRequest(http.MethodPost, swapsim.EndpointPath, strings.NewReader(body))
	request.SetBasicAuth("manager", "secret")
	s.ServeHTTP(w, request)
}

func getObject(s *swapsim.Server, w http.ResponseWriter, id string) {
	call(s, w, swapsim.GetObject, id, "")
}

// BenchmarkServeUsualMail serves one mail with its children and large values, without the HTTP transport.
func BenchmarkServeUsualMail(b *testing.B) {
	const n = 5000
	s, mails := usualServer(n), UsualMails(Anna, 1, n)
	var calls [n][][3]string
	for i := range n {
		id, item := fmt.Sprint("g0-", i), mails.Item(i)
		calls[i] = [][3]string{{swapsim.GetObject, id}}
		for child := range len(item.Recipients) + len(item.Attachments) {
			calls[i] = append(calls[i], [3]string{swapsim.GetObject, fmt.Sprint(id, "~", child+1)})
		}
		if len(item.Attachments) > 0 {
			calls[i] = append(calls[i], [3]string{swapsim.GetLargeProperty, calls[i][len(calls[i])-1][1], "<key>PR_ATTACH_DATA_BIN</key>"})
		} else if item.Int(tagSize) > 2040 {
			calls[i] = append(calls[i], [3]string{swapsim.GetLargeProperty, id, "<key>PR_BODY</key>"})
		}
	}
	for i := 0; b.Loop(); i++ {
		for _, c := range calls[i%n] {
			discard := &httptest.ResponseRecorder{}
			call(s, discard, c[0], c[1], c[2])
			if discard.Code != http.StatusOK {
				b.Fatalf("%v: status %d", c, discard.Code)
			}
		}
	}
}

func BenchmarkListUsualMail(b *testing.B) {
	s := usualServer(10_000)
	for b.Loop() {
		getObject(s, &httptest.ResponseRecorder{}, swapsim.Inbox)
	}
}

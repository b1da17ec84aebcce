package zimbrasim

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestRecordedCalendarFaults(t *testing.T) {
	recording{
		dir: "zimbra/ldap", first: 144, last: 157,
		notCompared: map[int][]string{everyPair: {"appt@s", "SetAppointmentResponse@requestId", "xprop"}},
	}.replay(t)
}

// storeSeries sends a recorded update as the first write, with the occurrence moved a day less.
func (r *replay) storeSeries(pair, uid, renamed string) CalendarItem {
	request := r.localise(r.read(pair + ".request.xml"))
	owner := r.tokens[r.token].account.Address
	start, end := bytes.Index(request, []byte("<SetAppointmentRequest")), bytes.Index(request, []byte("</SetAppointmentRequest>"))
	body := strings.NewReplacer("20270212T", "20270211T", uid, renamed, "series1944@example.com", owner).Replace(string(request[start:end]))
	envelope, _, _ := strings.Cut(string(r.localise(r.read("221-getappt-stored-replies.request.xml"))), "<GetAppointmentRequest")
	status, _ := r.send(http.MethodPost, "/service/soap", http.Header{}, []byte(envelope+body+"</SetAppointmentRequest></soap:Body></soap:Envelope>"))
	expect(r.t, "status", status, http.StatusOK)
	items := r.Mailbox(owner).Snapshot().CalendarItems
	return items[len(items)-1]
}

func TestRecordedUpdatesOfSeries(t *testing.T) {
	const owner, guest = "series1944@example.com", "guest@example.net"
	recording{
		dir: "zimbra/ldap", first: 219, last: 230,
		prepare: func(r *replay, pair int) {
			switch pair {
			case 219:
				for i, uid := range []string{"wrong-plain", "wrong-empty-replies", "wrong-echo-replies", "wrong-metadata-next"} {
					r.skipTo(1, 811+111*i)
					item := r.storeSeries("219-update-series-plain", "wrong-plain", uid)
					r.Mailbox(owner).ReceiveReply(item.ID, guest, "AC", time.Time{})
					r.skipTo(1, item.ID+36)
					r.Mailbox(owner).ReceiveReply(item.ID, guest, "DE", date(2027, 2, 17).Add(9*time.Hour))
				}
			case 224:
				// The search also lists series whose set-up is not recorded.
				for _, item := range r.Mailbox(owner).Snapshot().CalendarItems {
					second := item.Instances(date(2027, 2, 1), date(2027, 3, 1))[1]
					expect(r.t, item.UID+" shows its moved occurrence", second.Exception, strings.HasSuffix(item.UID, "-replies"))
				}
			case 227:
				r.storeSeries("219-update-series-plain", "wrong-plain", "wrong")
				r.storeSeries("220-update-series-empty-replies", "wrong-empty-replies", "right")
			case 228:
				r.skipTo(1, 262+cachedItems+1)
			case 229:
				item := r.storeSeries("229-update-series-guard-sees-reply", "guard", "guard")
				r.Mailbox("seriesc1944@example.com").ReceiveReply(item.ID, guest, "AC", time.Time{})
			}
		},
		leftOut: map[int]string{
			225: "a cure that does not work", 226: "AddAppointmentInvite is not simulated",
		},
		notCompared: map[int][]string{everyPair: {"change", "appt@s", "appt@rev", "appt@ms"}, 224: {"SearchResponse"}},
	}.replay(t)
}

package acceptance_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
)

// hitsBySubject gives all messages, appointments and tasks. The latter are read by
// id, since a search without dates misses an appointment whose reminder was dismissed.
func (c *webClient) hitsBySubject() map[string]node {
	hits := map[string]node{}
	for _, hit := range c.search(`types="message"`, "is:anywhere") {
		hits[hit.first("su").Text] = hit
	}
	for _, hit := range c.search(`types="appointment,task" resultMode="IDS"`, "is:anywhere") {
		stored := c.ask(`<GetAppointmentRequest xmlns="urn:zimbraMail" id="%s"/>`, hit.get("id")).Children[0]
		hits[stored.first("inv").first("comp").get("name")] = stored
	}
	return hits
}

// checkPlaces compares each item's folder, flags and tags.
func (c *webClient) checkPlaces(want map[string]string) {
	c.t.Helper()
	found := c.readAccount()
	got := map[string]string{}
	for subject, hit := range c.hitsBySubject() {
		it := found.itemOf(hit)
		flags := slices.DeleteFunc([]string{"f", "r", "w"}, func(flag string) bool { return !strings.Contains(hit.get("f"), flag) })
		got[subject] = fmt.Sprint(it.folder, " ", flags, slices.Sorted(slices.Values(it.tags)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("folders, flags and tags (-want +got):\n%s", diff)
	}
}

func TestLaterPassMergesMarksAndKeepsTheUsersFlag(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(_ *testing.T, s *site) {
		build := company.NewBuilder(1, company.Anna)
		store := swapsim.NewMailbox(owner, swapsim.English)
		mail := store.Add(swapsim.Inbox, company.Categorize(scene.Titled(build.Mail(), "mail"), "Old").Set(tagLastVerb, 104))
		flagged := store.Add(swapsim.Inbox, scene.Titled(build.Mail(), "flagged"))
		entries := map[string]string{
			"event": store.Add(swapsim.Calendar, scene.Titled(build.Appointment(), "event")),
			"task":  store.Add(swapsim.Tasks, scene.Titled(build.Task(), "task")),
		}
		s.migrateOne(company.Zone, store)
		user := s.user(owner)
		for _, subject := range []string{"mail", "event", "task"} {
			user.act("flag", user.hitsBySubject()[subject].get("id"))
		}
		store.Edit(mail, func(item *bag.Bag) { company.Categorize(item, "New").Set(tagLastVerb, 102) })
		store.Edit(flagged, func(item *bag.Bag) { item.Set(tagFlagStatus, 2) })
		for subject, id := range entries {
			store.Edit(id, func(item *bag.Bag) { company.Categorize(scene.Titled(item, subject+" again"), "New") })
		}
		s.run("migrate")
		user.checkPlaces(map[string]string{
			"mail": "/Inbox [f r] [New]", "flagged": "/Inbox [f] []", "event again": "/Calendar [f] [New]", "task again": "/Tasks [f] [New]",
		})
	})
}

// beforeFirstMove puts a proxy before Zimbra. Once that is armed, it calls act
// and answers the next batch of moves with a 503.
func (s *site) beforeFirstMove(act func()) (armed *atomic.Bool) {
	zimbra, err := url.Parse(s.adminURL)
	assert.NoError(s.t, err)
	armed = new(atomic.Bool)
	proxy := httputil.NewSingleHostReverseProxy(zimbra)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`op="move"`)) && armed.Swap(false) {
			act()
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	s.adminURL = server.URL
	return armed
}

func TestLaterPassFollowsDeletionsButNotOverTheUser(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, s *site) {
		const common, sent = "00062008-0000-0000-C000-000000000046", "5"
		build := company.NewBuilder(1, company.Anna)
		store := swapsim.NewMailbox(owner, swapsim.English)
		start := time.Now().Add(48 * time.Hour).Truncate(time.Hour).UTC()
		event := scene.Titled(build.AppointmentAt(start, start.Add(time.Hour)), "event").SetNamed(common, 0x8503, 0x000B, true).SetNamed(common, 0x8501, 0x0003, 15)
		items := map[string]*bag.Bag{"event": event, "mail": scene.Titled(build.Mail(), "mail"), "mine": scene.Titled(build.Mail(), "mine")}
		putAll := func() {
			for id, item := range items {
				store.Put(map[bool]string{true: swapsim.Calendar, false: swapsim.Inbox}[item == event], id, item)
			}
		}
		putAll()
		var user *webClient
		armed := s.beforeFirstMove(func() { user.act("move", user.hitsBySubject()["mine"].get("id"), "l", sent) })
		alarm := assert.One(t, s.migrateOne(company.Zone, store).entries).nextAlarm
		user = s.user(owner)

		for id := range items {
			store.Delete(id)
		}
		s.exits(3, "migrate")
		user.checkPlaces(map[string]string{"event": "/Calendar [] []", "mail": "/Inbox [] []", "mine": "/Inbox [] []"})

		armed.Store(true)
		s.run("migrate", "--accept-deletions")
		user.checkPlaces(map[string]string{"event": "/Calendar/Deleted at source [] []", "mail": "/Deleted at source [] []", "mine": "/Sent [] []"})
		if silenced := assert.One(t, user.readAccount().entries).nextAlarm; alarm.IsZero() || !silenced.IsZero() {
			t.Errorf("the reminder was at %v and is at %v", alarm, silenced)
		}

		putAll()
		s.run("migrate")
		user.checkPlaces(map[string]string{"event": "/Calendar [] []", "mail": "/Inbox [] []", "mine": "/Sent [] []"})
		if back := assert.One(t, user.readAccount().entries).nextAlarm; !back.Equal(alarm) {
			t.Errorf("the reminder is at %v, want %v", back, alarm)
		}
	})
}

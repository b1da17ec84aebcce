package deliver_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

var firstWednesday = time.Date(2077, time.February, 3, 9, 0, 0, 0, time.UTC)

// weeklyWithFile has its second occurrence a day later.
func weeklyWithFile(b *company.Builder, subject string) *bag.Bag {
	series := b.Series(company.Pattern{
		Frequency: company.Weekly, Start: firstWednesday, Length: time.Hour, Count: 3, Changed: []company.Change{{Occurrence: 1, Shift: 24 * time.Hour}},
	})
	return company.Attach(scene.Titled(series, subject), company.File("agenda.txt", "agenda"))
}

func daysShown(item zimbrasim.CalendarItem) (days []int) {
	for _, in := range item.Instances(firstWednesday.AddDate(0, 0, -1), firstWednesday.AddDate(0, 1, 0)) {
		days = append(days, in.Start.Day())
	}
	return days
}

// deliverAsFormat1 leaves what commit e64f995 did: it sent the messages alone, and recorded these digests.
func deliverAsFormat1(s *scene.Scene, digests map[string]string) {
	added := regexp.MustCompile(`(?s)<inv>.*?</inv>|<replies></replies>`)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		body = added.ReplaceAll(body, nil)
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		s.Zimbra.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	s.Config = func(c *config.Config) { c.Target.URL = proxy.URL }
	s.Migrate()
	s.Config = nil

	file, err := checkpoint.Open(s.State(), "test")
	assert.NoError(s.T, err)
	records := file.Mailbox("anna")
	for id, digest := range digests {
		key := finding.NewKey("anna", id)
		record, err := records.Items.Get(key)
		assert.NoError(s.T, err)
		record.Digest = digest
		assert.NoError(s.T, records.Commit(records.Items.Put(key, record)))
	}
	assert.NoError(s.T, file.Close())
	for range 40 { // until the cache has turned over
		_, err := s.Anna.Receive("Subject: new\n\ntext")
		assert.NoError(s.T, err)
	}
}

func TestTheNextPassRepairsWhatZimbraAltered(t *testing.T) {
	s := scene.New(t)
	at := func(subject string) *bag.Bag {
		return scene.Titled(s.Make.AppointmentAt(firstWednesday, firstWednesday.Add(time.Hour)), subject)
	}
	for id, item := range map[string]*bag.Bag{
		"series": weeklyWithFile(company.NewBuilder(1, company.Anna), "series"), "edited": weeklyWithFile(company.NewBuilder(2, company.Anna), "edited"),
		"sound": scene.Titled(company.NewBuilder(3, company.Anna).Meeting(company.Bernd), "sound"), "quote": at(`17" Monitor`),
	} {
		s.Store.Put(swapsim.Calendar, id, item)
	}
	deliverAsFormat1(s, map[string]string{"series": "2ajm2kur4xodwfa3", "edited": "chzjdqdms2le6tf5", "sound": "tnboo5cuyzj7shp7", "quote": "emumpm3sqpv2av6d"})
	assert.Equal(t, "days before", daysShown(assert.One(t, s.CalendarItems("series"))), []int{3, 10, 17})
	assert.One(t, s.CalendarItems(`17" Monitor"`))
	assert.NoError(t, s.Anna.EditAppointment(assert.One(t, s.CalendarItems("edited")).ID, "mine"))
	assert.Equal(t, "differences before", differences(s), 3)

	result := s.Migrate()
	scene.ExpectCounts(t, result, report.Counts{Updated: 2, AlreadyMigrated: 2})
	assert.Equal(t, "not repaired", testrig.Findings(result, "not-repaired"), 1)
	assert.Equal(t, "days", daysShown(assert.One(t, s.CalendarItems("series"))), []int{3, 11, 17})
	assert.One(t, s.CalendarItems(`17" Monitor`))
	assert.One(t, s.CalendarItems("mine"))
	assert.Equal(t, "differences, of which the edit is one", differences(s), 1)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{AlreadyMigrated: 4})
}

func TestAnUpdateKeepsTheRepliesThatZimbraHas(t *testing.T) {
	s := scene.New(t)
	series := weeklyWithFile(s.Make, "old")
	meeting := s.Make.Meeting(company.Bernd, company.Clara)
	series.Recipients = meeting.Recipients
	id := s.Store.Add(swapsim.Calendar, series)
	s.Migrate()
	stored := assert.One(t, s.CalendarItems("old")).ID
	s.Anna.ReceiveReply(stored, company.Bernd.Address, "TE", time.Time{})
	s.Anna.ReceiveReply(stored, company.Clara.Address, "DE", firstWednesday.AddDate(0, 0, 14).Add(-time.Hour))
	assert.Equal(t, "differences", differences(s), 0)

	s.Store.Put(swapsim.Calendar, id, scene.Titled(series.Clone(), "new"))
	s.OnRequest("SetAppointmentRequest", func() zimbrasim.Failure {
		s.Anna.ReceiveReply(stored, "late@example.org", "AC", time.Time{})
		return zimbrasim.Failure{}
	})
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1})
	updated := assert.One(t, s.CalendarItems("new"))
	var replies []string
	for _, reply := range updated.Replies {
		replies = append(replies, reply.Address+" "+reply.PartStat+" "+reply.Occurrence)
	}
	slices.Sort(replies)
	assert.Equal(t, "replies", replies, []string{"bernd@example.org TE ", "clara@example.org AC ", "clara@example.org DE 20770217T080000Z", "late@example.org AC "})
	assert.Equal(t, "days", daysShown(updated), []int{3, 11, 17})
}

func TestAnotherOrganizerIsAConflictWithARemedy(t *testing.T) {
	s := scene.New(t)
	meeting := scene.Titled(s.Make.Attend(company.NewBuilder(1, company.Bernd).Meeting(company.Anna)), "meeting")
	id := s.Store.Add(swapsim.Calendar, meeting)
	s.Migrate()
	changed := meeting.Clone()
	changed.Recipients = company.NewBuilder(1, company.Clara).Meeting(company.Anna).Recipients
	s.Store.Put(swapsim.Calendar, id, changed)
	assert.Equal(t, "findings", testrig.Findings(s.Migrate(), "organizer-changed"), 1)

	assert.NoError(t, s.Anna.Delete(assert.One(t, s.CalendarItems("meeting")).ID))
	s.Run(migrate.Options{Options: deliver.Options{ResendRemoved: true}})
	assert.Equal(t, "organizer", assert.One(t, s.CalendarItems("meeting")).Organizer.Address, company.Clara.Address)
}

func TestSeriesThatAnUpdateLeftHalfDoneIsNoConflict(t *testing.T) {
	scale.FullOnly(t)
	s := scene.New(t)
	s.Store.Add(swapsim.Calendar, s.Make.WeeklySince2006())
	s.Migrate()
	s.EditAll(swapsim.Calendar)
	var injected atomic.Bool
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if first := call.Index("SetAppointmentRequest", 1); first >= 0 && !injected.Swap(true) {
			return zimbrasim.FailMember(first, true)
		}
		return zimbrasim.Failure{}
	})
	assert.Equal(t, "conflicts", s.Migrate().Conflicts, 0)
	assert.Equal(t, "Zimbra", withoutTagList(s.Contents("anna")), withoutTagList(scene.CleanContents(t, s.Store)))
}

func TestAppointmentsFromBefore1970AreNeverLost(t *testing.T) {
	s := scene.New(t)
	start := time.Date(1965, 3, 1, 9, 0, 0, 0, time.UTC)
	s.Store.Add(swapsim.Calendar, s.Make.AppointmentAt(start, start.Add(time.Hour)))
	s.Store.Add(swapsim.Calendar, s.Make.Series(company.Pattern{
		Frequency: company.Weekly, Start: start, Length: time.Hour, Count: 5, Changed: []company.Change{{Occurrence: 1, Shift: time.Hour}},
	}))
	s.Store.Add(swapsim.Calendar, s.Make.Series(company.Pattern{Frequency: company.Yearly, Start: start, Length: time.Hour}))
	assert.Equal(t, "findings", testrig.Findings(s.Migrate(), "changed-before-1970"), 1)
	before := len(s.Anna.Snapshot().CalendarItems)
	s.EditAll(swapsim.Calendar)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Updated: 1, Conflicts: 2})
	assert.Equal(t, "items", []any{before >= 3, len(s.Anna.Snapshot().CalendarItems)}, []any{true, before})
}

package deliver_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/deliver"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

var firstWednesday = time.Date(2077, time.February, 3, 9, 0, 0, 0, time.UTC)

// weeklyWithFile has its second occurrence a day later.
func weeklyWithFile(b *company.Builder, subject string) *bag.Bag {
	series := b.Series(company.Pattern{
		Frequency: company.Weekly, Start: firstWednesday, Length: time.Hour, Count: 3, Changed: []company.Change{{Occurrence: 1, Shift: 24 * time.Hour}},
	})
	return company.Attach(titled(series, subject), company.File("agenda.txt", "agenda"))
}

func daysShown(item zimbrasim.CalendarItem) (days []int) {
	for _, in := range item.Instances(firstWednesday.AddDate(0, 0, -1), firstWednesday.AddDate(0, 1, 0)) {
		days = append(days, in.Start.Day())
	}
	return days
}

// deliverAsFormat1 leaves what commit e64f995 did: it sent the messages alone, and recorded these digests.
func (s *scene) deliverAsFormat1(digests map[string]string) {
	added := regexp.MustCompile(`(?s)<inv>.*?</inv>|<replies></replies>`)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		body = added.ReplaceAll(body, nil)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		s.Zimbra.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	s.Config = func(c *config.Config) { c.Target.URL = proxy.URL }
	s.Migrate()
	s.Config = nil

	file, err := checkpoint.Open(s.State(), "test")
	must(s.t, err)
	records := file.Mailbox("anna")
	for id, digest := range digests {
		key := finding.NewKey("anna", id)
		record, err := records.Items.Get(key)
		must(s.t, err)
		record.Digest = digest
		must(s.t, records.Commit(records.Items.Put(key, record)))
	}
	must(s.t, file.Close())
	for range 40 { // until the cache has turned over
		_, err := s.anna.Receive("Subject: new\n\ntext")
		must(s.t, err)
	}
}

func TestTheNextPassRepairsWhatZimbraAltered(t *testing.T) {
	s := newScene(t)
	at := func(subject string) *bag.Bag {
		return titled(s.make.AppointmentAt(firstWednesday, firstWednesday.Add(time.Hour)), subject)
	}
	for id, item := range map[string]*bag.Bag{
		"series": weeklyWithFile(company.NewBuilder(1, company.Anna), "series"), "edited": weeklyWithFile(company.NewBuilder(2, company.Anna), "edited"),
		"sound": titled(company.NewBuilder(3, company.Anna).Meeting(company.Bernd), "sound"), "quote": at(`17" Monitor`),
	} {
		s.store.Put(swapsim.Calendar, id, item)
	}
	s.deliverAsFormat1(map[string]string{"series": "2ajm2kur4xodwfa3", "edited": "chzjdqdms2le6tf5", "sound": "tnboo5cuyzj7shp7", "quote": "emumpm3sqpv2av6d"})
	equal(t, "days before", daysShown(only(t, s.calendarItems("series"))), []int{3, 10, 17})
	only(t, s.calendarItems(`17" Monitor"`))
	must(t, s.anna.EditAppointment(only(t, s.calendarItems("edited")).ID, "mine"))
	equal(t, "differences before", s.differences(), 3)

	result := s.Migrate()
	counts(t, result, report.Counts{Updated: 2, AlreadyMigrated: 2})
	equal(t, "not repaired", testrig.Findings(result, "not-repaired"), 1)
	equal(t, "days", daysShown(only(t, s.calendarItems("series"))), []int{3, 11, 17})
	only(t, s.calendarItems(`17" Monitor`))
	only(t, s.calendarItems("mine"))
	equal(t, "differences, of which the edit is one", s.differences(), 1)
	counts(t, s.Migrate(), report.Counts{AlreadyMigrated: 4})
}

func (s *scene) differences() int {
	result, err := verify.Run(s.t.Context(), s.Setup(), verify.Options{Deep: true})
	must(s.t, err)
	return result.Different
}

func TestAnUpdateKeepsTheRepliesThatZimbraHas(t *testing.T) {
	s := newScene(t)
	series := weeklyWithFile(s.make, "old")
	meeting := s.make.Meeting(company.Bernd, company.Clara)
	series.Recipients = meeting.Recipients
	id := s.store.Add(swapsim.Calendar, series)
	s.Migrate()
	stored := only(t, s.calendarItems("old")).ID
	s.anna.ReceiveReply(stored, company.Bernd.Address, "TE", time.Time{})
	s.anna.ReceiveReply(stored, company.Clara.Address, "DE", firstWednesday.AddDate(0, 0, 14).Add(-time.Hour))
	equal(t, "differences", s.differences(), 0)

	s.store.Put(swapsim.Calendar, id, titled(series.Clone(), "new"))
	s.onWrite("SetAppointmentRequest", func() zimbrasim.Mischief {
		s.anna.ReceiveReply(stored, "late@example.org", "AC", time.Time{})
		return zimbrasim.Mischief{}
	})
	counts(t, s.Migrate(), report.Counts{Updated: 1})
	updated := only(t, s.calendarItems("new"))
	var replies []string
	for _, reply := range updated.Replies {
		replies = append(replies, reply.Address+" "+reply.PartStat+" "+reply.Occurrence)
	}
	slices.Sort(replies)
	equal(t, "replies", replies, []string{"bernd@example.org TE ", "clara@example.org AC ", "clara@example.org DE 20770217T080000Z", "late@example.org AC "})
	equal(t, "days", daysShown(updated), []int{3, 11, 17})
}

func TestGranteesSeeNoTagsOfPrivateItems(t *testing.T) {
	s := newSceneWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	s.store.Add(swapsim.Calendar, company.Private(company.Categorize(titled(s.make.Appointment(), "private"), "Doctor")))
	s.store.Add(swapsim.Calendar, company.Categorize(titled(s.make.Appointment(), "public"), "Sales"))
	s.Migrate()
	equal(t, "tags while nobody else sees them", only(t, s.calendarItems("private")).Tags, []string{"Doctor"})

	s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	equal(t, "findings", testrig.Findings(s.Migrate(), "private-categories"), 1)
	private := only(t, s.calendarItems("private"))
	equal(t, "private tags", len(private.Tags), 0)
	equal(t, "the notes have them", bytes.HasSuffix([]byte(private.Description), []byte("Categories: Doctor")), true)
	equal(t, "public tags", only(t, s.calendarItems("public")).Tags, []string{"Sales"})
}

func TestAnotherOrganizerIsAConflictWithARemedy(t *testing.T) {
	s := newScene(t)
	meeting := titled(s.make.Attend(company.NewBuilder(1, company.Bernd).Meeting(company.Anna)), "meeting")
	id := s.store.Add(swapsim.Calendar, meeting)
	s.Migrate()
	changed := meeting.Clone()
	changed.Recipients = company.NewBuilder(1, company.Clara).Meeting(company.Anna).Recipients
	s.store.Put(swapsim.Calendar, id, changed)
	equal(t, "findings", testrig.Findings(s.Migrate(), "organizer-changed"), 1)

	must(t, s.anna.Delete(only(t, s.calendarItems("meeting")).ID))
	s.Run(migrate.Options{Options: deliver.Options{ResendRemoved: true}})
	equal(t, "organizer", only(t, s.calendarItems("meeting")).Organizer.Address, company.Clara.Address)
}

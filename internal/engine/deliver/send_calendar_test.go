package deliver_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

func TestGranteesSeeNoTagsOfPrivateItems(t *testing.T) {
	s := scene.NewWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
	s.Store.Add(swapsim.Calendar, company.Private(company.Categorize(scene.Titled(s.Make.Appointment(), "private"), "Doctor")))
	s.Store.Add(swapsim.Calendar, company.Categorize(scene.Titled(s.Make.Appointment(), "public"), "Sales"))
	s.Migrate()
	assert.Equal(t, "tags while nobody else sees them", assert.One(t, s.CalendarItems("private")).Tags, []string{"Doctor"})

	s.Store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer})
	assert.Equal(t, "findings", testrig.Findings(s.Migrate(), "private-categories"), 1)
	private := assert.One(t, s.CalendarItems("private"))
	assert.Equal(t, "private tags", len(private.Tags), 0)
	assert.Equal(t, "the notes have them", bytes.HasSuffix([]byte(private.Description), []byte("Categories: Doctor")), true)
	assert.Equal(t, "public tags", assert.One(t, s.CalendarItems("public")).Tags, []string{"Sales"})
}

func TestMeetingsNeverOverwriteOneAnother(t *testing.T) {
	s := scene.New(t)
	meeting := s.Make.Meeting(company.Bernd)
	s.Store.Add(s.Store.AddFolder(swapsim.Top, "Another", "IPF.Appointment"), meeting)
	s.Store.Add(swapsim.Deleted, meeting)
	s.Store.Add(swapsim.Calendar, meeting)
	scene.ExpectCounts(t, s.Migrate(), report.Counts{Migrated: 3})

	attendee := swapsim.NewMailbox("bernd", swapsim.English)
	attendee.Add(swapsim.Calendar, company.NewBuilder(1, company.Bernd).Attend(meeting))
	other := testrig.Of(t, attendee)
	other.Migrate()
	shared := assert.One(t, other.Mailbox("bernd").Snapshot().CalendarItems).UID
	items := s.Anna.Snapshot().CalendarItems
	assert.Equal(t, "items", len(items), 3)
	for _, item := range items {
		assert.Equal(t, "shared UID in "+item.Folder, item.UID == shared, item.Folder == "/Calendar")
	}
}

func TestMeetingThatZimbraHasIsNeverOverwritten(t *testing.T) {
	for name, want := range scale.Table(1, map[string]int{"meeting": 1, "something else": 2}) {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			meeting := s.Make.Meeting(company.Bernd)
			s.Store.Add(swapsim.Calendar, scene.Titled(meeting, "meeting"))
			first := testrig.Of(t, s.Store)
			first.Migrate()
			uid := assert.One(t, first.Mailbox("anna").Snapshot().CalendarItems).UID
			invite(s, uid, name)
			before := assert.One(t, s.Anna.Snapshot().CalendarItems)

			s.Migrate()
			s.Migrate()
			after := s.Anna.Snapshot().CalendarItems
			assert.Equal(t, "items, and the user's", []any{len(after), after[0].Name, after[0].Rev}, []any{want, name, before.Rev})
		})
	}
}

// invite stores an appointment that did not come from the source.
func invite(s *scene.Scene, uid, name string) {
	mime := stream.Content{Size: 300, Write: func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "Subject: %s\r\n\r\n", name)
		return err
	}}
	event := zimbraclient.Component{Summary: name, Start: zimbraclient.DateTime{Text: "20270301T090000Z"}}
	_, err := s.Connect("anna").RunOne(s.T.Context(), zimbraclient.SetCalendarItem{Folder: zimbraclient.CalendarFolder,
		CalendarItem: zimbraclient.CalendarItem{UID: uid, Default: zimbraclient.Invite{PartStat: "AC", MIME: mime, Component: event}}})
	assert.NoError(s.T, err)
}

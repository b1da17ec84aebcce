package scene

import (
	"strings"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
)

// The tags of properties that tests change.
const (
	SubjectTag   = 0x0037001F
	JobTitleTag  = 0x3A17001F
	HeadersTag   = 0x007D001F
	SubmittedTag = 0x00390040
	DeliveredTag = 0x0E060040
)

// ContactWith builds a contact with an attachment for each of these contents.
func ContactWith(name string, files ...string) *bag.Bag {
	const displayName = 0x3001001F
	contact := bag.New().Set(0x001A001F, "IPM.Contact").Set(displayName, name)
	for _, data := range files {
		company.Attach(contact, company.File("orders.mdb", data))
	}
	return contact
}

// AddInternetMail gives the source's id, and the message as another program would copy it.
func (s *Scene) AddInternetMail() (id, original string) {
	item := s.Make.InternetMail()
	return s.Store.Add(swapsim.Inbox, item), strings.TrimSpace(item.Text(HeadersTag)) + "\r\n\r\ntext\r\n"
}

// Titled gives an item this subject.
func Titled(item *bag.Bag, subject string) *bag.Bag {
	return item.Delete(0x0037001E, 0x0E1D001F, 0x003D001F).Set(SubjectTag, subject)
}

func (s *Scene) AddMail(folder, subject string) string {
	return s.Store.Add(folder, Titled(s.Make.Mail(), subject))
}

// AddOfEachKind adds one mail, draft, contact, appointment, old series, task and note.
func (s *Scene) AddOfEachKind() int {
	s.AddMail(swapsim.Inbox, "mail")
	s.Store.Add(swapsim.Drafts, Titled(s.Make.Draft(), "draft"))
	s.Store.Add(swapsim.Contacts, s.Make.ContactWithPhoto())
	s.Store.Add(swapsim.Calendar, Titled(s.Make.Meeting(company.Bernd), "meeting"))
	s.Store.Add(swapsim.Calendar, Titled(s.Make.WeeklySince2006(), "series"))
	s.Store.Add(swapsim.Tasks, Titled(s.Make.Task(), "task"))
	s.Store.Add(swapsim.Notes, s.Make.Note())
	return 7
}

// EditAll changes the subject, the categories and the contact fields of every item in the folders.
func (s *Scene) EditAll(folders ...string) {
	for _, folder := range folders {
		for _, id := range s.Store.ItemIDs(folder) {
			s.Store.Edit(id, func(item *bag.Bag) {
				company.Categorize(Titled(item, "changed"), "Fresh").Set(JobTitleTag, "changed").Delete(0x3A16001F)
			})
		}
	}
}

// RingsTomorrow builds an appointment whose reminder is due tomorrow.
func (s *Scene) RingsTomorrow() *bag.Bag {
	const common = "00062008-0000-0000-C000-000000000046"
	start := time.Now().Add(24 * time.Hour).Truncate(time.Hour).UTC()
	return s.Make.AppointmentAt(start, start.Add(time.Hour)).SetNamed(common, 0x8503, 0x000B, true).SetNamed(common, 0x8501, 0x0003, 15)
}

// FailSourceCalls makes the source fail on every call that matches.
func (s *Scene) FailSourceCalls(matches func(swapsim.Call) bool, fault swapsim.Failure) {
	s.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if matches(call) {
			return fault
		}
		return swapsim.Failure{}
	})
}

// Omit keeps an item, a folder or a user out of its list, and fails the calls for it.
func (s *Scene) Omit(name string, fault swapsim.Failure) {
	s.Source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Object == name {
			return fault
		}
		return swapsim.Failure{Omit: name}
	})
}

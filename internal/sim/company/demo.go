package company

import (
	"strings"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
)

// Mailbox is one row of a mailbox list.
type Mailbox struct {
	Source, Target, Into, Name string
	Aliases                    []string
}

// Outlook's roles as rights, [MS-OXCPERM] 2.2.7.
const (
	Reviewer = 0x401
	Author   = 0x41B // may edit and delete only their own items
	Editor   = 0x47B
)

const mailFolder = "IPF.Note"

// Demo gives a sample company that has every kind of item, and its mailbox list.
func Demo(seed uint64) ([]*swapsim.Store, []Mailbox) {
	var (
		stores  []*swapsim.Store
		list    []Mailbox
		offices []office
	)
	for i, person := range staff {
		language := []swapsim.Language{swapsim.German, swapsim.German, swapsim.English, swapsim.German, swapsim.English}[i]
		o := office{NewBuilder(seed, person), swapsim.NewMailbox(person.User, language)}
		o.everyday([]int{8, 5, 3, 2, 1}[i])
		offices, stores = append(offices, o), append(stores, o.store)
		list = append(list, Mailbox{Source: person.User, Target: person.Address, Name: person.Name, Aliases: []string{person.X500()}})
	}
	meet(offices[0], offices[1], offices[2])
	offices[0].share()
	offices[0].awkwardFolders()
	offices[1].oddities()
	list = append(list, Mailbox{Source: swapsim.PublicStore, Target: "public@example.org", Name: "Public folders"})
	return append(stores, publicFolders(seed)), list
}

// office fills one store.
type office struct {
	*Builder
	store *swapsim.Store
}

func (o office) fill(folder string, count int, item func() *bag.Bag) {
	for range count {
		o.store.Add(folder, item())
	}
}

// AnyMail is a small received mail: mostly plain, sometimes of each other sort.
func (b *Builder) AnyMail() *bag.Bag {
	sorts := []func() *bag.Bag{
		b.HTMLMail, b.HTMLInRTFMail, b.RTFMail, b.FlaggedMail, b.Forward, b.InternetMail, b.InternetMail,
		func() *bag.Bag { return b.EightBitMail(oneOf(b, []int{1250, 1251, 1252, 932})) },
		func() *bag.Bag { return b.MailWithAttachment(500 + b.random.Int64N(30_000)) },
	}
	if b.chance(60) {
		return b.Mail()
	}
	return oneOf(b, sorts)()
}

func (o office) everyday(scale int) {
	o.fill(swapsim.Inbox, 50*scale, o.AnyMail)
	o.fill(o.store.AddFolder(swapsim.Inbox, "Projekte", mailFolder), 15*scale, o.AnyMail)
	o.fill(swapsim.Sent, 20*scale, o.SentMail)
	o.fill(swapsim.Drafts, 2, o.Draft)
	o.fill(swapsim.Deleted, 3*scale, o.Mail)
	o.fill(swapsim.Junk, 2*scale, o.InternetMail)
	o.fill(swapsim.Inbox, 1, o.Associated)
	o.fill(swapsim.Calendar, 8*scale, o.Appointment)
	o.fill(swapsim.Calendar, scale, o.AllDay)
	o.fill(swapsim.Calendar, scale, o.AnySeries)
	o.fill(swapsim.Tasks, 3*scale, o.Task)
	o.fill(swapsim.Notes, scale, o.Note)
	o.fill(swapsim.Journal, scale, o.JournalEntry)
	o.fill(swapsim.Contacts, 8*scale, o.Contact)
	var members []Member
	for range 2 {
		contact := o.ContactWithPhoto()
		members = append(members, ContactMember(o.store.Add(swapsim.Contacts, contact), contact))
	}
	o.store.Add(swapsim.Contacts, o.DistList(members...))
}

// meet gives everyone their copy of one meeting.
func meet(organizer office, attendees ...office) {
	var people []Person
	for _, attendee := range attendees {
		people = append(people, attendee.Owner)
	}
	meeting := organizer.Meeting(people...).Set(tagSubject, "Budget 2008")
	organizer.store.Add(swapsim.Calendar, meeting)
	for _, attendee := range attendees {
		attendee.store.Add(swapsim.Calendar, attendee.Attend(meeting))
		attendee.store.Add(swapsim.Inbox, attendee.MeetingRequest(meeting))
	}
}

func (o office) share() {
	o.store.SetACL(swapsim.Calendar, map[string]uint32{Bernd.User: Reviewer, Clara.User: Editor})
	o.store.Add(swapsim.Calendar, o.WeeklySince2006())
	o.store.Add(swapsim.Calendar, Private(o.Appointment()))
	for frequency := range frequencyCodes {
		o.store.Add(swapsim.Calendar, o.seriesOf(Frequency(frequency)))
	}
	customers := o.store.AddFolder(swapsim.Contacts, "Kunden", "IPF.Contact")
	o.store.SetACL(customers, map[string]uint32{Bernd.User: Editor, Doerte.User: Author})
	o.fill(customers, 20, o.Contact)
	o.store.Add(customers, Private(o.Contact()))
}

// awkwardFolders have names that Zimbra or a file system would not take as they are.
func (o office) awkwardFolders() {
	archive := o.store.AddFolder(swapsim.Top, "Archiv", "")
	for _, name := range []string{
		"Angebote 2005/2006", `Projekt: "Nord"`, "Müller", "Muller", "Ablage ", "..", "日本の取引先",
		strings.Repeat("Sehr langer Ordnername ", 6) + "Ende",
	} {
		o.fill(o.store.AddFolder(archive, name, mailFolder), 2, o.Mail)
	}
	o.fill(o.store.AddFolder(swapsim.Top, "Briefcase", mailFolder), 2, o.Mail)
	o.fill(o.store.AddFolder(swapsim.Deleted, "Alte Projekte", mailFolder), 2, o.Mail)
	o.store.AddFolder(archive, "Leer", mailFolder)
}

// oddities are the items from which a report has something to teach.
func (o office) oddities() {
	twin := o.Mail()
	for _, item := range []*bag.Bag{
		twin, twin.Clone(), o.DeliveryReport(), o.Unknown(), o.DamagedRTFMail(), o.MailWithAttachment(1 << 20),
		o.X500Mail(Anna), o.X500Mail(Person{User: "ehemalig", Name: "Emil Ehemalig"}),
		o.EightBitMail(1250), o.EightBitMail(1251), o.EightBitMail(1252), o.EightBitMail(932),
	} {
		o.store.Add(swapsim.Inbox, item)
	}
	o.store.Add(swapsim.Deleted, o.Contact())
	o.store.Add(swapsim.Deleted, o.Appointment())
}

func publicFolders(seed uint64) *swapsim.Store {
	o := office{NewBuilder(seed, User("public")), swapsim.NewStore(swapsim.PublicStore)}
	folder := func(name, class string) string {
		acl := map[string]uint32{"Default": Reviewer, Anna.User: Editor}
		return o.store.PutFolder(swapsim.Folder{Parent: swapsim.Top, Name: name, Class: class, ACL: acl})
	}
	o.fill(folder("Schwarzes Brett", mailFolder), 25, o.Post)
	o.fill(folder("Suppliers", "IPF.Contact"), 30, o.Contact)
	o.fill(folder("Betriebsferien", "IPF.Appointment"), 8, o.AllDay)
	return o.store
}

// Archive gives what Anna has moved from the server into an archive.pst.
func Archive(seed uint64) *swapsim.Store {
	o := office{NewBuilder(seed+1, Anna), swapsim.NewStore("Archivordner")}
	o.fill(o.store.AddFolder(swapsim.Top, "Posteingang", mailFolder), 60, o.AnyMail)
	o.fill(o.store.AddFolder(swapsim.Top, "Gesendete Objekte", mailFolder), 20, o.SentMail)
	o.fill(o.store.AddFolder(swapsim.Top, "Kalender", "IPF.Appointment"), 10, o.Appointment)
	return o.store
}

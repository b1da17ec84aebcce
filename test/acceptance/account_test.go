package acceptance_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/testutil/mapitest"
)

// account is what a user finds in Zimbra.
type account struct {
	folders  map[string]node // by id, with the mountpoints
	messages []message
	contacts []contact
	entries  []*entry
}

type item struct {
	folder, stamp string
	tags          []string
}

type message struct {
	item
	flags string
	date  time.Time
	raw   []byte
}

type contact struct {
	item
	mapitest.Contact
	members []string
}

// entry is an appointment or a task.
type entry struct {
	item
	ics       []byte
	invites   []invite // the series or the single event first
	nextAlarm time.Time
	instances []instance
	// found says that a search without dates has it.
	found bool
}

type invite struct {
	node  // the component
	files []mapitest.MailFile
}

// instance is an occurrence in the calendar. A whole day starts at midnight in UTC.
type instance struct {
	start, end time.Time
	name       string
	changed    bool
}

// The years for which the calendar is read.
const firstYear, lastYear = 1985, 2039

func (c *webClient) readAccount() *account {
	c.turnOverCache()
	a := &account{folders: map[string]node{}}
	for open := c.ask(`<GetFolderRequest xmlns="urn:zimbraMail"/>`).Children; len(open) > 0; open = open[1:] {
		a.folders[open[0].get("id")] = open[0]
		open = slices.Concat(open, open[0].all("folder"), open[0].all("link"))
	}
	for _, hit := range c.search(`types="message"`, "is:anywhere") {
		m := message{a.itemOf(hit), hit.get("f"), time.UnixMilli(number("d", hit)), c.download("id=" + hit.get("id"))}
		if mark := stampHeader.FindSubmatch(m.raw); mark != nil {
			m.stamp = string(mark[1])
		}
		a.messages = append(a.messages, m)
	}
	for _, cn := range c.ask(`<GetContactsRequest xmlns="urn:zimbraMail" returnHiddenAttrs="1"/>`).Children {
		a.contacts = append(a.contacts, c.readContact(a.itemOf(cn), cn.get("id")))
	}
	c.readCalendar(a)
	return a
}

var (
	stampHeader = regexp.MustCompile(`^` + stamp.Header + `:\s+(\S+)`)
	tagNames    = regexp.MustCompile(`(\\.|[^,])+`)
)

func (a *account) itemOf(n node) item {
	it := item{folder: a.folders[n.get("l")].get("absFolderPath")}
	for _, tag := range tagNames.FindAllString(n.get("tn"), -1) {
		it.tags = append(it.tags, strings.ReplaceAll(tag, `\,`, ","))
	}
	return it
}

func (c *webClient) readContact(it item, id string) contact {
	cn := c.ask(`<GetContactsRequest xmlns="urn:zimbraMail" returnHiddenAttrs="1"><cn id="%s"/></GetContactsRequest>`, id).first("cn")
	read := contact{item: it, Contact: mapitest.Contact{Attrs: map[string]string{}}}
	for _, a := range cn.all("a") {
		switch {
		case a.get("part") == "":
			read.Attrs[a.get("n")] = a.Text
		case a.get("n") == "image":
			read.Photo = c.download("id=" + id + "&part=" + a.get("part"))
		default:
			c.t.Errorf("the web client cannot open the file %s of a contact", a.get("filename"))
		}
	}
	for _, member := range cn.all("m") {
		read.members = append(read.members, member.get("value"))
	}
	read.stamp = read.Attrs[stamp.ContactAttr]
	return read
}

func (c *webClient) readCalendar(a *account) {
	byID := map[string]*entry{}
	for _, hit := range c.search(`types="appointment,task" resultMode="IDS"`, "is:anywhere") {
		byID[hit.get("id")] = c.readEntry(a, hit.get("id"))
		a.entries = append(a.entries, byID[hit.get("id")])
	}
	for _, hit := range c.search(`types="appointment,task"`, "is:anywhere") {
		byID[hit.get("id")].found = true
	}
	// A wider window can show occurrences that no calendar does.
	seen := map[string]bool{}
	for year := time.Date(firstYear, time.January, 1, 0, 0, 0, 0, time.UTC); year.Year() <= lastYear; year = year.AddDate(1, 0, 0) {
		window := fmt.Sprintf(`types="appointment" calExpandInstStart="%d" calExpandInstEnd="%d"`, year.UnixMilli(), year.AddDate(1, 0, 0).UnixMilli())
		for _, hit := range c.search(window, "is:anywhere") {
			for _, inst := range hit.all("inst") {
				if key, e := hit.get("id")+" "+inst.get("ridZ"), byID[hit.get("id")]; !seen[key] {
					seen[key] = true
					e.instances = append(e.instances, instanceOf(inst, hit))
				}
			}
		}
	}
}

func instanceOf(inst, hit node) instance {
	start := time.UnixMilli(number("s", inst)).UTC()
	length := time.Duration(number("dur", inst, hit)) * time.Millisecond
	if cmp.Or(inst.get("allDay"), hit.get("allDay")) == "1" {
		start = start.Add(time.Duration(number("tzo", inst, hit)) * time.Millisecond)
		length = length.Round(24 * time.Hour)
	}
	return instance{start, start.Add(length), cmp.Or(inst.get("name"), hit.get("name")), inst.is("ex")}
}

func (c *webClient) readEntry(a *account, id string) *entry {
	stored := c.ask(`<GetAppointmentRequest xmlns="urn:zimbraMail" id="%s" includeContent="1"/>`, id).Children[0]
	e := &entry{item: a.itemOf(stored), ics: c.download("fmt=ics&id=" + id)}
	if at := number("nextAlarm", stored); at != 0 {
		e.nextAlarm = time.UnixMilli(at)
	}
	for _, inv := range stored.all("inv") {
		read := invite{node: inv.first("comp")}
		for parts := inv.all("mp"); len(parts) > 0; parts = parts[1:] {
			if part := parts[0]; part.get("cd") == "attachment" {
				data := c.download("id=" + id + "-" + inv.get("id") + "&part=" + part.get("part"))
				read.files = append(read.files, mapitest.MailFile{Name: part.get("filename"), MediaType: part.get("ct"), ContentID: strings.Trim(part.get("ci"), "<>"), Data: data})
			} else {
				parts = append(parts, part.all("mp")...)
			}
		}
		e.invites = append(e.invites, read)
	}
	slices.SortStableFunc(e.invites, func(x, y invite) int { return strings.Compare(x.get("ridZ"), y.get("ridZ")) })
	for _, prop := range e.invites[0].all("xprop") {
		if prop.get("name") == stamp.CalendarProperty {
			e.stamp = prop.get("value")
		}
	}
	return e
}

// named gives the parts of the appointment or task with this subject.
func (a *account) named(subject string) []*entry {
	return slices.DeleteFunc(slices.Clone(a.entries), func(e *entry) bool { return e.invites[0].get("name") != subject })
}

// shown gives the occurrences that start between two times, in order.
func shown(parts []*entry, from, to time.Time) (instances []instance) {
	for _, part := range parts {
		instances = append(instances, part.instances...)
	}
	slices.SortStableFunc(instances, func(a, b instance) int { return cmp.Or(a.start.Compare(b.start), a.end.Compare(b.end)) })
	return slices.DeleteFunc(instances, func(in instance) bool { return in.start.Before(from) || !in.start.Before(to) })
}

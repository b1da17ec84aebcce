package folders

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

func folder(id, parent, name string) mapi.Folder {
	return mapi.Folder{ID: id, ParentID: parent, Name: name}
}

func mailbox(more ...mapi.Folder) []mapi.Folder {
	return append([]mapi.Folder{
		{ID: "top", Role: mapi.RoleTop},
		{ID: "in", Name: "Posteingang", Role: mapi.RoleInbox},
		{ID: "sent", Name: "Gesendet", Role: mapi.RoleSent},
		{ID: "del", Name: "Trash", Role: mapi.RoleDeleted},
		{ID: "junk", Name: "Junk-E-Mail", Role: mapi.RoleJunk},
		{ID: "cal", Name: "Kalender", Role: mapi.RoleCalendar},
		{ID: "notes", Name: "Notizen", Role: mapi.RoleNotes, Class: "IPF.StickyNote"},
	}, more...)
}

func overrides(pairs ...string) Options {
	var rules []address.Override
	for i := 0; i < len(pairs); i += 2 {
		rules = append(rules, address.Override{From: pairs[i], To: pairs[i+1]})
	}
	return Options{Overrides: model.NewOverrides(rules)}
}

// describe gives a folder's path and the codes of its findings.
func describe(planned *Folder) string {
	text := planned.Path().String()
	for _, found := range planned.Findings {
		text += " !" + strings.TrimPrefix(found.Code, "folder-")
	}
	return text
}

func TestPaths(t *testing.T) {
	for name, c := range map[string]struct {
		folders []mapi.Folder
		options Options
		want    map[string]string
	}{
		"roles": {
			[]mapi.Folder{folder("a", "in", "Work"), folder("b", "top", "inbox"), folder("c", "in", "Inbox")}, Options{},
			map[string]string{
				"in": "Inbox", "a": "Inbox/Work", "b": "inbox (2) !name-taken", "c": "Inbox/Inbox", "cal": "Calendar",
				"del": "Trash (2) !name-taken", "junk": "Junk-E-Mail", "notes": "Notizen", "top": "Top of mailbox !added",
			},
		},
		"untouched names win": {
			[]mapi.Folder{folder("a", "", "A/B"), folder("b", "", "A-B"), folder("c", "", "A-B (2)"), folder("d", "", "Maß"), folder("e", "", "Mas")}, Options{},
			map[string]string{"a": "A-B (3) !renamed !name-taken", "b": "A-B", "c": "A-B (2)", "d": "Maß (2) !name-taken", "e": "Mas"},
		},
		"orphans and cycles": {
			[]mapi.Folder{folder("a", "gone", "A"), folder("b", "c", "B"), folder("c", "b", "C"), folder("d", "d", "D")}, Options{},
			map[string]string{"a": "A !moved", "b": "B !moved", "c": "B/C", "d": "D !moved"},
		},
		"overrides": {
			[]mapi.Folder{folder("a", "in", "A"), folder("b", "a", "B"), folder("c", "", "C"), folder("d", "", "D"), folder("e", "", "E")},
			overrides("posteingang/a", "Archive/2019/A", "C", "/drafts/C", "D", "D/Old", "E", "Notizen/E"),
			map[string]string{
				"a": "Archive/2019/A !overridden", "b": "Archive/2019/A/B", "c": "Drafts/C !overridden",
				"d": "D/Old !overridden", "e": "Notizen/E !overridden", "notes": "Notizen",
			},
		},
		"overrides never merge": {
			[]mapi.Folder{folder("a", "", "A"), folder("b", "", "B")}, overrides("A", "Inbox", "B", "Notizen"),
			map[string]string{"in": "Inbox", "a": "Inbox (2) !overridden !name-taken", "b": "Notizen (2) !overridden !name-taken", "notes": "Notizen"},
		},
		"real Trash and Junk": {
			[]mapi.Folder{folder("a", "del", "A"), folder("b", "junk", "B")}, overrides("Trash", "Trash", "Junk-E-Mail", "junk"),
			map[string]string{
				"del": "Trash !overridden !purged-by-zimbra", "a": "Trash/A",
				"junk": "Junk !overridden !purged-by-zimbra", "b": "Junk subfolders/B !moved",
			},
		},
		"earlier names stay": {
			[]mapi.Folder{folder("a", "", "X"), folder("b", "", "x"), folder("c", "", "y"), folder("d", "", "Budget")},
			Options{Previous: map[string]string{"b": "x", "gone": "Y", "c": "y (2)", "d": "Budget (2019)"}},
			map[string]string{"a": "X (2) !name-taken", "b": "x", "c": "y (2) !name-taken", "d": "Budget"},
		},
	} {
		plan, got := NewPlan(mailbox(c.folders...), c.options), map[string]string{}
		for id := range c.want {
			got[id] = describe(plan.Of(id))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestViewsAndFlags(t *testing.T) {
	plan := NewPlan(mailbox(
		mapi.Folder{ID: "a", Name: "Team", Class: "IPF.Appointment"},
		mapi.Folder{ID: "b", ParentID: "del", Name: "Old", Class: "ipf.appointment.Birthday"},
		mapi.Folder{ID: "c", Name: "People", Class: "IPF.Contact.MOC"},
		folder("d", "sent", "2019"),
	), Options{})
	type facts struct {
		View            zimbraclient.View
		Flags           zimbraclient.Flags
		Sent, Discarded bool
	}
	for planned, want := range map[*Folder]facts{
		plan.Of("a"):     {"appointment", "i#", false, false},
		plan.Of("b"):     {"appointment", "ib", false, true},
		plan.Of("c"):     {"contact", "i", false, false},
		plan.Of("d"):     {"message", "i*", true, false},
		plan.Of("notes"): {"message", "i*", false, false},

		plan.Holding(zimbraclient.AppointmentView):   {"appointment", "ib", false, true},
		plan.Home("del", finding.Appointment, false): {"appointment", "ib", false, true},
	} {
		if got := (facts{planned.View, planned.Flags, planned.Sent, planned.Discarded}); got != want {
			t.Errorf("%s: got %v, want %v", planned.Path(), got, want)
		}
	}
}

func TestOnDemandFolders(t *testing.T) {
	everyone := []mapi.Permission{{User: "Default", Rights: 0x401}}
	options := overrides("Junk-E-Mail", "Junk")
	options.Owner = "olga@example.org"
	options.Directory = address.NewDirectory([]address.Person{{Source: "olga", Target: options.Owner}}, nil)
	plan := NewPlan(mailbox(
		mapi.Folder{ID: "team", Name: "Team", ACL: everyone}, folder("p", "team", "private"),
		mapi.Folder{ID: "rota", Name: "Rota", Class: "IPF.Appointment", ACL: everyone},
		mapi.Folder{ID: "own", Name: "Own", ACL: []mapi.Permission{{User: "olga", Rights: 0x7FB}}},
	), options)
	for want, got := range map[string]*Folder{
		"Team":                        plan.Home("team", finding.Note, false),
		"Team/Private (2)":            plan.Home("team", finding.Mail, true),
		"Team/Contacts":               plan.Home("team", finding.DistList, true),
		"Rota":                        plan.Home("rota", finding.Appointment, true),
		"Own":                         plan.Home("own", finding.Mail, true),
		"Calendar/Messages":           plan.Home("cal", finding.Other, false),
		"Junk - Tasks":                plan.Home("junk", finding.Task, false),
		"Top of mailbox/Appointments": plan.Home("top", finding.Appointment, false),
		"Deleted at source":           plan.Holding(zimbraclient.MessageView),
		"Tasks/Deleted at source":     plan.Holding(zimbraclient.TaskView),
	} {
		if got.Path().String() != want || got.Shared != (want == "Team" || want == "Rota") {
			t.Errorf("got %s (shared: %v), want %s", got.Path(), got.Shared, want)
		}
	}
}

func TestANewSourceFolderDoesNotTakeOverAnOnDemandFolder(t *testing.T) {
	added := NewPlan(mailbox(), Options{}).Home("in", finding.Task, false)
	later := NewPlan(mailbox(folder("new", "in", "Tasks")), Options{Previous: map[string]string{added.ID(): added.Name}})
	if got := later.Home("in", finding.Task, false); got.ID() != added.ID() || got.Name != "Tasks" || later.Of("new").Name != "Tasks (2)" {
		t.Errorf("the added folder is %q and the new one %q", got.Name, later.Of("new").Name)
	}
}

func TestAFolderOfFilesIsNamedAfterItsContacts(t *testing.T) {
	previous := map[string]string{}
	for _, pass := range []struct{ contacts, other, want string }{
		{"Clients", "Other", "Contact files - Clients"},
		{"Clients", "Contact files - Clients", "Contact files - Clients"},
		{"Buyers", "Contact files - Buyers", "Contact files - Buyers (2)"},
		{"Buyers", "Contact files - Buyers", "Contact files - Buyers (2)"},
		{"Buyers", "Other", "Contact files - Buyers"},
	} {
		source := mailbox(mapi.Folder{ID: "c", Name: pass.contacts, Class: "IPF.Contact"}, folder("o", "", pass.other))
		files := NewPlan(source, Options{Previous: previous}).Of("c").Files
		if files.Name != pass.want {
			t.Errorf("%+v: got %q", pass, files.Name)
		}
		previous[files.ID()] = files.Name
	}
}

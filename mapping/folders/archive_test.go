package folders

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

func TestAnArchiveLiesBelowItsFolder(t *testing.T) {
	options := overrides("Work", "Trash", "Play", "Junk/Games")
	options.Into = Path{"inbox", "Old"}
	plan := NewPlan(mailbox(
		mapi.Folder{ID: "people", Name: "Kontakte", Role: mapi.RoleContacts},
		folder("work", "top", "Work"), folder("play", "top", "Play"), folder("lost", "gone", "Briefcase"),
	), options)
	got := map[string]string{
		"stray": describe(plan.Home("in", finding.Task, false)), "files": describe(plan.Of("people").Files),
		"held mail": describe(plan.Holding(zimbraclient.MessageView)), "held tasks": describe(plan.Holding(zimbraclient.TaskView)),
	}
	all := plan.Holdings()
	for planned := range plan.Sources() {
		got[planned.ID()] = describe(planned)
		all = append(all, plan.Homes(planned)...)
	}
	want := map[string]string{
		"top": "Top of mailbox !added", "in": "Posteingang", "sent": "Gesendet", "del": "Trash", "junk": "Junk-E-Mail",
		"cal": "Kalender", "notes": "Notizen", "people": "Kontakte", "lost": "Briefcase !moved",
		"work": "Trash (2) !overridden !name-taken", "play": "Junk/Games !overridden",
		"stray": "Posteingang/Tasks !added", "files": "Contact files",
		"held mail": "Deleted at source", "held tasks": "Deleted at source/Tasks",
	}
	for id := range want {
		want[id] = "Inbox/Old/" + want[id]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, planned := range all {
		counts := planned.View == zimbraclient.AppointmentView && planned.Flags != zimbraclient.FolderNoInherit+zimbraclient.FolderNoFreeBusy
		if !strings.HasPrefix(planned.Path().String(), "Inbox/Old/") || planned.System != 0 || !planned.Archived || counts {
			t.Errorf("%s: %+v", planned.Path(), planned)
		}
	}
	if !plan.Of("sent").Sent || !plan.Of("junk").Discarded || plan.Of("cal").Discarded {
		t.Error("the special folders have lost their meaning")
	}
	if inbox := plan.root.Parent; inbox.System != zimbraclient.InboxFolder || !inbox.AboveArchive || plan.root.AboveArchive {
		t.Errorf("the way to the archive: %+v", inbox)
	}
}

func TestTheOwnStoreKeepsOffArchives(t *testing.T) {
	source := mailbox(folder("a", "top", "ärchive"), folder("b", "in", "Old"), folder("c", "top", "Staff"), folder("d", "c", "Edgar"), folder("e", "c", "Old"))
	options := Options{Archives: []Path{{"Archive"}, {"Inbox", "Old"}, {"Staff", "Edgar"}, {"Deleted at source"}}}
	paths := func(options Options) (paths []string, given map[string]string) {
		plan := NewPlan(source, options)
		given = map[string]string{}
		for _, planned := range []*Folder{plan.Of("a"), plan.Of("b"), plan.Of("c"), plan.Of("d"), plan.Of("e"), plan.Holding(zimbraclient.MessageView)} {
			paths = append(paths, planned.Path().String())
			given[planned.ID()] = planned.Name
		}
		return paths, given
	}
	first, given := paths(options)
	if want := []string{"ärchive (2)", "Inbox/Old (2)", "Staff", "Staff/Edgar (2)", "Staff/Old", "Deleted at source (2)"}; !slices.Equal(first, want) {
		t.Errorf("got %q, want %q", first, want)
	}
	options.Previous = given
	if again, _ := paths(options); !slices.Equal(again, first) {
		t.Errorf("a second pass gives %q", again)
	}

	before, given := paths(Options{})
	options.Previous = given
	if after, _ := paths(options); !slices.Equal(after, before) {
		t.Errorf("archives that came later changed %q to %q", before, after)
	}
}

package folders

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

var awkwardNames = []string{
	"a", "A", "ä", "a ", "a (2)", "A (3)", "a:", "a-", "", ".", "😀", "_", "Inbox", "Junk", "Trash", "Chats", "Private", "Contacts",
	"Deleted at source", "Top of mailbox", "Junk subfolders", "Junk - Tasks", strings.Repeat("x", 128), strings.Repeat("x", 130),
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomMailbox(random *rand.Rand) (folders []mapi.Folder, rules []string) {
	count := 1 + random.IntN(25)
	for i := range count {
		folders = append(folders, mapi.Folder{
			ID: strconv.Itoa(i), ParentID: pick(random, "", "0", strconv.Itoa(random.IntN(count+1))),
			Name:  pick(random, awkwardNames...),
			Class: pick(random, "", "IPF.Contact", "IPF.Appointment"),
			Role:  pick(random, "", "", "", "", "", mapi.RoleInbox, mapi.RoleJunk, mapi.RoleContacts),
			ACL:   pick(random, nil, []mapi.Permission{{User: "Default", Rights: 1}}),
		})
	}
	path := func() string {
		return pick(random, "", pick(random, awkwardNames...)+"/") + pick(random, awkwardNames...)
	}
	for range random.IntN(8) {
		rules = append(rules, path(), path())
	}
	return append(folders, mapi.Folder{ID: "top", Role: mapi.RoleTop}), rules
}

// everyFolder asks for each folder that a run could need, and checks that Zimbra
// would take them all, each as a folder of its own.
func everyFolder(t *testing.T, plan *Plan, folders []mapi.Folder) (paths, previous map[string]string) {
	t.Helper()
	all := slices.Clone(plan.Folders())
	for i, planned := range all {
		if planned.Parent != nil && !slices.Contains(all[:i], planned.Parent) || planned.Source.Role == mapi.RoleTop {
			t.Fatalf("%s is listed out of turn", planned.Path())
		}
	}
	for _, source := range folders {
		if planned := plan.Of(source.ID); planned.ID() != source.ID || source.Role != mapi.RoleTop && !slices.Contains(all, planned) {
			t.Fatalf("folder %s is dropped", source.ID)
		}
		for _, kind := range finding.Kinds() {
			all = append(all, plan.Home(source.ID, kind, false), plan.Home(source.ID, kind, true))
		}
	}
	for view := range otherKindNames {
		all = append(all, plan.Holding(view))
	}
	paths, previous = map[string]string{}, map[string]string{}
	holders := map[string]*Folder{}
	for _, planned := range all {
		checkLegal(t, planned)
		key := names.Fold(planned.Path().String())
		if other := holders[key]; other != nil && other != planned {
			t.Fatalf("%s and %s merge in %s", other.ID(), planned.ID(), planned.Path())
		}
		holders[key], paths[planned.ID()], previous[planned.ID()] = planned, planned.Path().String(), planned.Name
	}
	if len(paths) != len(holders) {
		t.Fatal("two folders share an id")
	}
	return paths, previous
}

func checkLegal(t *testing.T, planned *Folder) {
	t.Helper()
	_, repairs := names.Folder(planned.Name)
	reserved := planned.Parent == nil && slices.ContainsFunc(systemFolders, func(s systemFolder) bool {
		return names.Fold(s.name) == names.Fold(planned.Name)
	})
	belowJunk := planned.Parent != nil && planned.Parent.System == zimbraclient.JunkFolder
	if repairs != nil || reserved != (planned.System != 0) || belowJunk || !planned.Flags.Has(zimbraclient.FolderNoInherit) {
		t.Fatalf("Zimbra would not take %q with flags %q", planned.Path(), planned.Flags)
	}
}

func TestRandomMailboxes(t *testing.T) {
	for seed := range uint64(scale.Count(40, 400)) {
		random := rand.New(rand.NewPCG(seed, 0))
		folders, rules := randomMailbox(random)
		first, previous := everyFolder(t, NewPlan(folders, overrides(rules...)), folders)

		random.Shuffle(len(folders), func(i, j int) { folders[i], folders[j] = folders[j], folders[i] })
		later := overrides(rules...)
		later.Previous = previous
		for name, options := range map[string]Options{"shuffled": overrides(rules...), "second run": later} {
			again, _ := everyFolder(t, NewPlan(folders, options), folders)
			if diff := cmp.Diff(first, again); diff != "" {
				t.Fatalf("seed %d, %s:\n%s", seed, name, diff)
			}
		}

		for i := range 5 {
			folders = append(folders, folder(fmt.Sprint("new", i), pick(random, "", "0"), pick(random, awkwardNames...)))
		}
		_, grown := everyFolder(t, NewPlan(folders, later), folders)
		for id, name := range previous {
			if !strings.HasPrefix(id, addedPrefix) && grown[id] != name && rules == nil {
				t.Fatalf("seed %d: new folders rename %q to %q", seed, name, grown[id])
			}
		}
	}
}

var hardTrees = map[string]func(i int) (parent, name string){
	"equal":      func(int) (string, string) { return "", "Same" },
	"numbered":   func(i int) (string, string) { return "", []string{"Same", fmt.Sprintf("Same (%d)", i/2)}[i%2] },
	"long pairs": func(i int) (string, string) { return "", fmt.Sprintf("%0128d", i/2) },
	"one cycle":  func(i int) (string, string) { return strconv.Itoa(max(i-1, 0)), "Deep" },
}

func hardTree(shape string, count int) []mapi.Folder {
	folders := make([]mapi.Folder, count)
	for i := range folders {
		parent, name := hardTrees[shape](i)
		folders[i] = folder(strconv.Itoa(i), parent, name)
	}
	return folders
}

func TestHardTrees(t *testing.T) {
	for shape := range hardTrees {
		folders := hardTree(shape, 300)
		everyFolder(t, NewPlan(folders, Options{}), folders)
	}
}

func BenchmarkNewPlan(b *testing.B) {
	for shape := range hardTrees {
		for _, count := range []int{5000, 50000} {
			folders := hardTree(shape, count)
			b.Run(fmt.Sprint(shape, "/", count), func(b *testing.B) {
				for b.Loop() {
					NewPlan(folders, Options{})
				}
			})
		}
	}
}

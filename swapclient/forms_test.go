package swapclient

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

// flatten gives every value of an item under a path, in a form that can be compared.
func flatten(into map[string]string, path string, item *mapi.Item) {
	add := func(path string, props mapi.Props) {
		for id, value := range props {
			into[fmt.Sprint(path, " ", id)] = show(value)
		}
	}
	add(path, item.Props)
	into[path+" findings"] = fmt.Sprint(item.Findings)
	for i, recipient := range item.Recipients {
		add(fmt.Sprint(path, "/recipient", i), recipient)
	}
	for i, attachment := range item.Attachments {
		add(fmt.Sprint(path, "/attachment", i), attachment.Props)
		if attachment.Embedded != nil {
			flatten(into, fmt.Sprint(path, "/embedded", i), attachment.Embedded)
		}
	}
}

func show(value any) string {
	switch value := value.(type) {
	case mapi.Blob:
		digest := sha256.New()
		_, err := io.Copy(digest, value.Open())
		return fmt.Sprintf("%d bytes %.8x %v", value.Size(), digest.Sum(nil), err)
	case mapi.LongText:
		text, _ := io.ReadAll(value.Open())
		return show(string(text))
	case []any:
		shown := make([]string, len(value))
		for i, member := range value {
			shown[i] = show(member)
		}
		return fmt.Sprint(shown)
	case string:
		if len(value) > 80 {
			return fmt.Sprintf("%.40q... %.8x", value, sha256.Sum256([]byte(value)))
		}
	}
	return fmt.Sprintf("%T %v", value, value)
}

func readStore(t *testing.T, form swapsim.Form, source *swapsim.Store) map[string]*mapi.Item {
	t.Helper()
	store := dial(t, simulator(form, source), Options{}).Store(source.Name, manager)
	folders, err := store.Folders(t.Context(), listerOf(store))
	if err != nil {
		t.Fatal(err)
	}
	items := map[string]*mapi.Item{}
	var waiting []string
	for _, folder := range folders {
		listing, err := store.List(t.Context(), folder.ID, -1)
		if err != nil || listing.Shortfall != nil {
			t.Fatalf("listing %s: %v, %+v", folder.ID, err, listing)
		}
		for _, row := range listing.Rows {
			if items[row.ID], err = store.Item(t.Context(), row.ID, mapi.MemorySpool{}); isFinding(err, DialectUnsettled) {
				waiting = append(waiting, row.ID)
			} else if err != nil {
				t.Fatalf("item %s: %v", row.ID, err)
			}
		}
	}
	// As in a run, an item that depends on an open setting is tried again after the others.
	for _, id := range waiting {
		if items[id], err = store.Item(t.Context(), id, mapi.MemorySpool{}); err != nil {
			t.Fatalf("item %s: %v", id, err)
		}
	}
	if len(items) != source.Len() {
		t.Fatalf("read %d of %d items", len(items), source.Len())
	}
	return items
}

func sameInEveryForm(t *testing.T, source *swapsim.Store, forms []swapsim.Form) (first map[string]*mapi.Item) {
	t.Parallel()
	var want map[string]string
	for _, form := range forms {
		t.Run(form.Name, func(t *testing.T) {
			t.Logf("%+v", form)
			items, got := readStore(t, form, source), map[string]string{}
			for id, item := range items {
				flatten(got, id, item)
			}
			if want == nil {
				first, want = items, got
			}
			for path := range got {
				if _, ok := want[path]; !ok {
					t.Errorf("an extra %s = %s", path, got[path])
				}
			}
			for path := range want {
				if got[path] != want[path] {
					t.Errorf("%s = %s, but in form %s it is %s", path, got[path], forms[0].Name, want[path])
				}
			}
		})
	}
	return first
}

func TestOutlookItemsAreTheSameInEveryForm(t *testing.T) {
	dir := shareddata.Dir(t, "outlook")
	stores, err := swapsim.FromBags(dir)
	if err != nil {
		t.Fatal(err)
	}
	items := sameInEveryForm(t, stores[0], scale.Cases(2, swapsim.Forms()))
	wants, _ := filepath.Glob(filepath.Join(dir, "*", "*.want.json"))
	if len(wants) != len(items) {
		t.Fatalf("%d wants for %d items", len(wants), len(items))
	}
	for _, path := range wants {
		var want struct {
			Subject  *string
			CodePage int
		}
		text, _ := os.ReadFile(path)
		if err := json.Unmarshal(text, &want); err != nil {
			t.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".want.json")
		item := items[name[:min(len(name), 64)]] // the longest id
		if item == nil {
			t.Fatalf("no item for %s", path)
		}
		if want.CodePage != 0 && item.CodePage != want.CodePage {
			t.Errorf("%s: code page %d, want %d", item.ID, item.CodePage, want.CodePage)
		}
		if got := item.Props.Text(pid.Subject); want.Subject != nil && !strings.HasSuffix(strings.TrimSpace(got), strings.TrimSpace(*want.Subject)) {
			t.Errorf("%s: subject %q, want %q", item.ID, got, *want.Subject)
		}
		if item.Findings.Has(wire.UnreadableValue) || item.Findings.Has(wire.ConflictingValues) {
			t.Errorf("%s: %v", item.ID, item.Findings)
		}
	}
}

func TestAnAwkwardItemIsTheSameInRandomForms(t *testing.T) {
	body := strings.Repeat("日本語", 1000)
	inner := bag.New().Set(0x001A001F, "IPM.Note").Set(0x0037001E, "\xc4\xe0 \xed\xe5\xf2")
	message := bag.New().Set(0x001A001F, "IPM.Note").Set(0x3FFD0003, 1251).Set(0x1000001F, body).Set(0x0E1B000B, true).
		Put(bag.Key{Set: bag.PublicStrings, Name: "Keywords", Type: 0x101F}, []string{"a, b", "ü"}).
		Put(bag.Key{Set: bag.PublicStrings, Name: "net, <gross>", Type: 0x001F}, strings.Repeat("x", 3000))
	message.Recipients = []*bag.Bag{bag.New().Set(0x0C150003, 1).Set(0x3001001E, "\xc8\xe2\xe0\xed")}
	message.Attachments = []*bag.Bag{
		bag.New().Set(0x37050003, 1).Set(0x37010102, make([]byte, 300_000)),
		bag.New().Set(0x37050003, 1).Set(0x37010102, []byte{}),
		bag.New().Set(0x37050003, 1).Set(0x37010102, "<html>"+strings.Repeat("Internal Server Error", 200)),
		{Props: bag.New().Set(0x37050003, 5).Props, Embedded: inner},
	}
	source := swapsim.NewMailbox("anna", swapsim.German)
	id := source.Add(swapsim.Inbox, message)
	forms, random := swapsim.Forms(), rand.New(rand.NewPCG(1, 2))
	for i := range scale.Count(4, 20) {
		forms = append(forms, swapsim.RandomForm(random))
		forms[len(forms)-1].Name = fmt.Sprint("random ", i)
	}
	item := sameInEveryForm(t, source, forms)[id]
	got := []any{item.Props.Text(pid.Body), item.Props.Texts(pid.Keywords), item.Recipients[0].Text(pid.DisplayName),
		item.Attachments[3].Embedded.Props.Text(pid.Subject), len(item.Attachments[0].Props.Bytes(pid.AttachData)), len(item.Findings)}
	if diff := cmp.Diff([]any{body, []string{"a, b", "ü"}, "Иван", "Да нет", 300_000, 0}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEightBitTextFollowsTheInternetCodePage(t *testing.T) {
	source, want := swapsim.NewMailbox("anna", swapsim.English), map[string]string{}
	for page, text := range map[int][2]string{
		51949: {"\xbe\xc8\xb3\xe7", "안녕"}, 50225: {"\xbe\xc8\xb3\xe7", "안녕"}, 54936: {"\xc4\xe3\xba\xc3", "你好"}, 28599: {"da\xf0", "dağ"},
	} {
		want[source.Add(swapsim.Inbox, bag.New().Set(0x001A001E, "IPM.Note").Set(0x3FDE0003, page).Set(0x0037001E, text[0]))] = text[1]
	}
	for id, item := range sameInEveryForm(t, source, swapsim.Forms()) {
		if got := item.Props.Text(pid.Subject); got != want[id] {
			t.Errorf("got %q, want %q", got, want[id])
		}
	}
}

func TestFoldersInEveryForm(t *testing.T) {
	source := swapsim.NewMailbox("anna", swapsim.German)
	shared := source.AddFolder(swapsim.Inbox, "Pläne", "IPF.Note")
	source.SetACL(shared, map[string]uint32{"bernd": 0x4FB, "clara@example.org": 1})
	wantRoles := map[string]mapi.Role{
		swapsim.Inbox: mapi.RoleInbox, swapsim.Outbox: mapi.RoleOutbox, swapsim.Sent: mapi.RoleSent, swapsim.Deleted: mapi.RoleDeleted,
		swapsim.Drafts: mapi.RoleDrafts, swapsim.Junk: mapi.RoleJunk, swapsim.Calendar: mapi.RoleCalendar, swapsim.Contacts: mapi.RoleContacts,
		swapsim.Tasks: mapi.RoleTasks, swapsim.Notes: mapi.RoleNotes, swapsim.Journal: mapi.RoleJournal, shared: "",
	}
	for _, form := range swapsim.Forms() {
		client := dial(t, simulator(form, source), Options{})
		workgroup, err := client.Workgroup(t.Context(), manager)
		if err != nil || workgroup.Version == "" || !slices.Contains(workgroup.Users, "anna") {
			t.Errorf("%s: workgroup %+v, %v", form.Name, workgroup, err)
		}
		store := client.Store("anna", manager)
		folders, err := store.Folders(t.Context(), listerOf(store))
		if err != nil || folders[0].Role != mapi.RoleTop {
			t.Fatalf("%s: %+v, %v", form.Name, folders, err)
		}
		roles := map[string]mapi.Role{}
		for _, folder := range folders[1:] {
			roles[folder.ID] = folder.Role
			if byName := form.EntryIDs == swapsim.EntryIDAbsent && folder.Role != "" && folder.ID != swapsim.Inbox; folder.Findings.Has(mapi.RoleByName) != byName {
				t.Errorf("%s: %s has the findings %v", form.Name, folder.Name, folder.Findings)
			}
			wantACL := []mapi.Permission{{User: "bernd", Rights: 0x4FB}, {User: "clara@example.org", Rights: 1}}
			if folder.ID == shared && (folder.Name != "Pläne" || folder.ParentID != swapsim.Inbox || !slices.Equal(folder.ACL, wantACL)) {
				t.Errorf("%s: %+v", form.Name, folder)
			}
		}
		if diff := cmp.Diff(wantRoles, roles); diff != "" {
			t.Errorf("%s: %s", form.Name, diff)
		}
		if got := client.Assumptions(); got[aclsAreMasks].Verdict != Confirmed || got[managerReadsAll].Verdict != Confirmed || got[idsSurviveEdits].Verdict != NotShown {
			t.Errorf("%s: %+v", form.Name, got)
		}
	}
}

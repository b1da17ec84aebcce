package swapclient

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/mapi"
)

func TestEveryFolderOfTheUserFindsAPlace(t *testing.T) {
	for listed, want := range map[string]string{
		"b<a a<T c<":                      "T a b<a c",
		"a<T T<R finder<R x<finder tmp<X": "T! a",
		"a<T y<gone z<y":                  "T a y! z<y",
		"d<c c<b b<c s<s":                 "T b! c<b d<c s!",
		"a<p b<p c<q":                     "p a b c!",
		"a<R b<a":                         "R a b<a",
		"":                                "T",
	} {
		long := strings.NewReplacer("T", topID, "R", rootID, "X", tempID)
		var folders []mapi.Folder
		for pair := range strings.FieldsSeq(listed) {
			id, parent, _ := strings.Cut(long.Replace(pair), "<")
			folders = append(folders, mapi.Folder{ID: id, ParentID: parent})
		}
		var got []string
		for _, folder := range arrange(folders) {
			got = append(got, strings.TrimSuffix(folder.ID+"<"+folder.ParentID, "<")+strings.Repeat("!", len(folder.Findings)))
		}
		if strings.Join(got, " ") != long.Replace(want) {
			t.Errorf("%s: got %v, want %s", listed, got, want)
		}
	}
}

func TestEntryIDsInAnyWrapping(t *testing.T) {
	folders := []mapi.Folder{{ID: "f100"}, {ID: "f1002"}, {ID: "7"}}
	finder := &roleFinder{RoleFinder: mapi.NewRoleFinder(folders), folders: folders}
	const header = "\x00\x00\x00\x00\x9a7\xc1\x02"
	for entryID, want := range map[string]string{
		"f100": "f100", "f1002\x00": "f1002", "f\x001\x000\x000\x00": "f100", hex.EncodeToString([]byte("f1002")): "f1002",
		header + "f1002\x00\x00": "f1002", header + "f\x001\x000\x000\x00": "f100", header + "7\x00": "7",
		header + "f10023": "", header: "",
	} {
		if got := finder.folderIn([]byte(entryID), mapi.SpecialFolder{}); got != want {
			t.Errorf("%q names %q, want %q", entryID, got, want)
		}
	}
}

func TestACLForms(t *testing.T) {
	both := []mapi.Permission{{User: "anna b", Rights: 1275}, {User: "bernd", Rights: 1}}
	for value, want := range map[string][]mapi.Permission{
		`<anna b xsi:type="xsd:int">1275</anna b><bernd>1</bernd>`:                                               both,
		"<anna_x0020_b>0x4FB</anna_x0020_b><bernd>1</bernd>":                                                     both,
		entries("anna b", 1275, "bernd", 1):                                                                      both,
		"<item><rights>1275</rights><user>anna b</user></item><item><user>bernd</user><rights>1</rights></item>": both,
		"<item><item>anna b</item><item>1275</item></item><item><item>bernd</item><item>1</item></item>":         both,
		"<item>anna b:1275</item><item>bernd=1</item>":                                                           both,
		"{u'anna b': 1275L, 'bernd': 1}":                                                                         both,
		"<item>anna</item><item>bernd</item>":                                                                    nil, "<item>1</item>": nil, "anna:1,bernd:rw": nil, "<anna>-1</anna>": nil, "1275": nil,
	} {
		folders, err := script{"": row("UID", "f", "ACL", value)}.store(t).folderList(t.Context())
		if err != nil || !slices.Equal(folders[0].ACL, want) || folders[0].Findings.Has(mapi.UnreadableACL) != (want == nil) {
			t.Errorf("%s: %+v, %v", value, folders, err)
		}
	}
}

func TestAFolderListThatIsNotUnderstoodIsNotEmpty(t *testing.T) {
	for _, answer := range []string{"<folders><item><UID>f</UID></item></folders>", row("ID", "f", "NAME", "x")} {
		_, err := script{"": answer}.store(t).Folders(t.Context(), nil)
		wantRule(t, err, mapi.UnreadableAnswer)
	}
}

func TestRolesWithoutStoreRootOrInbox(t *testing.T) {
	store := script{"": row("UID", "a", "PARENTUID", topID, "DISPLAY_NAME", "Postvak IN") +
		row("UID", "b", "PARENTUID", "a", "DISPLAY_NAME", "Sent Items") +
		row("UID", "c", "PARENTUID", topID, "DISPLAY_NAME", "Agenda", "CLASS", "IPF.Note")}.store(t)
	folders, err := store.Folders(t.Context(), listerOf(store))
	if err != nil || folders[1].Role != mapi.RoleInbox || !folders[1].Findings.Has(mapi.RoleByName) || folders[2].Role != "" || folders[3].Role != "" {
		t.Errorf("got %+v, %v", folders, err)
	}
}

func TestAFolderNameInUntypedBase64(t *testing.T) {
	answer := row("UID", "a", "DISPLAY_NAME", "\nUGzkbmU=\n") + row("UID", "b", "DISPLAY_NAME", "UGzkbmU=") + row("UID", "c", "DISPLAY_NAME", "Inbox")
	folders, err := script{"": answer}.store(t).folderList(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"Pläne", "UGzkbmU=", "Inbox"} {
		if got := folders[i]; got.Name != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

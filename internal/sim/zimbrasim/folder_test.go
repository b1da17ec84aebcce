package zimbrasim

import (
	"fmt"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/assert"
)

func (s *site) folder(path string) Folder {
	s.t.Helper()
	f, found := s.Mailbox(ann).Snapshot().Folder(path)
	if !found {
		s.t.Fatalf("no folder %s", path)
	}
	return f
}

func TestFolderNames(t *testing.T) {
	s := newSite(t, Options{})
	for _, test := range []struct{ name, fie, want string }{
		{"Entwürfe", "0", ""},
		{"ENTWÜRFE", "0", "mail.ALREADY_EXISTS"},
		{"ENTWÜRFE", "1", ""},
		{"Entwurfe", "0", "mail.ALREADY_EXISTS"},
		{"Entwurfe", "1", "mail.NO_SUCH_FOLDER"},
		{"Inbox ", "0", "mail.ALREADY_EXISTS"},
		{"a:b", "0", "mail.INVALID_NAME"},
		{strings.Repeat("n", 256), "0", "mail.INVALID_NAME"},
		{"😀", "0", "service.FAILURE"},
	} {
		got := s.soap(`<CreateFolderRequest><folder l="1" name="%s" fie="%s"/></CreateFolderRequest>`, test.name, test.fie)
		expect(t, test.name, strings.TrimSpace(got.value("Code")), test.want)
	}
}

func TestAGrantCopiesWhatTheFolderInherits(t *testing.T) {
	s := newSite(t, Options{Groups: []Group{{Address: "team@example.org", Members: []string{bob}}}})
	user := s.Mailbox(ann)
	id, err := user.CreateFolder("/A/B", "")
	assert.NoError(t, err, user.ShareFolder("/A", "team@example.org", "r"), user.ShareFolder("/A/B", "typo@example.org", "wr"))
	expect(t, "grants", fmt.Sprint(s.folder("/A/B").Grants), "[{grp team@example.org r} {guest typo@example.org rw}]")

	look := func() string {
		return s.as(bob).with(`<account by="name">`+ann+`</account>`).soap(`<GetFolderRequest><folder l="%d"/></GetFolderRequest>`, id).value("folder@perm")
	}
	expect(t, "a member's rights", look(), "r")
	s.soap(`<FolderActionRequest><action op="update" id="%d"><acl/></action></FolderActionRequest>`, id)
	expect(t, "after an empty ACL", look(), "")
	s.soap(`<FolderActionRequest><action op="update" id="%d" f="*"/></FolderActionRequest>`, id)
	expect(t, "after flags without i", look(), "r")
}

func TestMountpoints(t *testing.T) {
	s := newSite(t, Options{})
	mount := `<CreateMountpointRequest><link l="1" name="Bob" owner="` + bob + `" path="/Inbox"/></CreateMountpointRequest>`
	expect(t, "before the grant", s.soap("%s", mount).value("Code"), " service.PERM_DENIED")
	_, err := s.Mailbox(bob).Receive(note)
	assert.NoError(t, err, s.Mailbox(bob).ShareFolder("/Inbox", ann, "r"), s.Mailbox(ann).AddBrokenMountpoint("/Gone", bob))
	s.soap("%s", mount)
	expect(t, "link", *s.folder("/Bob").Link, Link{bob, "/Inbox"})
	expect(t, "through the link", s.search("", "in:Bob"), s.Mailbox(bob).AccountID()+":257")
	expect(t, "broken", s.soap(`<GetFolderRequest tr="1"/>`).value("link@broken"), "1")
}

func TestDeletingAFolderTakesItsContent(t *testing.T) {
	s := newSite(t, Options{})
	user := s.Mailbox(ann)
	_, err := user.CreateFolder("/A/B", "")
	assert.NoError(t, err, user.RenameFolder("/A", "C"))
	s.soap("%s", batch(addMsg(`l="/C/B"`, note), addMsg(`l="/C/B"`, note)))
	guarded := s.with(fmt.Sprintf(`<change token="%d" type="mod"/>`, s.messages()[0].Modified))
	expect(t, "guarded", guarded.soap(`<FolderActionRequest><action op="delete" id="257"/></FolderActionRequest>`).value("Code"), " mail.MODIFY_CONFLICT")
	expect(t, "left by the guard", s.folder("/C/B").Count, 1)
	assert.NoError(t, user.DeleteFolder("/C"))
	expect(t, "bytes left", user.Snapshot().Used, 0)
	expect(t, "a system folder", user.DeleteFolder("/Inbox") != nil, true)
}

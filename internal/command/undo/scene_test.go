package undo

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// scene is Anna's mailbox, with one item of each sort and a folder that Bernd may read.
type scene struct {
	*testrig.Rig
	t   *testing.T
	box *zimbrasim.Mailbox
	// The contents of both mailboxes.
	fresh, migrated []string
}

func unmigrated(t *testing.T) *scene {
	build, store := company.NewBuilder(1, company.Anna), swapsim.NewMailbox("anna", 0)
	project := store.AddFolder("", "Project", "IPF.Note")
	store.AddFolder(store.AddFolder("", "Outer", "IPF.Note"), "Inner", "IPF.Note")
	store.SetACL(project, map[string]uint32{"bernd": company.Reviewer})
	store.Add(project, company.Categorize(build.Mail(), "Red"))
	store.Add(store.FolderID("Inbox"), build.Mail())
	contact := build.Contact()
	store.Add(store.FolderID("Contacts"), build.DistList(company.ContactMember(store.Add(store.FolderID("Contacts"), contact), contact)))
	store.Add(store.FolderID("Calendar"), build.WeeklySince2006())
	store.Add(store.FolderID("Tasks"), build.Task())
	s := &scene{Rig: testrig.Of(t, store, swapsim.NewMailbox("bernd", 0)), t: t}
	s.Only, s.box = []string{"anna"}, s.Mailbox("anna")
	s.fresh = s.contents()
	return s
}

func newScene(t *testing.T) *scene {
	s := unmigrated(t)
	s.Migrate()
	s.migrated = s.contents()
	return s
}

func (s *scene) contents() []string { return slices.Concat(s.Contents("anna"), s.Contents("bernd")) }

func (s *scene) expect(when string, want []string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.contents()); diff != "" {
		s.t.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}

func (s *scene) expectFresh() {
	s.t.Helper()
	s.expect("after undo", s.fresh)
	if root := s.box.Snapshot().Folders[0]; len(root.Metadata) > 0 {
		s.t.Errorf("%s keeps %v", root.Path, root.Metadata)
	}
	if hidden := s.box.HiddenFolders(); hidden != nil {
		s.t.Errorf("hidden folders are left: %v", hidden)
	}
}

func (s *scene) must(err error) {
	s.t.Helper()
	assert.NoError(s.t, err)
}

func (s *scene) message(folder string) int {
	messages := s.box.Snapshot().Messages
	return messages[slices.IndexFunc(messages, func(m zimbrasim.Message) bool { return m.Folder == folder })].ID
}

// addHiddenMail adds a message that the folder's count leaves out.
func (s *scene) addHiddenMail() error {
	setup := s.Setup()
	setup.Patience.Waiting = func(string) func() { return func() {} }
	server, err := account.Connect(s.t.Context(), setup.Config, setup.Patience)
	s.must(err)
	zimbra, err := server.Mailbox(s.t.Context(), setup.Config.Mailboxes[0])
	s.must(err)
	folder, _ := s.box.Snapshot().Folder("/Outer/Inner")
	_, err = zimbra.RunOne(s.t.Context(), zimbraclient.AddMessage{Folder: zimbraclient.ID(folder.ID), Message: zimbraclient.Message{
		Flags: "x", MIME: stream.Content{Write: func(w io.Writer) error { _, err := io.WriteString(w, "Subject: mine\r\n\r\n"); return err }},
	}})
	return err
}

func agree(*Result) bool { return true }

func (s *scene) undo() *Result {
	s.t.Helper()
	result, err := Run(s.t.Context(), s.Setup(), agree)
	if err != nil || !result.Clean {
		s.t.Fatalf("undo: %v, %+v", err, result.Mailboxes[0].Stop)
	}
	return result
}

func kept(result *Result) (codes []string) {
	for _, group := range result.Mailboxes[0].Kept {
		codes = append(codes, fmt.Sprint(group.Code, " ", group.Count))
	}
	slices.Sort(codes)
	return codes
}

func (s *scene) countWrites() *atomic.Int32 {
	writes := new(atomic.Int32)
	s.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if call.Writes {
			writes.Add(1)
		}
		return zimbrasim.Failure{}
	})
	return writes
}

package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestThePageNamesTheItemAndNotItsSubject(t *testing.T) {
	s := newScene(t, swapsim.Options{})
	s.must(s.box.RenameFolder("/Empty", "<b>\u202e"))
	s.must(s.box.Move(s.message(), "/<b>\u202e"))
	result := run(t, s.Rig, false)
	texts := s.texts(result)
	for _, text := range texts {
		if !strings.Contains(text, s.mail) || !strings.Contains(text, "Not ready for sign-off: 1 difference") ||
			strings.Contains(text, s.box.Snapshot().Messages[0].Header("Subject")) || strings.Contains(text, "\u202e") {
			t.Error(text)
		}
	}
	if info, _ := os.Stat(result.Path); !strings.Contains(texts[0], "is in &lt;b&gt;") || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode %v, or a name that is not escaped", info.Mode())
	}
}

func TestTheFilesStaySmall(t *testing.T) {
	var v verifier
	for range 1_000_000 {
		v.addCase(report.Place{Mailbox: "anna", Folder: "Inbox", Object: "m1"}, missing.With(""))
	}
	result := &Result{State: report.Finished, Differences: v.cases, Mailboxes: make([]MailboxResult, 1)}
	for i := range 2 * foldersOnPage {
		result.Mailboxes[0].Folders = append(result.Mailboxes[0].Folders, FolderResult{SourcePath: fmt.Sprint("Folder ", i)})
	}
	result.Mailboxes[0].Folders[2*foldersOnPage-1].Different = 1
	dir := testrig.TempDir(t)
	if err := result.write(dir); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(result.Path)
	data, _ := os.ReadFile(filepath.Join(dir, "verify.json"))
	if len(page) > 2<<20 || len(data) > 4<<20 || !strings.Contains(string(page), "999,900 more") || !strings.Contains(string(page), "Folder 9999") {
		t.Errorf("%d and %d bytes, or something is not named", len(page), len(data))
	}
}

package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/assert"
)

func open(t *testing.T, dir string) *File {
	t.Helper()
	file, err := Open(dir, "test")
	assert.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

// fill writes more than a page of items, and gives them with the file's bytes.
func fill(t *testing.T, count int) (map[finding.Key]*Item, []byte) {
	dir := t.TempDir()
	file := open(t, dir)
	mailbox, items := file.Mailbox("Anna"), map[finding.Key]*Item{}
	var changes []Change
	for i := range count {
		key := finding.NewKey("anna", fmt.Sprint(i))
		items[key] = &Item{Object: fmt.Sprint(i), Kind: finding.Mail, Copies: []Copy{{ID: ID(300 + i)}}}
		changes = append(changes, mailbox.Items.Put(key, items[key]))
	}
	assert.NoError(t, mailbox.Commit(changes...))
	assert.NoError(t, file.Close())
	data, err := os.ReadFile(filepath.Join(dir, FileName))
	assert.NoError(t, err)
	return items, data
}

func withFile(t *testing.T, data []byte) string {
	dir := t.TempDir()
	assert.NoError(t, os.WriteFile(filepath.Join(dir, FileName), data, 0o600))
	return dir
}

func TestRecordsComeBackAcrossPages(t *testing.T) {
	want, data := fill(t, 2*pageSize+1)
	file := open(t, withFile(t, data))
	got, err := file.Mailbox("ANNA").Items.Load()
	assert.NoError(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	assert.NoError(t, file.Mailbox("anna").Forget())
	if !file.IsEmpty() {
		t.Error("a forgotten mailbox is still there")
	}
}

// Whatever the damage, the file is whole, an earlier commit, or set aside.
func TestDamageNeverGivesWrongRecords(t *testing.T) {
	want, data := fill(t, 300)
	random, setAside := rand.New(rand.NewPCG(1, 2)), 0
	used := len(bytes.TrimRight(data, "\x00"))
	for round := range 300 {
		damaged, at := bytes.Clone(data), 1+random.IntN(used-1)
		switch round % 3 {
		case 0:
			damaged = damaged[:at]
		case 1:
			damaged[at] ^= 1 << random.IntN(8)
		default:
			clear(damaged[at:min(at+4096, len(damaged))])
		}
		file := open(t, withFile(t, damaged))
		got, err := file.Mailbox("anna").Items.Load()
		assert.NoError(t, err)
		if file.SetAside != "" {
			setAside++
		}
		if len(got) > 0 && !cmp.Equal(want, got) {
			t.Fatalf("round %d, offset %d: %d wrong records", round, at, len(got))
		}
		assert.NoError(t, file.Close())
	}
	if setAside < 100 {
		t.Errorf("only %d files were set aside", setAside)
	}
}

func TestHolderIsNamed(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	_, err := Open(dir, "other")
	if held, ok := errors.AsType[*HeldError](err); !ok || held.PID != os.Getpid() || !strings.Contains(err.Error(), "e4l2zimbra test") {
		t.Errorf("got %v", err)
	}
}

func TestNewerFormatIsRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	file := open(t, dir)
	assert.NoError(t, file.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(metaBucket), formatKey, FormatVersion+1) }))
	assert.NoError(t, file.Close())
	for range 2 {
		if _, err := Open(dir, "test"); !errors.Is(err, ErrNewerFormat) {
			t.Errorf("got %v", err)
		}
	}
}

func TestRemarksOutliveTheRun(t *testing.T) {
	dir := t.TempDir()
	file, want := open(t, dir), finding.List{finding.Rule{Code: "some", Summary: "It happened.", Remedy: "Mend it."}.With("here")}
	remarks, err := file.Mailbox("anna").Remarks(want)
	assert.NoError(t, err)
	assert.NoError(t, file.Close())
	if diff := cmp.Diff(want, open(t, dir).Mailbox("bernd").Findings(remarks)); diff != "" {
		t.Error(diff)
	}
}

func TestMissingRecordIsNoticed(t *testing.T) {
	items, data := fill(t, 3)
	dir := withFile(t, data)
	file := open(t, dir)
	mailbox := file.Mailbox("anna")
	first, second := finding.NewKey("anna", "0"), finding.NewKey("anna", "1")
	assert.NoError(t, mailbox.Commit(mailbox.Items.Delete(first), mailbox.Items.Put(second, items[first])))
	assert.NoError(t, file.Close())
	if file = open(t, dir); file.SetAside != "" {
		t.Fatal("ordinary changes count as damage")
	}
	assert.NoError(t, file.db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket(mailboxesBucket).Bucket([]byte("anna")).Bucket([]byte("items")).Delete(second[:])
	}))
	assert.NoError(t, file.Close())
	if open(t, dir).SetAside == "" {
		t.Error("the loss went unnoticed")
	}
}

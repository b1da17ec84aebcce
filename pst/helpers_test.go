package pst

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
)

const subjectTag = 0x0037001F

func mail(subject string) *bag.Bag {
	return bag.New().Set(0x001A001F, "IPM.Note").Set(subjectTag, subject).Set(0x0E070003, 1)
}

// inboxFile has an Inbox with the items, and below it the folder Old with one mail.
func inboxFile(items ...*bag.Bag) (*pstsim.File, *pstsim.Folder) {
	file := &pstsim.File{}
	inbox := file.Top.AddFolder("Inbox", "IPF.Note").Add(items...)
	inbox.Role = pstsim.Inbox
	inbox.AddFolder("Old", "IPF.Note").Add(mail("old"))
	return file, inbox
}

func write(t testing.TB, file *pstsim.File) (path string, written *pstsim.Result) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "test.pst")
	written, err := file.Write(path)
	assert.NoError(t, err)
	return path, written
}

func open(t testing.TB, path string) *File {
	t.Helper()
	file, err := Open(path, codepage.Western)
	assert.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	return file
}

func codeOf(err error) string {
	found, _ := errors.AsType[finding.Finding](err)
	return found.Code
}

// outcomes reads a whole file, and gives each item's subject, or the code of each failure, after its folder's name.
func outcomes(ctx context.Context, file *File) (lines []string) {
	tree, err := file.Folders(ctx, nil)
	if err != nil {
		return []string{codeOf(err)}
	}
	for _, folder := range tree {
		if folder.LostSubfolders != nil {
			lines = append(lines, folder.Name+": subfolders, "+codeOf(folder.LostSubfolders))
		}
		listing, err := file.List(ctx, folder.ID, -1)
		if err != nil {
			lines = append(lines, folder.Name+": "+codeOf(err))
			continue
		}
		if listing.Shortfall != nil {
			lines = append(lines, folder.Name+": short, "+listing.Shortfall.Code)
		}
		for _, row := range listing.Rows {
			if item, err := file.Item(ctx, row.ID, mapi.MemorySpool{}); err != nil {
				lines = append(lines, folder.Name+": item "+codeOf(err))
			} else {
				lines = append(lines, folder.Name+": "+item.Props.Text(pid.Subject))
			}
		}
	}
	return lines
}

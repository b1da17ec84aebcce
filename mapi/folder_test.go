package mapi

import "testing"

func TestAMailFolderIsKnownByItsClass(t *testing.T) {
	for class, want := range map[string]bool{
		"": true, "IPF.Note": true, "ipf.note.OutlookHomepage": true, "IPF.Imap": true,
		"IPF.StickyNote": false, "IPF.Journal": false, "ipf.contact": false, "IPF.Configuration": false,
	} {
		if got := (Folder{Class: class}).HoldsMail(); got != want {
			t.Errorf("%q: %v", class, got)
		}
	}
}

package config

import (
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
)

func TestFolderFilter(t *testing.T) {
	f := mustLoad(t, minimal+"filter: {folders: [/INBOX/, entwürfe, a/b, Typo], exclude_folders: [inbox/Lists]}\n", "").Filter
	for path, want := range map[string]bool{
		"Inbox": true, "Inbox|Work|2020": true, "Inbox|Lists": false, "Inbox|Lists|Go": false, "Inbox2": false, "Inbox/Outbox": false,
		"ENTWU\u0308RFE |2020": true, "a/b": true, "a|b|c": true, "a": false, "Old|Inbox": false,
	} {
		if got := f.Folder(strings.Split(path, "|")); got != want {
			t.Errorf("Folder(%q) = %v", path, got)
		}
	}
	wantEqual(t, f.Unmatched(), []string{"Typo"})
}

func TestDatesCountWholeDaysInTheSourceZone(t *testing.T) {
	f := mustLoad(t, minimal+"filter: {since: 2020-03-29, until: 2020-03-29}\n", "").Filter
	for moment, want := range map[string]bool{
		"2020-03-28T22:59:59Z": false, "2020-03-28T23:00:00Z": true, "2020-03-29T21:59:59Z": true, "2020-03-29T22:00:00Z": false, "0001-01-01T00:00:00Z": true,
	} {
		if date, _ := time.Parse(time.RFC3339, moment); f.Date(date) != want {
			t.Errorf("Date(%s) = %v", moment, !want)
		}
	}
}

func TestKindsOfFilterAndRowBothApply(t *testing.T) {
	f := Filter{Kinds: []finding.Kind{finding.Mail, finding.Task}}
	row := Mailbox{Kinds: []finding.Kind{finding.Task, finding.Note}}
	wantEqual(t, []bool{f.Kind(finding.Task, row), f.Kind(finding.Mail, row), f.Kind(finding.Note, row), f.Kind(finding.Mail, Mailbox{})},
		[]bool{true, false, false, true})
}

func TestZeroFilterPassesEverything(t *testing.T) {
	var f Filter
	wantEqual(t, []bool{f.Folder(nil), f.Kind(finding.Other, Mailbox{}), f.Date(time.Now())}, []bool{true, true, true})
}

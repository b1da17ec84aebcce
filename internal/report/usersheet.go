package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/report/page"
)

const (
	maxSheetRows = 200
	// sheetsFile remembers each mailbox's facts, because a user's sheet also
	// shows what others share, and they may have moved in another run.
	sheetsFile = "sheets.json"
)

var (
	//go:embed usersheet.html
	sheetHTML     string
	sheetTemplate = page.MustParse(sheetHTML, map[string]any{"rights": rightsText, "onBehalf": onBehalfCommand})
)

// sheet is what a user needs to know of one source on the first day.
type sheet struct {
	Account   string                 `json:"account"`
	Into      string                 `json:"into,omitempty"`
	Version   string                 `json:"version"`
	Written   time.Time              `json:"written"`
	Complete  bool                   `json:"complete"`
	Counts    Counts                 `json:"counts"`
	Filtered  int                    `json:"filtered"`
	Renamed   Listing[FolderReport]  `json:"renamed"`
	Failures  Listing[PlacedFinding] `json:"failures"`
	Shares    []Share                `json:"shares"`
	Delegates []string               `json:"delegates"`
}

// Arrived counts the items that are in Zimbra.
func (s sheet) Arrived() int {
	return s.Counts.Moved() + s.Counts.AlreadyMigrated + s.Counts.Existing + s.Counts.Conflicts
}

// sheetPage shows all sources of one account.
type sheetPage struct {
	page.Head
	// Own is nil until the account's own store has begun.
	Own              *sheet
	Archives         []sheet
	Incomplete       bool
	Failed, Filtered int
	Renamed          Listing[FolderReport]
	Failures         Listing[PlacedFinding]
	Given            Listing[Share]
	Received         Listing[ownedShare]
}

// ownedShare is a share with the mailbox that gives it.
type ownedShare struct {
	Owner string
	Share
}

func (w *Writer) writeSheets(report *Report) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	dir := filepath.Join(w.options.Dir, sheetsFolder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	sheets := readMap[sheet](filepath.Join(dir, sheetsFile))
	for i, m := range report.Mailboxes {
		key := m.key()
		s, known := sheets[key]
		if m.State == Queued && !known {
			continue
		}
		// Delegates show in their own mail, so a run without them does not see them.
		delegates := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Delegates, m.Delegates))))
		// Part of a pass knows less than an earlier whole one.
		if m.State == Finished || m.State != Queued && !s.Complete {
			s = newSheet(m, w.mailboxes[i])
		}
		s.Delegates, s.Version = delegates, report.Version
		sheets[key] = s
	}
	return saveSheets(dir, sheets)
}

// saveSheets writes a page for each account, and the facts for later runs.
func saveSheets(dir string, sheets map[string]sheet) error {
	received := sharesByGrantee(sheets)
	byName := map[string][]sheet{}
	for _, s := range sheets {
		byName[sheetName(s.Account)] = append(byName[sheetName(s.Account)], s)
	}
	for name, sources := range byName {
		if err := sheetTemplate.Write(filepath.Join(dir, name), newSheetPage(sources, received)); err != nil {
			return err
		}
	}
	return atomicfile.WriteJSON(filepath.Join(dir, sheetsFile), sheets)
}

func newSheet(m MailboxReport, recorded *Mailbox) sheet {
	return sheet{
		Account: m.Target, Into: m.Into, Written: time.Now(), Complete: m.State == Finished, Counts: m.Counts, Filtered: recorded.filtered,
		Renamed: firstOf(renamed(m.Folders), maxSheetRows), Failures: sortedByPlace(recorded.failures), Shares: m.Shares,
	}
}

func renamed(folders []FolderReport) []FolderReport {
	return slices.DeleteFunc(slices.Clone(folders), func(f FolderReport) bool { return len(f.Reasons) == 0 })
}

func sharesByGrantee(sheets map[string]sheet) map[string][]ownedShare {
	received := map[string][]ownedShare{}
	for _, key := range slices.Sorted(maps.Keys(sheets)) {
		for _, share := range sheets[key].Shares {
			if share.Withheld == "" {
				grantee := strings.ToLower(strings.TrimPrefix(share.Grantee, "@"))
				received[grantee] = append(received[grantee], ownedShare{Owner: sheets[key].Account, Share: share})
			}
		}
	}
	return received
}

func newSheetPage(sources []sheet, received map[string][]ownedShare) sheetPage {
	slices.SortFunc(sources, func(a, b sheet) int { return cmp.Compare(a.Into, b.Into) })
	newest := slices.MaxFunc(sources, func(a, b sheet) int { return a.Written.Compare(b.Written) })
	account := strings.ToLower(newest.Account)
	_, domain, _ := strings.Cut(account, "@")
	fromOthers := slices.DeleteFunc(slices.Concat(received[account], received[domain]), func(share ownedShare) bool { return share.Owner == newest.Account })
	p := sheetPage{
		Head:     page.Head{Title: "Your mailbox in Zimbra", Subject: newest.Account, Time: newest.Written, Version: newest.Version},
		Received: firstOf(fromOthers, maxSheetRows),
	}
	for _, s := range sources {
		if s.Into == "" {
			p.Own, p.Given = &s, firstOf(s.Shares, maxSheetRows)
		} else {
			p.Archives = append(p.Archives, s)
		}
		p.Incomplete = p.Incomplete || !s.Complete
		p.Failed += s.Counts.Failed
		p.Filtered += s.Filtered
		p.Renamed = joined(p.Renamed, s.Renamed)
		p.Failures = joined(p.Failures, s.Failures)
	}
	return p
}

func joined[T any](a, b Listing[T]) Listing[T] {
	return Listing[T]{Entries: slices.Concat(a.Entries, b.Entries), LeftOff: a.LeftOff + b.LeftOff}.first(maxSheetRows)
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9@._-]|^[.-]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// sheetName is a file name on every system, and differs for different accounts.
func sheetName(account string) string {
	const longest = 100
	account = strings.ToLower(account)
	name := unsafeInName.ReplaceAllString(account, "_")
	if name != account || name == "" || len(name) > longest {
		digest := sha256.Sum256([]byte(account))
		name = fmt.Sprintf("%.*s-%x", longest, name, digest[:4])
	}
	return name + ".html"
}

// onBehalfCommand is a line for a POSIX shell on the Zimbra server.
func onBehalfCommand(owner, delegate string) string {
	return fmt.Sprintf("zmprov grantRight account %s usr %s sendOnBehalfOf", shellWord(owner), shellWord(delegate))
}

var plainWord = regexp.MustCompile(`^[\w@.+-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var rightNames = map[rune]string{
	'r': "read", 'w': "edit", 'i': "add", 'd': "delete", 'x': "answer invitations",
	'a': "share", 'p': "see private items", 'f': "see free and busy times", 'c': "add folders",
}

// rightsText spells out Zimbra's letters. Anything else stays as it is.
func rightsText(letters string) string {
	var names []string
	for _, letter := range letters {
		if rightNames[letter] == "" {
			return letters
		}
		names = append(names, rightNames[letter])
	}
	return strings.Join(names, ", ")
}

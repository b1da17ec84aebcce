package report

import (
	"fmt"
	"strings"
	"testing"

	"e4l2zimbra/finding"
)

func TestGroupsPrintAsCauseCasesAndRemedy(t *testing.T) {
	var groups Groups[Case]
	groups.Of(finding.Rule{Code: "note", Severity: finding.Info, Summary: "A note.", Remedy: "None."}).Add(Case{}, 50, 6)
	groups.Of(full).Add(Case{Detail: "odd\x1b[2J"}, 1, 6)
	for i := range 8 {
		groups.Of(oversize).Add(Case{Place{Mailbox: "ada", Object: fmt.Sprint(i)}, "big"}, 1, 6)
	}
	groups.Sort()
	var text strings.Builder
	groups.Print(&text, func(g Group[Case]) string { return fmt.Sprint(g.Count, "/", len(g.Cases)) })
	wantEqual(t, text.String(), `
8/6: The item is too large.
  ada, item 0: big
  ada, item 1: big
  ada, item 2: big
  ada, item 3: big
  ada, item 4: big
  and 3 more
  Remedy: Raise the limit.

1/1: The account is full.
  odd\x1b[2J
  Remedy: Raise the quota.

50/1: A note.
`)
}

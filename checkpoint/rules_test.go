package checkpoint

import (
	"encoding/json"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/assert"
)

func TestRemarkKeepsItsAddress(t *testing.T) {
	file := open(t, t.TempDir())
	remarks, err := file.Mailbox("anna").Remarks(finding.List{{Rule: finding.Rule{Code: "some"}, Detail: "in words", Address: "new@example.org"}})
	assert.NoError(t, err)
	stored, err := json.Marshal(remarks)
	assert.NoError(t, err)
	for record, want := range map[string]string{
		string(stored): "new@example.org",
		// Older records have no address.
		`[{"code":"unresolved-address","detail":"/o=old/cn=dee"}]`: "/o=old/cn=dee",
		`[{"code":"sent-as-delegate","detail":"bob@example.org"}]`: "bob@example.org",
		`[{"code":"damaged-rtf","detail":"it is cut short"}]`:      "",
	} {
		var read []Remark
		assert.NoError(t, json.Unmarshal([]byte(record), &read))
		if got := file.Mailbox("anna").Findings(read)[0].Address; got != want {
			t.Errorf("%s gives the address %q, want %q", record, got, want)
		}
	}
}

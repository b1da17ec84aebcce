package account

import (
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/testutil/assert"
)

func TestAccountsOwnStoreGoesBeforeItsArchives(t *testing.T) {
	rows := map[string]config.Mailbox{
		"old":   {Target: "anna", Into: []string{"Old"}},
		"bernd": {Target: "bernd"},
		"anna":  {Target: "anna"},
		"edgar": {Target: "anna", Into: []string{"Edgar"}},
	}
	groups := ByAccount([]string{"old", "bernd", "anna", "edgar"}, func(source string) config.Mailbox { return rows[source] })
	assert.Equal(t, "groups", groups, [][]string{{"anna", "old", "edgar"}, {"bernd"}})
}

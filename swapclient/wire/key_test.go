package wire

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/mapi/pid"
)

func TestParseKey(t *testing.T) {
	custom := pid.ID{Set: pid.SetPublicStrings, Name: "#Cost 0x10, net"}
	for text, want := range map[string]Key{
		"PR_SUBJECT":                          {pid.Subject, pid.String, false},
		"PR_SUBJECT_A":                        {pid.Subject, pid.String8, true},
		"PR_BODY_HTML_W":                      {pid.HTML, pid.String, true},
		"PR_0x0037001e":                       {pid.Subject, pid.String8, true},
		"0x0037001F":                          {pid.Subject, pid.String, true},
		"PR_0x00370000":                       {pid.Subject, pid.String, false},
		"PR_ROWID":                            {pid.ID{Number: 0x3000}, pid.Int32, false},
		"MAPI_0000E6C1 340510x000B":           {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000e6c1\x00340510x000b":        {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000E6C1\xa0340510x000B":        {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000E6C1::340510x000B":          {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000E6C1340510x000B":            {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000E6C1x340510x000B":           {pid.ReminderSet, pid.Bool, true},
		"MAPI_0000E6C1 34051":                 {pid.ReminderSet, pid.Bool, false},
		"MAPI_00005328_Keywords0x101E":        {pid.Keywords, pid.Multi | pid.String8, true},
		"MAPI_00005328Keywords0x101F":         {pid.Keywords, pid.Multi | pid.String, true},
		"MAPI_00005328 #Cost 0x10, net0x0005": {custom, pid.Float64, true},
		"MAPI_zzzzzzzz 10x0003":               {ID: pid.ID{Name: "MAPI_zzzzzzzz 10x0003"}},
		"PR_NO_SUCH_TAG":                      {ID: pid.ID{Name: "PR_NO_SUCH_TAG"}},
	} {
		if got := ParseKey(text); got != want {
			t.Errorf("ParseKey(%q) = %#v, want %#v", text, got, want)
		}
	}
}

func TestEveryAliasIsAProperty(t *testing.T) {
	for alias, name := range aliases {
		if id, ok := pid.ByName(name); !ok || ParseKey(alias).ID != id {
			t.Errorf("%s is not %s", alias, name)
		}
	}
}

func TestKeyCacheIsBounded(t *testing.T) {
	for i := range 2 * maxCachedKeys {
		ParseKey(fmt.Sprint("key", i))
	}
	cached := 0
	for range keyCache.Range {
		cached++
	}
	if cached != maxCachedKeys {
		t.Errorf("%d keys are cached, want %d", cached, maxCachedKeys)
	}
}

func FuzzParseKey(f *testing.F) {
	for _, seed := range []string{"PR_BODY_W", "PR_0x10800003", "MAPI_0000E6C1 340510x000B", "MAPI_00005328 a0x001F"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		key := ParseKey(text)
		if key != parseKey(text) || key.ID == (pid.ID{}) && text != "" {
			t.Errorf("ParseKey(%q) = %#v", text, key)
		}
	})
}

// Reports, overrides and migrated mails hold these names, in this order.
func TestANamedPropertyKeepsTheServersNameAndOrder(t *testing.T) {
	want := []string{"Other", "PR_0x6801", "MAPI_00000001 9", "MAPI_00000001 10", "MAPI_00005328 Cost", "MAPI_00006000 a", "MAPI_0000E6C1 7", "MAPI_0000FFFF 1"}
	var ids []pid.ID
	for _, name := range slices.Backward(want) {
		ids = append(ids, ParseKey(strings.Replace(name, "PR_0x6801", "PR_0x68010003", 1)).ID)
	}
	slices.SortFunc(ids, pid.Compare)
	if got := fmt.Sprint(ids); got != fmt.Sprint(want) {
		t.Errorf("got %s", got)
	}
}

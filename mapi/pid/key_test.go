package pid

import (
	"fmt"
	"testing"
)

func TestParseKey(t *testing.T) {
	custom := ID{Set: SetPublicStrings, Name: "#Cost 0x10, net"}
	for text, want := range map[string]Key{
		"PR_SUBJECT":                          {Subject, String, false},
		"PR_SUBJECT_A":                        {Subject, String8, true},
		"PR_BODY_HTML_W":                      {HTML, String, true},
		"PR_0x0037001e":                       {Subject, String8, true},
		"0x0037001F":                          {Subject, String, true},
		"PR_0x00370000":                       {Subject, String, false},
		"PR_ROWID":                            {ID{Number: 0x3000}, Int32, false},
		"MAPI_0000E6C1 340510x000B":           {ReminderSet, Bool, true},
		"MAPI_0000e6c1\x00340510x000b":        {ReminderSet, Bool, true},
		"MAPI_0000E6C1\xa0340510x000B":        {ReminderSet, Bool, true},
		"MAPI_0000E6C1::340510x000B":          {ReminderSet, Bool, true},
		"MAPI_0000E6C1340510x000B":            {ReminderSet, Bool, true},
		"MAPI_0000E6C1x340510x000B":           {ReminderSet, Bool, true},
		"MAPI_0000E6C1 34051":                 {ReminderSet, Bool, false},
		"MAPI_00005328_Keywords0x101E":        {Keywords, Multi | String8, true},
		"MAPI_00005328Keywords0x101F":         {Keywords, Multi | String, true},
		"MAPI_00005328 #Cost 0x10, net0x0005": {custom, Float64, true},
		"MAPI_zzzzzzzz 10x0003":               {ID: ID{Name: "MAPI_zzzzzzzz 10x0003"}},
		"PR_NO_SUCH_TAG":                      {ID: ID{Name: "PR_NO_SUCH_TAG"}},
	} {
		if got := ParseKey(text); got != want {
			t.Errorf("ParseKey(%q) = %#v, want %#v", text, got, want)
		}
	}
}

func TestEveryAliasIsAProperty(t *testing.T) {
	for alias, name := range aliases {
		if id, ok := byName[name]; !ok || ParseKey(alias).ID != id {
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
		if key != parseKey(text) || key.ID == (ID{}) && text != "" {
			t.Errorf("ParseKey(%q) = %#v", text, key)
		}
	})
}

package finding

import "testing"

// The value is base32 of the first 15 bytes of SHA-256("anna\0m0001").
func TestKeyNeverChanges(t *testing.T) {
	const want = "ugmq44zu4v4fjyz3x7hw3tod"
	if got := NewKey("Anna", "m0001").String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if parsed, err := ParseKey(want); err != nil || parsed != NewKey("anna", "m0001") {
		t.Errorf("parsed as %v, %v", parsed, err)
	}
}

func TestKeysDiffer(t *testing.T) {
	if NewKey("anna", "m1") == NewKey("anna", "M1") || NewKey("ab", "c") == NewKey("a", "bc") {
		t.Error("two items have one key")
	}
}

func TestListHoldsEachCaseOnce(t *testing.T) {
	rule := Rule{Code: "some", Summary: "It happened."}
	var list List
	for _, detail := range []string{"a", "b", "a"} {
		list.Add(rule, "%s", detail)
	}
	list.Merge(rule.With("b"), rule.About("c"), rule.About("c"))
	if len(list) != 3 || list[2].Address != "c" || !list.Has(rule) || list[1].Error() != "It happened. (b)" {
		t.Errorf("got %v", list)
	}
}

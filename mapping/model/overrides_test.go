package model

import (
	"slices"
	"testing"

	"e4l2zimbra/mapping/address"
)

func TestOverrides(t *testing.T) {
	rules := []address.Override{{From: "/Inbox/Old/", To: "first"}, {From: "inbox/old", To: "second"}, {From: "Typo", To: "x"}}
	overrides := NewOverrides(rules)
	if to, ok := overrides.Lookup("Inbox/OLD"); !ok || to != "first" {
		t.Errorf("got %q, %v", to, ok)
	}
	if to, ok := overrides.Lookup("Inbox"); ok {
		t.Errorf("a prefix gives %q", to)
	}
	if unused := overrides.Unused(); !slices.Equal(unused, rules[1:]) {
		t.Errorf("unused: %v", unused)
	}
	var none *Overrides
	if _, ok := none.Lookup("Inbox"); ok || none.Unused() != nil {
		t.Error("nil has rules")
	}
}

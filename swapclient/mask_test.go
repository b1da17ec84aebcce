package swapclient

import (
	"strings"
	"testing"

	"e4l2zimbra/swapclient/internal/soap"
)

func TestMaskKeepsFormAndDropsContent(t *testing.T) {
	for source, kept := range map[string][]string{
		envelope(entries("Type", 5, "PR_SUBJECT", "secret 4711 sécret", "PR_BODY!", strings.Repeat("secret", 99), "secretkey", topID,
			"MAPI_00005328 secret0x001F", "<![CDATA[secret]]>", "ACL", "<secret>4711</secret>"+entries("secret", 1), "MAPI_0000E6C1 340510x000B", 1)): {
			"<key>Type</key><value>5<", "PR_SUBJECT", "<status>1<", topID, "MAPI_00005328 name20x001F", "MAPI_0000E6C1 340510x000B"},
		envelope(`<storageId who="secret">secret</storageId><data xsi:type="xsd:base64Binary">secretA=</data><!-- secret -->`): {`xsi:type="xsd:base64Binary">AAAAAAA=<`},
		faultEnvelope("<secret>secret</secret>"): {"e:Server"},
		"<html><secret>secret</secret></html>":   {"36 bytes"},
		"secret":                                 {"6 bytes"},
		envelope("<a>secret</a>")[:100]:          {"not whole SOAP"},
	} {
		var masked strings.Builder
		if err := Mask(&masked, strings.NewReader(source)); err != nil {
			t.Fatal(err)
		}
		got := masked.String()
		if strings.Contains(got, "cret") || strings.Contains(got, "4711") {
			t.Errorf("content shows in %s", got)
		}
		for _, want := range kept {
			if !strings.Contains(got, want) {
				t.Errorf("no %s in %s", want, got)
			}
		}
		var before, after entryList
		_, errBefore := soap.Decode(strings.NewReader(source), &before)
		_, errAfter := soap.Decode(strings.NewReader(got), &after)
		if len(before.entries) != len(after.entries) || (errBefore == nil) != (errAfter == nil) {
			t.Errorf("%d entries and %v became %d and %v", len(before.entries), errBefore, len(after.entries), errAfter)
		}
	}
}

package swapclient

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

// allRights has every bit of [MS-OXCPERM] 2.2.7.
const allRights = 0x1FFF

// parseACL reads a list or map of user name to rights mask. It gives all or nothing.
func (c *Client) parseACL(raw wire.Value) (acl []mapi.Permission, ok bool) {
	pairs, ok := pairsOf(parseIfRepr(raw))
	if !ok {
		return nil, false
	}
	for pair := range slices.Chunk(pairs, 2) {
		user := c.word(pair[0])
		rights, isNumber := wire.ParseInt(pair[1].Word())
		if user == "" || !isNumber || pair[1].Kind == wire.Bool || rights&^allRights != 0 {
			return nil, false
		}
		acl = append(acl, mapi.Permission{User: user, Rights: uint32(rights)})
	}
	return acl, true
}

// pairsOf flattens an ACL to user, rights, user, rights.
func pairsOf(raw wire.Value) (pairs []wire.Value, ok bool) {
	if raw.Kind != wire.List {
		return pairsInText(raw.Word())
	}
	if pair, ok := record(raw); ok {
		return pair, true
	}
	if isAlternating(raw.Members) {
		return raw.Members, true
	}
	for _, member := range raw.Members {
		if isMask(member) && !soap.IsListMember(member.Name) {
			pairs = append(pairs, wire.Value{Text: unescapeName(member.Name)}, member)
			continue
		}
		inner, ok := pairsOf(member)
		if !ok {
			return nil, false
		}
		pairs = append(pairs, inner...)
	}
	return pairs, true
}

func isMask(raw wire.Value) bool {
	_, isNumber := wire.ParseInt(raw.Word())
	return isNumber
}

var (
	userField   = words(`^(key|user(_?(name|id))?|name|uid|login|who|grantee|principal|(pr_)?member(_?name)?)$`)
	rightsField = words(`^(value|rights?(_?mask)?|mask|access|permissions?|(pr_)?member_?rights)$`)
)

// record reads a struct that has one member for the user and one for the rights.
func record(raw wire.Value) ([]wire.Value, bool) {
	var users, rights []wire.Value
	for _, member := range raw.Members {
		switch {
		case userField.MatchString(member.Name):
			users = append(users, member)
		case rightsField.MatchString(member.Name):
			rights = append(rights, member)
		}
	}
	return append(users, rights...), len(users) == 1 && len(rights) == 1
}

func isAlternating(members []wire.Value) bool {
	for i, member := range members {
		if isMask(member) != (i%2 == 1) || member.Kind == wire.List {
			return false
		}
	}
	return len(members)%2 == 0
}

var (
	pairText    = regexp.MustCompile(`^\s*([^'":=\[{(]+?)\s*[:=]\s*(\w+)\s*$`)
	escapedChar = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)
)

// pairsInText reads "anna:1275, bernd=1".
func pairsInText(text string) (pairs []wire.Value, ok bool) {
	if text == "None" {
		return nil, true
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		match := pairText.FindStringSubmatch(part)
		if match == nil {
			return nil, false
		}
		pairs = append(pairs, wire.Value{Text: match[1]}, wire.Value{Text: match[2]})
	}
	return pairs, true
}

// unescapeName undoes SOAP's way of putting any character into an element's name.
func unescapeName(name string) string {
	return escapedChar.ReplaceAllStringFunc(name, func(escape string) string {
		char, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(char))
	})
}

package zimbrasim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// condition is a compiled search query or a part of one.
type condition struct {
	matches func(*item) bool
	ids     []idRange // sorted and apart; nothing outside them matches
}

var anyID = []idRange{allIDs}

func where(matches func(*item) bool) condition { return condition{matches, anyID} }

type queryParser struct {
	*call
	tokens []string
	// located is set by a term that names a place, which lets Trash and Junk in.
	located bool
}

var queryToken = regexp.MustCompile(`[()]|-|(?:"(?:\\.|[^"\\])*"|\{[^}]*\}|[^\s()"])+|"`)

func badQuery(problem string) *Fault {
	return fault("mail.QUERY_PARSE_ERROR", "Couldn't parse query: %s", problem)
}

// compile may turn the call to another mailbox, if the query names a shared folder.
func (c *call) compile(query string) condition {
	p := &queryParser{call: c, tokens: queryToken.FindAllString(query, -1)}
	compiled := p.alternatives()
	if len(p.tokens) > 0 {
		throw(badQuery(query))
	}
	if p.located {
		return compiled
	}
	return both(compiled, where(func(it *item) bool { return !it.parent.within(trashID) && it.parent.id != junkID }))
}

func (p *queryParser) at(words ...string) bool {
	return len(p.tokens) > 0 && slices.Contains(words, strings.ToLower(p.tokens[0]))
}

func (p *queryParser) take(words ...string) bool {
	found := p.at(words...)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *queryParser) alternatives() condition {
	all := p.conjunction()
	for p.take("or", "||") {
		a, b := all, p.conjunction()
		all = condition{func(it *item) bool { return a.matches(it) || b.matches(it) }, merged(slices.Concat(a.ids, b.ids))}
	}
	return all
}

func (p *queryParser) conjunction() condition {
	all := p.clause()
	for len(p.tokens) > 0 && !p.at("or", "||", ")") {
		p.take("and", "&&")
		all = both(all, p.clause())
	}
	return all
}

func both(a, b condition) condition {
	ids := a.ids
	if slices.Equal(ids, anyID) {
		ids = b.ids
	}
	return condition{func(it *item) bool { return a.matches(it) && b.matches(it) }, ids}
}

func (p *queryParser) clause() condition {
	switch {
	case len(p.tokens) == 0 || p.at(")", `"`):
		throw(badQuery("a term is missing"))
	case p.take("-", "not"):
		negated := p.clause()
		return where(func(it *item) bool { return !negated.matches(it) })
	case p.take("("):
		inner := p.alternatives()
		if !p.take(")") {
			throw(badQuery("a bracket is not closed"))
		}
		return inner
	}
	term := p.tokens[0]
	p.tokens = p.tokens[1:]
	field, value, found := strings.Cut(term, ":")
	if !found || term[0] == '"' {
		field, value = "content", term
	}
	if strings.HasPrefix(value, `"`) {
		value = strings.ReplaceAll(strings.TrimSuffix(value[1:], `"`), `\"`, `"`)
	}
	return p.term(strings.ToLower(field), value)
}

func (p *queryParser) term(field, value string) condition {
	switch field {
	case "is", "has":
		return p.state(strings.ToLower(value))
	case "in", "under":
		return p.inFolder(p.box.folder(rootID).descend(value).id, field == "under")
	case "inid", "underid":
		if owner, _, qualified := strings.Cut(value, ":"); qualified && p.account(owner) != nil {
			p.box = p.account(owner).box
		}
		return p.inFolder(p.parseID(value), field == "underid")
	case "item":
		return p.itemIDs(strings.Trim(value, "{}"))
	case "tag":
		t := p.box.tagNamed(value)
		return where(func(it *item) bool { return slices.Contains(it.tags, t) })
	case "msgid":
		return p.indexed(func(it *item) bool { return strings.Trim(headerOf(it).get("Message-ID"), "<>") == value })
	case "subject", "from", "to", "cc":
		return p.containing(value, func(it *item) string { return fieldOf(it, field) })
	case "content", "contact":
		return p.containing(value, fullText)
	}
	if name, isHeader := strings.CutPrefix(field, "#"); isHeader {
		return p.containing(value, func(it *item) string { return fieldOf(it, name) })
	}
	panic(badQuery(field + ":" + value))
}

var flagStates = map[string]struct {
	letter rune
	set    bool
}{
	"unread": {'u', true}, "read": {'u', false}, "flagged": {'f', true}, "unflagged": {'f', false},
	"replied": {'r', true}, "unreplied": {'r', false}, "forwarded": {'w', true}, "unforwarded": {'w', false},
	"sent": {'s', true}, "received": {'s', false}, "draft": {'d', true}, "invite": {'v', true}, "attachment": {'a', true},
}

func (p *queryParser) state(name string) condition {
	if name == "anywhere" || name == "local" {
		p.located = p.located || name == "anywhere"
		return where(func(*item) bool { return true })
	}
	state, known := flagStates[name]
	if !known {
		throw(badQuery("is:" + name))
	}
	return where(func(it *item) bool { return it.flags.has(state.letter) == state.set })
}

// inFolder matches nothing if there is no such folder.
func (p *queryParser) inFolder(id int, below bool) condition {
	p.located = true
	if it := p.box.find(id, folderKind); it != nil && it.folder.link != nil {
		p.box, id = it.folder.link.owner.box, it.folder.link.remoteID
	}
	return where(func(it *item) bool { return it.parent.id == id || below && it.parent.within(id) })
}

// itemIDs reads "a--b" as a range, but "a-b" as an invite of the item a.
func (p *queryParser) itemIDs(list string) condition {
	if list == "all" {
		return where(func(*item) bool { return true })
	}
	var ids []idRange
	for entry := range strings.SplitSeq(list, ",") {
		low, high, isRange := strings.Cut(strings.TrimPrefix(strings.TrimSpace(entry), p.box.owner.id+":"), "--")
		if !isRange {
			low, _, _ = strings.Cut(low, "-")
			high = low
		}
		ids = append(ids, idRange{p.parseID(low), p.parseID(high)})
	}
	ids = merged(ids)
	return condition{func(it *item) bool {
		at, _ := slices.BinarySearchFunc(ids, it.id, func(r idRange, id int) int { return cmp.Compare(r.high, id) })
		return at < len(ids) && ids[at].low <= it.id
	}, ids}
}

func merged(ranges []idRange) (apart []idRange) {
	slices.SortFunc(ranges, func(a, b idRange) int { return cmp.Compare(a.low, b.low) })
	for _, r := range ranges {
		if last := len(apart) - 1; last >= 0 && r.low <= apart[last].high {
			apart[last].high = max(apart[last].high, r.high)
		} else if r.low <= r.high {
			apart = append(apart, r)
		}
	}
	return apart
}

package zimbrasim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const maxSearchLimit = 1000

// sortKey is the sort field of a hit: a number or a text.
type sortKey struct {
	number int64
	text   string
}

func bySubject(it *item) sortKey { return sortKey{text: strings.ToUpper(fieldOf(it, "subject"))} }

var sortKeys = map[string]func(*item) sortKey{
	"none": func(*item) sortKey { return sortKey{} },
	"id":   func(it *item) sortKey { return sortKey{number: int64(it.id)} },
	"date": func(it *item) sortKey { return sortKey{number: it.date * 1000} },
	"size": func(it *item) sortKey { return sortKey{number: it.size} },
	"subj": bySubject,
	"name": bySubject,
}

type hit struct {
	*item
	key sortKey
}

// search is one SearchRequest, read.
type search struct {
	*call
	request       *element
	condition     condition
	kinds         kind
	conversations bool
	showDeleted   bool
	window        window
	order         string
	descending    bool
}

func (c *call) search(request, response *element) {
	s := search{call: c, request: request, condition: c.compile(request.need("query")), window: windowOf(request)}
	s.showDeleted = request.is("includeTagDeleted")
	s.readTypes(cmp.Or(request.get("types"), "conversation"))
	sortBy := cmp.Or(request.get("sortBy"), "dateDesc")
	s.order, s.descending = strings.CutSuffix(strings.TrimSuffix(strings.ToLower(sortBy), "asc"), "desc")
	if sortKeys[s.order] == nil {
		throw(invalid("invalid sort order: %s", sortBy))
	}
	offset, limit := max(request.count("offset", 0), 0), request.count("limit", 10)
	if limit <= 0 {
		limit = 30
	}
	limit = min(limit, maxSearchLimit)
	hits := s.page(offset, limit)
	response.set("sortBy", sortBy).set("offset", offset).set("more", len(hits) > limit)
	for i, h := range hits[:min(limit, len(hits))] {
		if e := s.encodeHit(h.item, i); e != nil {
			response.add(e.set("sf", s.sortField(h.key)))
		}
	}
}

var searchTypes = map[string]kind{
	"conversation": messageKind, "message": messageKind, "contact": contactKind,
	"appointment": appointmentKind, "task": taskKind, "document": 0,
}

func (s *search) readTypes(list string) {
	for name := range strings.SplitSeq(strings.ReplaceAll(list, " ", ""), ",") {
		k, known := searchTypes[name]
		if !known {
			throw(fault("mail.INVALID_TYPE", "invalid item type: %s", name))
		}
		s.kinds, s.conversations = s.kinds|k, s.conversations || name == "conversation"
	}
}

// page gives the hits from the offset on, or those after the cursor.
func (s *search) page(offset, limit int) []hit {
	cursor := s.request.child("cursor")
	if cursor == nil {
		hits := s.find(offset + limit + 1)
		return hits[min(offset, len(hits)):]
	}
	hits, last := s.find(allIDs.high), s.parseID(cursor.need("id"))
	return hits[slices.IndexFunc(hits, func(h hit) bool { return h.id == last })+1:]
}

// find gives the hits in order. Where that is the order of the ids, it stops at enough.
func (s *search) find(enough int) (hits []hit) {
	key := sortKeys[s.order]
	inIDOrder := (s.order == "id" || s.order == "none") && !s.descending && !s.conversations
	for _, ids := range s.condition.ids {
		for it := range s.box.between(ids, s.kinds) {
			if !s.accepts(it) {
				continue
			}
			if hits = append(hits, hit{it, key(it)}); inIDOrder && len(hits) == enough {
				return hits
			}
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.key.number, b.key.number), strings.Compare(a.key.text, b.key.text), a.id-b.id)
	})
	if s.descending {
		slices.Reverse(hits)
	}
	if s.conversations {
		return oneForEachConversation(hits)
	}
	return hits
}

func (s *search) accepts(it *item) bool {
	return (s.showDeleted || !it.flags.has('x')) && s.condition.matches(it) && s.may(it.parent, "r") &&
		(it.calendar == nil || it.calendar.recordedIn(s.window))
}

func oneForEachConversation(hits []hit) []hit {
	seen := map[int]bool{}
	return slices.DeleteFunc(hits, func(h hit) bool {
		if h.message == nil || h.message.conversation == 0 {
			return false
		}
		again := seen[h.message.conversation]
		seen[h.message.conversation] = true
		return again
	})
}

func (s *search) sortField(key sortKey) string {
	if s.order == "id" || s.order == "date" || s.order == "size" {
		return strconv.FormatInt(key.number, 10)
	}
	return key.text
}

// encodeHit gives nil for a calendar item that has no instance in the window.
func (s *search) encodeHit(it *item, position int) *element {
	switch fetch := s.request.get("fetch"); {
	case strings.EqualFold(s.request.get("resultMode"), "IDS"):
		return newElement("hit", "id", s.formatID(it.id))
	case it.contact != nil:
		return s.encodeContact(it, contactView{})
	case it.calendar != nil:
		return s.encodeCalendarHit(it, s.window)
	case s.conversations:
		return s.encodeConversation(it)
	case fetch == "all" || fetch == "hits" || fetch == s.formatID(it.id) || position == 0 && (fetch == "1" || fetch == "first"):
		return s.encodeWholeMessage(it, s.request).set("cm", true)
	}
	return s.encodeMessageSummary(it).set("cm", true)
}

// encodeConversation describes a conversation by the message that matched first.
func (c *call) encodeConversation(it *item) *element {
	e := c.encodeMessageSummary(it)
	first := newElement("m", "id", e.get("id"), "l", e.get("l"), "s", it.size, "d", e.get("d"))
	return newElement("c", "id", e.get("cid"), "d", e.get("d")).setSome("f", e.get("f")).add(e.children...).add(first)
}

package zimbrasim

import (
	"strings"
	"time"
)

func (p *queryParser) containing(value string, text func(*item) string) condition {
	value = strings.ToLower(strings.TrimSuffix(value, "*"))
	return p.indexed(func(it *item) bool { return strings.Contains(strings.ToLower(text(it)), value) })
}

func (p *queryParser) indexed(matches func(*item) bool) condition {
	newest := p.box.index.catchUp(p.now())
	return where(func(it *item) bool { return it.id <= newest && matches(it) })
}

// textIndex models the lag of Lucene. A search first indexes what is pending,
// unless a background run is under way: then it misses the newest items.
type textIndex struct {
	newest, indexed, pending int
	busyUntil                time.Time
}

const (
	indexBatch = 20
	indexTime  = 100 * time.Millisecond
)

func (x *textIndex) add(id int, now time.Time) {
	x.newest = id
	x.pending++
	if x.pending >= indexBatch {
		x.indexed = id
		x.pending = 0
		x.busyUntil = now.Add(indexTime)
	}
}

func (x *textIndex) catchUp(now time.Time) (newestIndexed int) {
	if !now.Before(x.busyUntil) {
		x.indexed, x.pending = x.newest, 0
	}
	return x.indexed
}

func headerOf(it *item) (h header) {
	if it.message != nil {
		h, _ = readHeader(it.message.content)
	}
	return h
}

func fieldOf(it *item, name string) string {
	switch {
	case it.calendar != nil && name == "subject":
		return it.calendar.main().name
	case it.contact != nil && name == "subject":
		return it.contact.fileAs
	case it.contact != nil:
		return it.contact.value(name)
	}
	return headerOf(it).decoded(name)
}

func fullText(it *item) string {
	switch {
	case it.calendar != nil:
		main := it.calendar.main()
		return strings.Join([]string{main.name, main.location, main.description}, "\n")
	case it.contact != nil:
		var values []string
		for _, field := range it.contact.fields {
			values = append(values, field.value)
		}
		return strings.Join(values, "\n")
	}
	root := parseMIME(it.message.content)
	return strings.Join([]string{
		root.decoded("Subject"), root.decoded("From"), root.decoded("To"),
		root.bodyText("text/plain", maxInlineText), root.bodyText("text/html", maxInlineText),
	}, "\n")
}

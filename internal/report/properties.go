package report

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/finding"
)

const (
	// maxProperties bounds the names kept for a kind: mail headers can give
	// every message named properties of its own.
	maxProperties   = 5000
	otherProperties = "(further properties)"
)

// Property is how often a source property met one fate.
type Property struct {
	finding.PropertyFate
	Count int `json:"count"`
}

// KindProperties are the source properties of one kind of item.
type KindProperties struct {
	Kind       finding.Kind `json:"kind"`
	Items      int          `json:"items"`
	Properties []Property   `json:"properties"` // unmapped first, then by count
}

// properties has its own lock, because it is the slow part of recording.
type properties struct {
	mu    sync.Mutex
	kinds map[finding.Kind]*propertyTable
}

type propertyTable struct {
	items  int
	byName map[string][]Property // nearly always one fate a name
}

func (p *properties) add(kind finding.Kind, fates []finding.PropertyFate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kind = cmp.Or(kind, finding.Other)
	table := p.kinds[kind]
	if table == nil {
		table = &propertyTable{byName: map[string][]Property{}}
		p.kinds[kind] = table
	}
	table.items++
	for _, fate := range fates {
		table.add(fate)
	}
}

func (t *propertyTable) add(fate finding.PropertyFate) {
	known, ok := t.byName[fate.Property]
	if !ok && len(t.byName) >= maxProperties {
		fate = finding.PropertyFate{Property: otherProperties, Fate: fate.Fate}
		known = t.byName[otherProperties]
	}
	for i := range known {
		if known[i].Fate == fate.Fate && known[i].Field == fate.Field {
			known[i].Count++
			return
		}
	}
	fate.Property = strings.Clone(fate.Property) // it may be a slice of a whole answer
	t.byName[fate.Property] = append(known, Property{PropertyFate: fate, Count: 1})
}

var fateOrder = []finding.Fate{finding.Unmapped, finding.Mapped, finding.Duplicate, finding.Bookkeeping}

func (p *properties) sorted() []KindProperties {
	p.mu.Lock()
	defer p.mu.Unlock()
	kinds := []KindProperties{}
	for _, kind := range finding.Kinds() {
		table := p.kinds[kind]
		if table == nil {
			continue
		}
		var all []Property
		for _, fates := range table.byName {
			all = append(all, fates...)
		}
		slices.SortFunc(all, func(a, b Property) int {
			return cmp.Or(slices.Index(fateOrder, a.Fate)-slices.Index(fateOrder, b.Fate), b.Count-a.Count,
				cmp.Compare(a.Property, b.Property), cmp.Compare(a.Field, b.Field))
		})
		kinds = append(kinds, KindProperties{Kind: kind, Items: table.items, Properties: all})
	}
	return kinds
}

package folders

import (
	"cmp"
	"regexp"
	"slices"

	"e4l2zimbra/mapping/names"
)

// siblings are the names in use below one parent, folded. A name without a
// target is reserved.
type siblings map[string]*Folder

func (s siblings) has(name string) bool {
	_, taken := s[names.Fold(name)]
	return taken
}

// free gives the first unused name among name, "name (2)" and so on. Counters
// remember how far each search got, so that many equal names take linear time.
func (s siblings) free(name string, counters map[string]int) string {
	if !s.has(name) {
		return name
	}
	// Long names that differ only where the number goes must count together.
	stem := names.Fold(names.WithSuffix(name, " (0000000)"))
	for n := max(counters[stem], 2); ; n++ {
		if numbered := names.Numbered(name, n); !s.has(numbered) {
			counters[stem] = n + 1
			return numbered
		}
	}
}

// wish is the legal name that a folder would like to have.
type wish struct {
	*node
	name string
	// rank is lowest for the folder with the best right to a name.
	rank int
}

const (
	ownName = iota
	overrideName
	repairedName
)

func wishOf(n *node) wish {
	name, rank := n.Source.Name, ownName
	if n.override != nil {
		name, rank = n.override[len(n.override)-1], overrideName
	}
	name, repairs := names.Folder(name)
	for _, reason := range repairs {
		n.Findings.Add(nameRepaired, "%s", reason)
		rank = repairedName
	}
	return wish{n, name, rank}
}

// name gives each folder a name of its own: the one from the earlier run, else
// the one it wishes, else that one with a number.
func (p *Plan) name(nodes []*node, used siblings) {
	wishes := make([]wish, len(nodes))
	wanted := make(map[string]int, len(nodes))
	for i, n := range nodes {
		wishes[i] = wishOf(n)
		wanted[names.Fold(wishes[i].name)]++
	}
	slices.SortFunc(wishes, func(a, b wish) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
	})
	counters := map[string]int{}
	for _, choose := range []func(wish) string{
		func(w wish) string {
			key := names.Fold(w.name)
			return p.keptName(w, wanted[key] > 1 || used.has(w.name) || p.previousNames[key])
		},
		func(w wish) string { return w.name },
		func(w wish) string { return used.free(w.name, counters) },
	} {
		for _, w := range wishes {
			if w.Name == "" {
				w.take(choose(w), used)
			}
		}
	}
}

var numberSuffix = regexp.MustCompile(` \([0-9]{1,7}\)$`)

// keptName gives the name from the earlier run, unless the folder has been
// renamed since. A number counts as ours only if there was a reason for it.
func (p *Plan) keptName(w wish, contested bool) string {
	previous := p.previous[w.id]
	if previous == w.name || contested && previous == names.WithSuffix(w.name, numberSuffix.FindString(previous)) {
		return previous
	}
	return ""
}

func (w wish) take(name string, used siblings) {
	if name == "" || used.has(name) {
		return
	}
	w.Name, used[names.Fold(name)] = name, w.Folder
	if name == w.name {
		return
	}
	reason := "a folder beside it has the same name, apart from case and accents"
	if holder, taken := used[names.Fold(w.name)]; taken && (holder == nil || holder.System != 0) {
		reason = "the name is reserved"
	}
	w.Findings.Add(nameTaken, "%s", reason)
}

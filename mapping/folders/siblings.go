package folders

import (
	"cmp"
	"regexp"
	"slices"

	"e4l2zimbra/mapping/names"
)

// siblings are the names in use below one parent, folded. A name without a
// folder is reserved.
type siblings map[string]*Folder

func (s siblings) add(name string, folder *Folder) { s[names.Fold(name)] = folder }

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

// nameRequest is a folder with the legal name that it should get.
type nameRequest struct {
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

func requestOf(n *node) nameRequest {
	name, rank := n.Source.Name, ownName
	if n.override != nil {
		name, rank = n.override[len(n.override)-1], overrideName
	}
	name, repairs := names.Folder(name)
	for _, reason := range repairs {
		n.Findings.Add(nameRepaired, "%s", reason)
		rank = repairedName
	}
	return nameRequest{n, name, rank}
}

// name gives each folder a name of its own: the one from the earlier run, else
// the one it asks for, else that one with a number.
func (p *Plan) name(nodes []*node, used siblings) {
	requests := make([]nameRequest, len(nodes))
	wanted := make(map[string]int, len(nodes))
	for i, n := range nodes {
		requests[i] = requestOf(n)
		wanted[names.Fold(requests[i].name)]++
	}
	slices.SortFunc(requests, func(a, b nameRequest) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
	})
	counters := map[string]int{}
	for _, choose := range []func(nameRequest) string{
		func(r nameRequest) string {
			key := names.Fold(r.name)
			return keptName(p.previous[r.id], r.name, wanted[key] > 1 || used.has(r.name) || p.previousNames[key])
		},
		func(r nameRequest) string { return r.name },
		func(r nameRequest) string { return used.free(r.name, counters) },
	} {
		for _, r := range requests {
			if r.Name == "" {
				r.grant(choose(r), used)
			}
		}
	}
}

var numberSuffix = regexp.MustCompile(` \([0-9]{1,7}\)$`)

// keptName gives the name from the earlier run, unless the folder has been
// renamed since. A number counts as ours only if there was a reason for it.
func keptName(previous, name string, contested bool) string {
	if previous == name || contested && previous == names.WithSuffix(name, numberSuffix.FindString(previous)) {
		return previous
	}
	return ""
}

// grant gives the folder a name, unless that is empty or taken.
func (r nameRequest) grant(name string, used siblings) {
	if name == "" || used.has(name) {
		return
	}
	r.Name = name
	used.add(name, r.Folder)
	if name == r.name {
		return
	}
	reason := "a folder beside it has the same name, apart from case and accents"
	if holder, taken := used[names.Fold(r.name)]; taken && (holder == nil || holder.System != 0) {
		reason = "the name is reserved"
	}
	r.Findings.Add(nameTaken, "%s", reason)
}

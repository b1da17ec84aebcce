package wsdl

import "regexp"

// pagingNames are tried in order on the name of a part of GetLargeProperty.
var pagingNames = []struct {
	name *regexp.Regexp
	role role
}{
	{regexp.MustCompile(`(length|len|size|count|bytes|limit)$|^(max|amount)$`), length},
	{regexp.MustCompile(`offset|^(start|begin|from|skip|seek)|pos(ition)?$`), offset},
	{regexp.MustCompile(`^(chunk|part|page|block|segment|seq|sequence)(no|nr|num|number|index|id)?$|^index$`), number},
}

// findPaging places the parts that say which piece of a large value is wanted.
func (p *placer) findPaging() {
	taken := map[role]bool{}
	for _, f := range p.leaves {
		for _, known := range pagingNames {
			if f.role == unknown && !taken[known.role] && known.name.MatchString(plainName(f)) {
				f.role = known.role
				taken[known.role] = true
			}
		}
	}
}

// TakesOffset reports whether the request has a position in the value.
func (o *Operation) TakesOffset() bool { return o.has(offset) }

// TakesNumber reports whether the request has the number of a part of the value.
func (o *Operation) TakesNumber() bool { return o.has(number) }

// TakesOption reports whether the request's options have a key and a value.
func (o *Operation) TakesOption() bool { return o.has(optionKey) && o.has(optionValue) }

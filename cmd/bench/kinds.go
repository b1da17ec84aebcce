//go:build unix

package main

import (
	"context"
	"strings"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
)

// kinds has no targets. A time an item that grows with the input shows a quadratic path.
func (b *bench) kinds(ctx context.Context) (rows []row, err error) {
	oneMailEach := func(owner company.Person, seed uint64, n int) *swapsim.Store {
		return company.FolderStore(owner, seed, n, 1)
	}
	for _, kind := range []struct {
		name  string
		store func(company.Person, uint64, int) *swapsim.Store
		large int
	}{
		{"contacts", company.ContactStore, b.size(9000, 1500)}, // Zimbra takes 10,000
		{"long series", company.SeriesStore, b.size(1000, 150)},
		{"RTF mails", company.RTFStore, b.size(5000, 800)},
		{"folders of one mail", oneMailEach, b.size(4000, 800)},
	} {
		var runs [2]result
		for i, count := range []int{kind.large / 10, kind.large} {
			label := "kinds-" + strings.Fields(kind.name)[0] + "-" + sizeNames[i]
			runs[i], err = b.migrate(ctx, migration(label), planFor(0, kind.store(user(0), b.seed, count)))
			if err != nil {
				return rows, err
			}
		}
		small, large := runs[0], runs[1]
		rows = append(rows, row{
			what: sprintf(`\* %d and %d %s, no delay`, small.items, large.items, kind.name),
			measured: sprintf("%.0f and %.0f µs an item; %.0f a CPU second on the larger",
				small.microsecondsAnItem(), large.microsecondsAnItem(), float64(large.items)/large.CPU.Seconds()),
		})
	}
	return rows, nil
}

var sizeNames = [2]string{"small", "large"}

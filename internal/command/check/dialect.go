package check

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/swapclient/dialect"
)

// settleDialect ends the sample. A check learns the dialect anew, and takes
// from earlier runs only what it has not seen itself.
func (s *sourceCheck) settleDialect(ctx context.Context, samples []*sample, endSample func()) {
	endSample()
	kept := open.LoadDialect(s.Config.State, s.client)
	for _, sample := range samples {
		for _, id := range sample.unsettled {
			sample.readItem(ctx, id, true)
		}
	}
	if s.tap != nil {
		return
	}
	isSound := !slices.ContainsFunc(samples, func(m *sample) bool { return m.failures > 0 })
	if err := kept.Save(isSound && s.client.HasLearnt()); err != nil {
		s.log.try("", "", "", err)
	}
}

// writeDialect prints lines for the configuration. What the server has not shown
// is left out, since a setting that is given is never learnt.
func (r *Result) writeDialect(w io.Writer) {
	if len(r.Dialect) == 0 {
		return
	}
	fmt.Fprintln(w, "The server's dialect is kept in the state folder. To change it, paste this under source:")
	fmt.Fprintln(w, "  dialect:")
	open := 0
	for _, part := range r.Dialect {
		switch line := part.Name + ": " + quoted(part.Value); part.Origin {
		case dialect.NotShown:
			open++
		case dialect.Configured:
			fmt.Fprintf(w, "    %-28s # as configured\n", line)
		default:
			fmt.Fprintf(w, "    %-28s # %s\n", line, human.Safe(part.Evidence))
		}
	}
	fmt.Fprintf(w, "    # %s not shown yet; docs/internals/swap.md lists them all\n\n", human.Plural(open, "setting"))
}

var plainValue = regexp.MustCompile(`^\w[\w.-]*$`)

// quoted gives a value as YAML. The configuration reads each scalar as it is typed.
func quoted(value string) string {
	if plainValue.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(human.Safe(value), "'", "''") + "'"
}

package inspect

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"e4l2zimbra/internal/console/human"
)

// maxRows is how much of a folder is printed.
const maxRows = 100

// WriteText prints the object for a person.
func (o *Object) WriteText(w io.Writer) { o.write(w, "") }

func (o *Object) write(w io.Writer, indent string) {
	title := indent + o.Type + " " + o.ID
	if o.Kind != "" {
		title += ", migrated as " + string(o.Kind)
	}
	writeRow(w, title)
	indent += "  "
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeRow(table, indent+"KEY", "WIRE", "STATUS", "BECOMES", "VALUE")
	for _, key := range o.Keys {
		writeRow(table, indent+key.title(), key.WireType, human.Clip(key.Status, 12), human.Clip(cmp.Or(key.Field, string(key.Fate), "-"), 32), key.shown())
	}
	_ = table.Flush()
	o.writeRows(w, indent)
	for _, child := range o.Children {
		fmt.Fprintln(w)
		child.write(w, indent)
	}
	if o.LeftOff > 0 {
		fmt.Fprintf(w, "\n%sand %s more in it\n", indent, human.Count(o.LeftOff))
	}
	for _, found := range o.Findings {
		fmt.Fprintln(w)
		writeRow(w, fmt.Sprintf("%s%s: %s", indent, found.Severity, found.Error()))
		writeRow(w, indent+"Remedy: "+found.Remedy)
	}
}

func (k Key) title() string {
	if k.Property == "" {
		return human.Clip(k.Key, 64)
	}
	return human.Clip(k.Key+" ("+k.Property+")", 64)
}

func (k Key) shown() string {
	switch {
	case k.ReadAs != "":
		return cmp.Or(k.Value, "(large)") + " = " + k.ReadAs
	case k.Status != "" && k.Status != "0":
		return cmp.Or(k.Value, "(large)")
	}
	return cmp.Or(k.Value, `""`)
}

func (o *Object) writeRows(w io.Writer, indent string) {
	if len(o.Rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s%s\n", indent, human.Plural(len(o.Rows), "row"))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeRow(table, indent+"ID", "CLASS", "DELIVERED (UTC)", "SUBJECT")
	for _, row := range o.Rows[:min(len(o.Rows), maxRows)] {
		date := "-"
		if !row.Date.IsZero() {
			date = row.Date.Format(time.DateTime)
		}
		writeRow(table, indent+row.ID, human.Clip(row.Class, 32), date, cmp.Or(row.Subject, "-"))
	}
	_ = table.Flush()
	if len(o.Rows) > maxRows {
		fmt.Fprintf(w, "%sand %s more, which --json names\n", indent, human.Count(len(o.Rows)-maxRows))
	}
}

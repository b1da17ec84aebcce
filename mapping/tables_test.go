package mapping

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/calendar"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/mapping/model"
)

var update = flag.Bool("update", false, "rewrite docs/mapping-tables.md")

const tablesPage = "../docs/mapping-tables.md"

const tablesOpening = `# Mapping tables

Where each Outlook property goes in Zimbra. A *duplicate* repeats another property, and often fills in where that one is
absent. *Bookkeeping* means nothing outside Outlook and its server; so does any unlisted property that is empty, zero or false.
A dry run reports every other property as *unmapped*, and ` + "`export`" + ` keeps them all.
Of an attached item or a changed occurrence it lists only those, with "embedded" before the name.

This page is made from the code by ` + "`go test ./mapping -update`" + `.
`

func TestTablesPageIsCurrent(t *testing.T) {
	page := tablesOpening +
		section("Mail, posts and unknown classes", mail.Fields) +
		section("Meeting messages, in addition", mail.MeetingFields) +
		section("Delivery and read reports, in addition", mail.ReportFields) +
		section("Recipients", mail.RecipientFields) +
		section("Attachments", mail.AttachmentFields) +
		section("Sticky notes", mail.NoteFields) +
		section("Journal entries", mail.JournalFields) +
		section("Contacts", contact.Fields) +
		section("Distribution lists", contact.DistListFields) +
		section("Appointments", calendar.AppointmentFields) +
		section("Attendees", attendeeFields) +
		section("Changed occurrences", calendar.ExceptionFields) +
		section("Tasks", calendar.TaskFields) +
		section("Every kind, unless named above", sharedFields) +
		section("Left by Exchange or a PST file", serverFields)
	if *update {
		if err := os.WriteFile(tablesPage, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(tablesPage); err != nil || strings.ReplaceAll(string(stored), "\r", "") != page {
		t.Errorf("%s is stale (%v): run go test ./mapping -update", tablesPage, err)
	}
}

func section(title string, fields model.Fields) string {
	var places []string
	mapped := map[string][]string{}
	others := map[finding.Fate][]string{}
	for _, field := range fields {
		name := "`" + field.Property.String() + "`"
		if field.Fate != finding.Mapped {
			others[field.Fate] = append(others[field.Fate], name)
			continue
		}
		if mapped[field.InZimbra] == nil {
			places = append(places, field.InZimbra)
		}
		mapped[field.InZimbra] = append(mapped[field.InZimbra], name)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n## %s\n", title)
	if len(places) > 0 {
		text.WriteString("\n| Outlook property | In Zimbra |\n| --- | --- |\n")
	}
	for _, place := range places {
		fmt.Fprintf(&text, "| %s | %s |\n", strings.Join(mapped[place], ", "), place)
	}
	if names := others[finding.Duplicate]; names != nil {
		fmt.Fprintf(&text, "\nDuplicates: %s.\n", strings.Join(names, ", "))
	}
	if names := others[finding.Bookkeeping]; names != nil {
		fmt.Fprintf(&text, "\nBookkeeping: %s.\n", strings.Join(names, ", "))
	}
	return text.String()
}

// Package page is the shell that every HTML page of the product shares: one
// self-contained file with no script, light or dark as the reader prefers.
// style.css lists the classes that a body can use.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"regexp"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/internal/console/human"
)

var (
	//go:embed shell.html
	shell string
	//go:embed style.css
	style string
)

// Head is what the shell shows. A page's data embeds it.
type Head struct {
	Title   string
	Subject string // whom or what the page is about
	Time    time.Time
	Version string
}

// Template is a body inside the shell.
type Template struct{ html *template.Template }

// MustParse puts an html/template body into the shell. Beside its own
// functions, the body can call:
//
//	count 1234          1,234
//	some 0              like count, with a dash for none
//	plural 2 "mailbox"  2 mailboxes
//	bytes 2048          2.0 KiB
//	took 90.0           1 min 30 s
//	date t              2020-12-31 09:30 CET, or nothing for the zero time
//	kind k              a finding.Kind in plain words
//	name s, text s      a name or a sentence from a server, cut to a bearable length
//	advice s            a sentence of the program's own, with `commands` set as code
//
// The templates "figures" and "split" show a list of a Class, a Label and a Count.
func MustParse(body string, functions template.FuncMap) Template {
	html := template.New("shell").Funcs(helpers).Funcs(functions)
	template.Must(html.Parse(shell))
	template.Must(html.New("body").Parse(body))
	return Template{html}
}

// Write replaces the file at path with the page. Only its owner can read it.
func (t Template) Write(path string, data any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return t.html.Execute(w, data) })
}

var helpers = template.FuncMap{
	"style":  func() template.CSS { return template.CSS(style) },
	"count":  human.Count,
	"some":   some,
	"plural": human.Plural,
	"bytes":  human.Bytes,
	"took":   human.Seconds,
	"date":   date,
	"kind":   func(kind finding.Kind) string { return kindNames[kind] },
	"name":   func(name string) string { return human.Safe(human.Clip(name, 200)) },
	"text":   func(text string) string { return human.Safe(human.Clip(strings.TrimSpace(text), 1000)) },
	"advice": advice,
}

var quotedCommand = regexp.MustCompile("`([^`]+)`")

func advice(text string) template.HTML {
	return template.HTML(quotedCommand.ReplaceAllString(template.HTMLEscapeString(human.Safe(text)), "<code>$1</code>"))
}

var kindNames = map[finding.Kind]string{
	finding.Mail: "Mail", finding.Contact: "Contact", finding.DistList: "Contact group", finding.Appointment: "Appointment",
	finding.Task: "Task", finding.Note: "Note", finding.Journal: "Journal entry", finding.Other: "Other",
}

func some(n int) string {
	if n == 0 {
		return "–"
	}
	return human.Count(n)
}

func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02 15:04 MST")
}

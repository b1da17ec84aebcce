package contact

import (
	"cmp"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapping/contentline"
)

// vCardLines has, by attribute, the name of its line and then its types.
var vCardLines = func() map[string][]string {
	lines := map[string][]string{}
	for _, f := range personFields {
		lines[f.attr] = strings.Fields(f.vCard)
	}
	for _, slot := range mailSlots {
		lines[slot.attr] = strings.Fields(slot.vCard)
	}
	for _, date := range dates {
		lines[date.attr] = strings.Fields(date.vCard)
	}
	return lines
}()

var notInName = regexp.MustCompile(`[^A-Z0-9]+`)

// WriteVCard renders the card as vCard 3.0 (RFC 2426).
func (c *Card) WriteVCard(out io.Writer) error {
	w := vCardWriter{contentline.NewWriter(out), c, map[string]bool{}}
	w.Begin("VCARD")
	w.Raw("VERSION", "3.0")
	w.Text("UID", c.key.String())
	w.names()
	w.postalAddresses()
	w.otherAttrs()
	w.membersAndNotes()
	if len(c.tags) > 0 {
		w.List("CATEGORIES", c.tags)
	}
	if c.private {
		w.Raw("CLASS", "PRIVATE")
	}
	w.attachedFiles()
	w.End("VCARD")
	return w.Flush()
}

type vCardWriter struct {
	*contentline.Writer
	card  *Card
	taken map[string]bool // attributes that have been written
}

func (w vCardWriter) take(attrs ...string) (values []string) {
	for _, attr := range attrs {
		values = append(values, w.card.attr(attr))
		w.taken[attr] = true
	}
	return values
}

func hasText(values []string) bool { return strings.Join(values, "") != "" }

func (w vCardWriter) names() {
	name := w.take("lastName", "firstName", "middleName", "namePrefix", "nameSuffix")
	w.Text("FN", cmp.Or(w.take("fullName")[0], strings.TrimSpace(name[1]+" "+name[0]), w.card.fileAs))
	w.Structured("N", name)
	if w.card.fileAs != "" {
		w.Text("SORT-STRING", w.card.fileAs)
	}
	if organization := w.take("company", "department"); hasText(organization) {
		w.Structured("ORG", organization)
	}
}

func (w vCardWriter) postalAddresses() {
	for _, p := range postalKinds {
		parts := []string{w.card.poBoxes[p.name], ""}
		for _, part := range postalParts {
			parts = append(parts, w.take(p.name+part)...)
		}
		if hasText(parts) {
			w.Structured("ADR", parts, typeParams(strings.ToUpper(p.name))...)
		}
	}
}

func (w vCardWriter) otherAttrs() {
	for _, attr := range w.card.attrs {
		line := vCardLines[attr.Name]
		if len(line) == 0 {
			line = []string{"X-ZIMBRA-" + notInName.ReplaceAllString(strings.ToUpper(attr.Name), "-")}
		}
		name, types := line[0], line[1:]
		switch {
		case w.taken[attr.Name]:
		case attr.Name == certificateAttr:
			w.Raw("KEY", attr.Value, param("ENCODING", "b"), param("TYPE", "X509"))
		case name == "URL" && !strings.ContainsAny(attr.Value, "\\\n"):
			w.Raw(name, attr.Value, typeParams(types...)...)
		default:
			w.Text(name, attr.Value, typeParams(types...)...)
		}
	}
}

// membersAndNotes uses the form of group that CardDAV programs agree on.
func (w vCardWriter) membersAndNotes() {
	if w.card.isList {
		w.Raw("X-ADDRESSBOOKSERVER-KIND", "group")
	}
	for _, m := range w.card.members {
		if m.Address != "" {
			w.Raw("X-ADDRESSBOOKSERVER-MEMBER", "mailto:"+url.PathEscape(m.Address), param("CN", m.Name))
		}
	}
	withoutAddress := slices.DeleteFunc(slices.Clone(w.card.members), func(m member) bool { return m.Address != "" })
	if notes := w.card.notesWith(withoutAddress); notes != "" {
		w.Text("NOTE", notes)
	}
}

func (w vCardWriter) attachedFiles() {
	base64 := param("ENCODING", "b")
	if photo := w.card.Photo; photo != nil {
		format := strings.ToUpper(strings.TrimPrefix(photo.MediaType, "image/"))
		w.StreamBase64("PHOTO", photo.Content.Write, base64, param("TYPE", format))
	}
	for _, file := range w.card.Files {
		w.StreamBase64("X-ATTACH", file.Content.Write, base64, param("FMTTYPE", file.MediaType), param("X-FILENAME", file.Name))
	}
}

func typeParams(types ...string) (params []contentline.Param) {
	for _, name := range types {
		params = append(params, param("TYPE", name))
	}
	return params
}

func param(name, value string) contentline.Param { return contentline.Param{Name: name, Value: value} }

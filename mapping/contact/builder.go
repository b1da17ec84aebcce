package contact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// maxText bounds a value in bytes. Zimbra takes ten times as much, but a whole
// contact must also fit into one request.
const maxText = 1_000_000

// unnamed files a card that has nothing else to go by. Zimbra refuses an empty one.
const unnamed = "(no name)"

type builder struct {
	*Card
	item    *mapi.Item
	props   mapi.Props // the item's, less those that an override has taken
	ctx     *model.Context
	found   *finding.List
	details []string // labelled lines for the notes
}

func Map(item *mapi.Item, ctx *model.Context, found *finding.List) (*Card, error) {
	b := newBuilder(item, ctx, found)
	b.mapFields(personFields)
	b.mapMailAddresses()
	b.mapPostalAddresses()
	b.mapDates()
	b.mapCertificates()
	b.note("Gender", map[int64]string{1: "female", 2: "male"}[b.props.Int(pid.Gender)])
	if b.attr("fullName") == "" {
		b.set("fullName", "Subject", b.text(pid.Subject))
	}
	b.fileAs = b.text(pid.FileUnder)
	if b.fileAs == "" && b.attr("firstName")+b.attr("lastName") == "" {
		b.fileAs = cmp.Or(b.attr("fullName"), b.attr("company"), b.attr("nickname"), b.attr("email"), unnamed)
	}
	b.noteUnlessRepeated("Subject", pid.Subject)
	return b.finish()
}

func newBuilder(item *mapi.Item, ctx *model.Context, found *finding.List) *builder {
	card := &Card{
		key:     ctx.Key,
		private: model.Private(item.Props),
		poBoxes: map[string]string{},
		tags:    model.Tags(item, found),
	}
	b := &builder{Card: card, item: item, props: maps.Clone(item.Props), ctx: ctx, found: found}
	b.applyOverrides()
	return b
}

// finish maps what people and lists have in common.
func (b *builder) finish() (*Card, error) {
	b.mapFields(commonFields)
	// A flag's dates are midnight UTC in every zone.
	b.note("Start date", model.Format(b.props[pid.TaskStartDate], time.UTC))
	b.note("Due date", model.Format(b.props[pid.TaskDueDate], time.UTC))
	if b.props.Bool(pid.ReminderSet) {
		b.note("Reminder", b.text(pid.ReminderTime))
	}
	b.mapCustomFields()
	if err := b.mapContent(); err != nil {
		return nil, err
	}
	if len(b.FilesApart()) > 0 {
		b.found.Add(filesApart, "")
	}
	return b.Card, nil
}

func (b *builder) mapFields(fields []field) {
	for _, f := range fields {
		b.set(f.attr, f.label, b.text(f.property))
	}
}

// set gives an attribute its value. One that finds no room goes into the notes.
func (b *builder) set(attr, label, value string) {
	switch present := b.attr(attr); {
	case value == "" || value == present:
	case attr == notes || present != "" || len(value) > maxText:
		b.note(label, value)
	default:
		b.attrs = append(b.attrs, zimbraclient.Attr{Name: attr, Value: value})
	}
}

func (b *builder) note(label, value string) {
	if value != "" {
		b.details = append(b.details, label+": "+value)
	}
}

// noteUnlessRepeated keeps a text that Outlook makes of other fields, where it says more than the card.
func (b *builder) noteUnlessRepeated(label string, id pid.ID) {
	text := b.text(id)
	if text == "" {
		return
	}
	known := append([]string{b.fileAs}, b.details...)
	for _, attr := range b.attrs {
		known = append(known, attr.Value)
	}
	if !repeats(text, strings.Join(known, " ")) {
		b.note(label, text)
	}
}

// repeats reports whether each word of a text is in a known one.
func repeats(text, known string) bool {
	const maxWords = 50
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	isNew := func(word string) bool { return !strings.Contains(known, word) }
	return !isNew(text) || len(words) <= maxWords && !slices.ContainsFunc(words, isNew)
}

func (b *builder) text(id pid.ID) string { return clean(model.Format(b.props[id], b.ctx.Zone)) }

// clean leaves what Zimbra stores and XML carries unchanged (StringUtil.stripControlCharacters).
func clean(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\v' || r == '\f':
			return '\n'
		case r < ' ' && r != '\t' && r != '\n', r == 0xFFFE, r == 0xFFFF:
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

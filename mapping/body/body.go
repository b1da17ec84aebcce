// Package body chooses an item's best bodies ([MS-OXBBODY]) and gives them in UTF-8.
// Read takes the stored text and HTML (stored.go), adds what the RTF has beyond
// them (richtext.go), and replaces a text that has lost characters (lossy.go).
// plaintext.go makes text of HTML.
package body

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/stream"
)

// Body is what an item says. A Content's Write is nil where that form is
// absent, and fails only where its writer or the spool does.
type Body struct {
	Text, HTML stream.Content
	// RTF is set only where it is the true body and has formatting.
	// HTML is then a rendering of it.
	RTF stream.Content
	// Damaged is the raw value of an RTF body that could not be read whole.
	Damaged mapi.Blob
	// Undecoded is the stored HTML where only Zimbra can read its Charset. HTML has the right markup, but not letters.
	Undecoded stream.Content
	Charset   string
}

// Fields is the mapping table of the properties that Read accounts for.
var Fields = slices.Concat(
	model.To("text body", pid.Body),
	model.To("HTML body", pid.HTML),
	model.To("text or HTML body; attached where it has formatting", pid.RTFCompressed),
	model.Bookkeeping(pid.NativeBody, pid.RTFInSync, pid.InternetCodePage, pid.MessageCodePage, pid.MessageLocaleID),
	model.Bookkeeping(pid.BodyBookkeeping...),
)

// Values of pid.NativeBody.
const (
	nativeText = 1
	nativeRTF  = 2
	nativeHTML = 3
)

// Figures are the files that a body shows within its text.
type Figures struct {
	// Attached has one for each of the item's attachments that has a place, in the order of their places.
	Attached []rtf.Figure
	// Embed, unless nil, is given each picture and object within RTF, once.
	Embed func(rtf.Embedded) rtf.Figure
}

func Read(item *mapi.Item, figures Figures, found *finding.List) Body {
	b := Body{Text: storedText(item, found)}
	native := item.Props.Int(pid.NativeBody)
	if native == nativeText && b.Text.Write != nil {
		b.showPictures(figures.Attached)
		return b // the server made any others from it
	}
	b.HTML = storedHTML(item, found)
	rtfLeads := native == nativeRTF || native != nativeHTML && item.Props.Bool(pid.RTFInSync)
	if raw, _ := item.Props.Blob(pid.RTFCompressed); raw.Size() > 0 && (rtfLeads || b.HTML.Write == nil) {
		b.fillFrom(item, raw, figures, found)
	} else if !b.keepUndecoded(item) {
		b.repairTextFromHTML()
	}
	if b.Text.Write != nil && b.RTF.Write == nil && isBlankPage(b.HTML) {
		b.HTML = stream.Content{} // a client would show it instead of the text
	}
	b.showPictures(figures.Attached)
	return b
}

// showPictures adds the attached pictures that the body does not show yet.
func (b *Body) showPictures(attached []rtf.Figure) {
	if !slices.ContainsFunc(attached, isPicture) {
		return
	}
	if b.HTML.Write == nil {
		text := mimewrite.Concat(b.Text)
		placed := withLinePositions(text, attached)
		b.HTML = converted(func(w io.Writer) error { return rtf.RenderText(w, text.Write, placed) })
		return
	}
	shown, err := b.References()
	if err != nil {
		return // it comes again when the body is written
	}
	var below strings.Builder
	for _, figure := range attached {
		if isPicture(figure) && !shown.HasLocation(figure.URL) {
			below.WriteString("<div>" + figure.Markup(0) + "</div>\r\n")
		}
	}
	pictures := mimewrite.String(below.String())
	b.HTML = mimewrite.Concat(b.HTML, pictures)
	if b.Undecoded.Write != nil {
		b.Undecoded = mimewrite.Concat(b.Undecoded, pictures)
	}
}

func isPicture(figure rtf.Figure) bool { return figure.URL != "" }

// isBlankPage finds HTML with neither text nor a picture. A large page is not worth the search.
func isBlankPage(html stream.Content) bool {
	const maxSize = 1024
	if html.Write == nil || html.Size > maxSize {
		return false
	}
	page := Body{HTML: html}
	if text, cut, err := page.PlainText(1); err != nil || cut || text != "" {
		return false
	}
	return !page.loadsFiles()
}

// loadsFiles also holds for HTML that cannot be read, which must be kept so that the item fails.
func (b Body) loadsFiles() bool {
	references, err := b.References()
	return err != nil || len(references.URLs) > 0
}

var (
	damagedRTF = finding.Rule{Code: "damaged-rtf", Severity: finding.Changed,
		Summary: "The formatted text is damaged. What could be read arrives, and the damaged original is attached.",
		Remedy:  "Open the item in Outlook while you still can, and check that no text is missing."}
	unknownCodePage = finding.Rule{Code: "unknown-code-page", Severity: finding.Changed,
		Summary: "The HTML text is in a code page that cannot be converted. Mail leaves that to Zimbra where it can. Otherwise letters outside ASCII may be garbled.",
		Remedy:  "Look at the item in Zimbra. If its text is unreadable, copy it from Outlook."}
)

// withLinePositions gives the attachments of a plain text with positions that count a line
// end as one character, as Outlook's editor does. MAPI documents an offset in
// PR_BODY instead. Either way it is that of a blank, which tells the two apart.
func withLinePositions(text stream.Content, attached []rtf.Figure) []rtf.Figure {
	scan := offsetScan{figures: slices.Clone(attached)}
	// A failure comes again when the body is written.
	if text.Write(&scan) != nil || scan.missed {
		return attached
	}
	if scan.next < len(attached) && attached[scan.next].Position != rtf.Nowhere {
		return attached
	}
	return scan.figures
}

// offsetScan takes positions for offsets in the text that is written to it, and converts them.
type offsetScan struct {
	figures         []rtf.Figure
	next            int
	offset, returns int64
	missed          bool // a position is not that of a blank
}

func (s *offsetScan) Write(text []byte) (int, error) {
	for i, b := range text {
		if !utf8.RuneStart(b) {
			continue
		}
		for ; s.next < len(s.figures) && s.figures[s.next].Position == s.offset; s.next++ {
			r, _ := utf8.DecodeRune(text[i:])
			s.missed = s.missed || r != ' ' && r != '\uFFFC'
			s.figures[s.next].Position -= s.returns
		}
		s.offset++
		if b == '\r' {
			s.returns++
		}
	}
	return len(text), nil
}

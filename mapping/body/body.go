// Package body chooses an item's best bodies ([MS-OXBBODY]) and gives them in UTF-8.
package body

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/zimbraclient"
)

// Body is what an item says. A Content's Write is nil where that form is
// absent, and fails only where its writer or the spool does.
type Body struct {
	Text, HTML zimbraclient.Content
	// RTF is set only where it is the true body and has formatting.
	// HTML is then a rendering of it.
	RTF zimbraclient.Content
	// Damaged is the raw value of an RTF body that could not be read whole.
	Damaged mapi.Blob
}

// Fields is the mapping table of the properties that Read accounts for.
var Fields = model.Fields{
	{Property: pid.Body, Target: "text body"},
	{Property: pid.HTML, Target: "HTML body"},
	{Property: pid.RTFCompressed, Target: "text or HTML body; attached where it has formatting"},
	{Property: pid.NativeBody},
	{Property: pid.MessageEditorFormat},
	{Property: pid.RTFInSync},
	{Property: pid.RTFSyncBodyCRC},
	{Property: pid.RTFSyncBodyCount},
	{Property: pid.RTFSyncBodyTag},
	{Property: pid.RTFSyncPrefixCount},
	{Property: pid.RTFSyncTrailingCount},
	{Property: pid.InternetCodePage},
	{Property: pid.MessageCodePage},
	{Property: pid.MessageLocaleID},
}

// Values of pid.NativeBody.
const (
	nativeText = 1
	nativeRTF  = 2
	nativeHTML = 3
)

// Read converts an item's bodies.
func Read(item *mapi.Item, found *finding.List) Body {
	b := Body{Text: storedText(item)}
	native := item.Props.Int(pid.NativeBody)
	if native == nativeText && b.Text.Write != nil {
		return b // the server made any others from it
	}
	b.HTML = storedHTML(item, found)
	rtfLeads := native == nativeRTF || native != nativeHTML && item.Props.Bool(pid.RTFInSync)
	if raw, _ := item.Props.Blob(pid.RTFCompressed); raw.Size() > 0 && (rtfLeads || b.HTML.Write == nil) {
		b.fillFrom(richText{raw, rtf.Options{CodePage: item.CodePage, Attachments: placeholders(item)}}, found)
	}
	if b.Text.Write != nil && b.RTF.Write == nil && isBlankPage(b.HTML) {
		b.HTML = zimbraclient.Content{} // a client would show it instead of the text
	}
	return b
}

// isBlankPage finds HTML with neither text nor a picture. A large page is not worth the search.
func isBlankPage(html zimbraclient.Content) bool {
	const maxSize = 1024
	if html.Write == nil || html.Size > maxSize {
		return false
	}
	page := Body{HTML: html}
	if text, cut, err := page.PlainText(1); err != nil || cut || text != "" {
		return false
	}
	pictures, err := page.References()
	return err == nil && len(pictures.urls) == 0
}

// fillFrom takes from the RTF the forms that the item does not store.
func (b *Body) fillFrom(source richText, found *finding.List) {
	var text, html keeper
	info, err := source.convert(text.unless(b.Text), html.unless(b.HTML))
	if damage := rtf.Damage(""); errors.As(err, &damage) {
		found.Add(damagedRTF, "%s", damage)
		b.Damaged = source.raw
		if b.Text.Write != nil || b.HTML.Write != nil {
			return // a whole body is better than part of a prettier one
		}
	} else if err != nil {
		b.Text = failing(err)
		return
	}
	if info.HasContent && text.size > 0 {
		b.Text = text.content(func(w io.Writer) error { return source.reconvert(w, nil) })
	}
	if html.size > 0 && (info.Formatted || info.Origin == rtf.FromHTML && info.HasContent) {
		b.HTML = html.content(func(w io.Writer) error { return source.reconvert(nil, w) })
	}
	if info.Formatted && b.Damaged.Size() == 0 {
		b.RTF = zimbraclient.Content{Size: info.Size, Write: source.decompress}
		if info.Pictures > 0 {
			found.Add(rtfPictures, "%d pictures", info.Pictures)
		}
	}
}

// richText is an item's compressed RTF.
type richText struct {
	raw     mapi.Blob
	options rtf.Options
}

func (r richText) convert(text, html io.Writer) (rtf.Info, error) {
	document, err := rtf.Decompress(r.raw.Open())
	if err != nil {
		return rtf.Info{}, err
	}
	r.options.Text = text
	if html == nil {
		return rtf.Convert(document, r.options)
	}
	relabelled := &charsetWriter{w: html}
	r.options.HTML = relabelled
	info, err := rtf.Convert(document, r.options)
	return info, cmp.Or(relabelled.Close(), err)
}

// reconvert passes over damage, which Read has reported.
func (r richText) reconvert(text, html io.Writer) error {
	_, err := r.convert(text, html)
	if errors.As(err, new(rtf.Damage)) {
		return nil
	}
	return err
}

func (r richText) decompress(w io.Writer) error {
	document, err := rtf.Decompress(r.raw.Open())
	if err == nil {
		_, err = io.Copy(w, document)
	}
	return err
}

// placeholders names the attachments that have a place in the text, in the
// order of their places ([MS-OXRTFEX] 2.2.3.4).
func placeholders(item *mapi.Item) []string {
	position := func(a mapi.Attachment) uint32 { return uint32(a.Props.Int(pid.RenderingPosition)) }
	placed := slices.DeleteFunc(slices.Clone(item.Attachments), func(a mapi.Attachment) bool {
		return !a.Props.Has(pid.RenderingPosition) || position(a) == math.MaxUint32 || a.Props.Bool(pid.AttachmentHidden)
	})
	slices.SortStableFunc(placed, func(a, b mapi.Attachment) int { return cmp.Compare(position(a), position(b)) })
	names := make([]string, len(placed))
	for i, a := range placed {
		names[i] = cmp.Or(a.Props.Text(pid.AttachLongFilename), a.Props.Text(pid.DisplayName), a.Props.Text(pid.AttachFilename))
	}
	return names
}

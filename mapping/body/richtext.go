package body

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/mapping/mimewrite"
	"e4l2zimbra/stream"
)

// fillFrom takes from the RTF the forms that the item does not store, or stores less well.
func (b *Body) fillFrom(item *mapi.Item, raw mapi.Blob, figures Figures, found *finding.List) {
	source := &richText{raw: raw, options: rtf.Options{CodePage: item.CodePage, SiteCodePage: item.SiteCodePage, Attachments: figures.Attached}}
	var text, html output
	var htmlOut io.Writer
	if b.HTML.Write == nil {
		htmlOut = &html
	}
	info, err := source.convert(&text, htmlOut, func(embedded rtf.Embedded) (figure rtf.Figure) {
		if figures.Embed != nil {
			figure = figures.Embed(embedded)
			source.embedded = append(source.embedded, figure)
		}
		return figure
	})
	if damage := rtf.Damage(""); errors.As(err, &damage) {
		found.Add(damagedRTF, "%s", damage)
		b.Damaged = source.raw
		if b.Text.Write != nil || b.HTML.Write != nil {
			return // a whole body is better than part of a prettier one
		}
	} else if err != nil {
		b.Text = mimewrite.Failing(err)
		return
	}
	if info.Mislabelled {
		found.Add(mapi.WrongCodePage, "")
	}
	if info.Origin == rtf.FromHTML {
		if html.size > 0 && info.HasContent {
			b.HTML = decode7Bit(item, html.content(source.writeHTML))
		}
		b.repairTextFromHTML()
		return
	}
	saysMore := false
	if info.HasContent && text.size > 0 {
		saysMore = b.repairText(decode7Bit(item, text.content(source.writeText)))
	}
	b.render(source, info, &html, saysMore)
	if info.Formatted && b.Damaged.Size() == 0 {
		b.RTF = stream.Content{Size: info.Size, Write: source.decompress}
	}
}

// render gives true RTF an HTML form where that shows more than the text.
func (b *Body) render(source *richText, info rtf.Info, html *output, saysMore bool) {
	hasFigures := info.Pictures+info.Embedded > 0
	if b.HTML.Write != nil {
		// What a server has made of the RTF gives way only if it has lost the pictures.
		if !hasFigures || b.loadsFiles() {
			return
		}
	}
	source.options.ByPosition = info.Placeholders == 0 && slices.ContainsFunc(source.options.Attachments, isPicture)
	switch {
	case hasFigures && (source.options.ByPosition || html.size == 0):
		b.HTML = converted(source.writeHTML)
	case html.size > 0 && (hasFigures || info.Formatted || saysMore):
		b.HTML = html.content(source.writeHTML)
	case saysMore:
		b.HTML = converted(func(w io.Writer) error { return rtf.RenderText(w, source.writeText, nil) })
	}
}

type richText struct {
	raw     mapi.Blob
	options rtf.Options
	// embedded has what Figures.Embed gave in the first conversion, for the later ones.
	embedded []rtf.Figure
}

func (r *richText) convert(text, html io.Writer, embed func(rtf.Embedded) rtf.Figure) (rtf.Info, error) {
	document, err := rtf.Decompress(r.raw.Open())
	if err != nil {
		return rtf.Info{}, err
	}
	options := r.options
	options.Text = text
	options.Embed = embed
	if html == nil {
		return rtf.Convert(document, options)
	}
	relabelled := &charsetWriter{w: html}
	options.HTML = relabelled
	info, err := rtf.Convert(document, options)
	return info, cmp.Or(relabelled.Close(), err)
}

func (r *richText) writeText(w io.Writer) error { return r.reconvert(w, nil) }
func (r *richText) writeHTML(w io.Writer) error { return r.reconvert(nil, w) }

// reconvert passes over damage, which Read has reported.
func (r *richText) reconvert(text, html io.Writer) error {
	rest := r.embedded
	_, err := r.convert(text, html, func(rtf.Embedded) (figure rtf.Figure) {
		if len(rest) > 0 {
			figure, rest = rest[0], rest[1:]
		}
		return figure
	})
	if errors.As(err, new(rtf.Damage)) {
		return nil
	}
	return err
}

func (r *richText) decompress(w io.Writer) error {
	document, err := rtf.Decompress(r.raw.Open())
	if err == nil {
		_, err = io.Copy(w, document)
	}
	return err
}

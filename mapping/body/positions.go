package body

import (
	"slices"
	"unicode/utf8"

	"e4l2zimbra/mapi/rtf"
	"e4l2zimbra/stream"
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

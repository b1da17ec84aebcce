package company

import (
	"fmt"
	"hash/crc32"
	"html"
	"strings"
)

// The dictionary of compressed RTF, [MS-OXRTFCP] 2.1.2.1.
const (
	rtfDictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor ` +
		`MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` + "\r\n" +
		`\par \pard\plain\f0\fs20\b\i\u\tab\tx`
	rtfWindow   = 4096
	rtfMaxMatch = 17
)

// CompressRTF gives the value of PR_RTF_COMPRESSED for an RTF document.
func CompressRTF(document string) []byte {
	text := rtfDictionary + document
	var (
		latest          [1 << 12]int32 // where each hash of three bytes was last seen
		body            []byte
		control, tokens int
	)
	token := func(reference bool, content ...byte) {
		if tokens%8 == 0 {
			control, body = len(body), append(body, 0)
		}
		if reference {
			body[control] |= 1 << (tokens % 8)
		}
		body, tokens = append(body, content...), tokens+1
	}
	reference := func(from, length int) {
		word := from%rtfWindow<<4 | (length - 2)
		token(true, byte(word>>8), byte(word))
	}
	for at, next := 0, len(rtfDictionary); at < len(text); at++ {
		from := 0
		if at+3 <= len(text) {
			slot := &latest[(uint32(text[at])<<16|uint32(text[at+1])<<8|uint32(text[at+2]))*2654435761>>20]
			from, *slot = int(*slot), int32(at)
		}
		if at < next {
			continue
		}
		if length := matchLength(text, from, at); length >= 2 {
			reference(from, length)
			next = at + length
		} else {
			token(false, text[at])
		}
	}
	reference(len(text), 2) // a reference to the write position ends the stream
	header := appendWords(nil, len(body)+12, len(document))
	header = le.AppendUint32(append(header, "LZFu"...), ^crc32.Update(0xFFFFFFFF, crc32.IEEETable, body))
	return append(header, body...)
}

func matchLength(text string, from, at int) (length int) {
	if at-from > rtfWindow-rtfMaxMatch {
		return 0
	}
	for length < rtfMaxMatch && at+length < len(text) && text[from+length] == text[at+length] {
		length++
	}
	return length
}

func appendWords(out []byte, words ...int) []byte {
	for _, word := range words {
		out = le.AppendUint32(out, uint32(word))
	}
	return out
}

func rtfText(text string) string {
	var out strings.Builder
	for _, c := range western(text) {
		if c >= 0x80 || c == '\\' || c == '{' || c == '}' {
			fmt.Fprintf(&out, `\'%02x`, c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

const rtfFonts = `\deff0{\fonttbl{\f0\fswiss\fcharset0 Arial;}{\f1\fmodern Courier New;}}` +
	`{\colortbl\red0\green0\blue0;\red0\green0\blue255;}` + "\r\n" + `\uc1\pard\plain\deftab360 \f0\fs20 `

// formattedRTF is a document as Outlook's own editor writes it.
func formattedRTF(lines []string) string {
	var out strings.Builder
	out.WriteString(`{\rtf1\ansi\ansicpg1252` + rtfFonts)
	for i, line := range lines {
		out.WriteString([]string{`{\b `, `{`, `{\i\cf1 `}[i%3] + rtfText(line) + "}\\par\r\n")
	}
	return out.String() + "}"
}

// encapsulatedHTML is HTML within RTF, [MS-OXRTFEX] 2.1.3.
func encapsulatedHTML(lines []string) string {
	var out strings.Builder
	out.WriteString(`{\rtf1\ansi\ansicpg1252\fromhtml1 ` + rtfFonts + `{\*\htmltag19 <html>}{\*\htmltag50 <body>}`)
	for _, line := range lines {
		out.WriteString(`{\*\htmltag64 <p>}\htmlrtf {\htmlrtf0 ` + rtfText(html.EscapeString(line)) +
			`\htmlrtf\par}\htmlrtf0 {\*\htmltag72 </p>}` + "\r\n")
	}
	return out.String() + `{\*\htmltag58 </body>}{\*\htmltag27 </html>}}`
}

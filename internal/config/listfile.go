package config

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"e4l2zimbra/mapi/codepage"
)

// The columns of the mailbox list.
const (
	sourceColumn         = "source"
	targetColumn         = "target"
	sourcePasswordColumn = "source_password"
	targetPasswordColumn = "target_password"
	nameColumn           = "name"
	aliasesColumn        = "aliases"
	kindsColumn          = "kinds"
	intoColumn           = "into"
)

var columns = []string{sourceColumn, targetColumn, sourcePasswordColumn, targetPasswordColumn, nameColumn, aliasesColumn, kindsColumn, intoColumn}

// row is one filled line below the header.
type row struct {
	number int
	cells  map[string]cell // by column
}

type cell struct {
	raw    string
	quoted bool
}

func (c cell) padded() bool { return !c.quoted && c.raw != trim(c.raw) }

// text gives a cell without its outer blanks, and with a plain space for each no-break one.
func (r row) text(column string) string {
	return anySpace.ReplaceAllString(trim(r.cells[column].raw), " ")
}

var anySpace = regexp.MustCompile(`\p{Zs}`)

// password gives a cell exactly as it was saved. Where the row's other cells
// are padded too, nobody can tell whose its outer blanks are.
func (r row) password(column string) (string, error) {
	password := r.cells[column]
	switch {
	case r.text(column) == "":
		return "", nil
	case strings.Contains(password.raw, "\n"):
		return "", fmt.Errorf("%s holds a line break: look for a stray quotation mark", column)
	case password.padded() && (r.cells[sourceColumn].padded() || r.cells[targetColumn].padded()):
		return "", fmt.Errorf("%s begins or ends with a blank: remove it, or put the password in double quotes if the blank is part of it", column)
	}
	return password.raw, nil
}

// trim drops outer blanks, and the invisible marks that pasted text carries.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func rowOf(path string, number int) string { return fmt.Sprintf("%s, row %d", path, number) }

// listFile is a mailbox list as text, with its header found.
type listFile struct {
	path      string
	lines     []string
	header    int // index into lines
	separator rune
	columns   []string // the header's cells, normalised
}

func readRows(path string, codePage int) ([]row, error) {
	raw, err := readBounded(path)
	if err != nil {
		return nil, errorAt("", "cannot read the mailbox list: %v", err)
	}
	// Excel writes Unicode, or the site's code page.
	encoding, _ := codepage.Choose(func() io.Reader { return bytes.NewReader(raw) }, textunicode.UTF8, codepage.EncodingOrWestern(codePage))
	text, _, err := transform.String(textunicode.BOMOverride(encoding.NewDecoder()), string(raw))
	if err != nil || strings.ContainsAny(text, "\x00\uFFFD") {
		return nil, errorAt(path, "not text in UTF-8, UTF-16 or code page %d: save it as \"CSV UTF-8\"", codePage)
	}
	f := listFile{path: path, lines: strings.Split(lineEnds.Replace(text), "\n")}
	if !f.findHeader() {
		return nil, errorAt(path, "no header found: one row must name the columns, as in source,target")
	}
	if err := f.checkHeader(); err != nil {
		return nil, err
	}
	return f.rows()
}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // which would swallow empty cells
	return reader
}

// findHeader picks the line and separator that name the most columns. So a
// title, and Excel's "sep=" line, need no rule of their own.
func (f *listFile) findHeader() bool {
	most := 0
	for i, line := range f.lines {
		if lower := strings.ToLower(line); !strings.Contains(lower, sourceColumn) && !strings.Contains(lower, targetColumn) {
			continue
		}
		for _, separator := range ",;\t|" {
			cells, _ := newReader(line, separator).Read() // a title need not be CSV
			known := 0
			for j := range cells {
				cells[j] = columnName(cells[j])
				if slices.Contains(columns, cells[j]) {
					known++
				}
			}
			if known > most {
				most = known
				f.header, f.separator, f.columns = i, separator, cells
			}
		}
	}
	return most > 0
}

func columnName(cell string) string {
	return strings.Join(split(strings.ToLower(trim(cell)), " -_#\u00a0"), "_")
}

var passwordLike = regexp.MustCompile(`passw|(^|_)(pass|pwd?)$`)

// checkHeader lets a column of the user's own pass, such as a department, but
// not one that was meant to be read.
func (f *listFile) checkHeader() error {
	where := rowOf(f.path, f.header+1)
	for i, name := range f.columns {
		meant, near := Nearest(name, columns)
		switch {
		case near && meant == name && slices.Index(f.columns, name) != i:
			return errorAt(where, "the column %s appears twice", name)
		case meant == name, name == "info": // which is no slip for into
		case near:
			return errorAt(where, "unknown column %q%s", name, didYouMean(meant))
		case passwordLike.MatchString(name):
			return errorAt(where, "unknown column %q%s", name, didYouMean(sourcePasswordColumn, targetPasswordColumn))
		}
	}
	if !slices.Contains(f.columns, sourceColumn) {
		return errorAt(where, "the header has no source column")
	}
	// Sorting a spreadsheet can move mailboxes above the header.
	target := slices.Index(f.columns, targetColumn)
	for i, line := range f.lines[:f.header] {
		cells, _ := newReader(line, f.separator).Read()
		if target >= 0 && target < len(cells) && accountAddress.MatchString(trim(cells[target])) && !isComment(line) {
			return errorAt(rowOf(f.path, i+1), "this looks like a mailbox, but the header comes only in row %d: move the header up", f.header+1)
		}
	}
	return nil
}

func isComment(line string) bool { return strings.HasPrefix(line, "#") }

// isBlank also holds for a ruled line, and for the fence around text pasted from Markdown.
func isBlank(record []string) bool {
	return trim(strings.Trim(strings.Join(record, ""), "`~-=: ")) == ""
}

func (f *listFile) rows() ([]row, error) {
	first := f.header + 1
	reader := newReader(strings.Join(f.lines[first:], "\n"), f.separator)
	reader.Comment = '#'
	var rows []row
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, errorAt(rowOf(f.path, first+syntax.StartLine), `a quotation mark is out of place: put the whole cell in double quotes, and write "" for each one inside it`)
		}
		line, _ := reader.FieldPos(0)
		if isBlank(record) || f.lines[first+line-1] == f.lines[f.header] {
			continue
		}
		if len(record) > len(f.columns) && trim(strings.Join(record[len(f.columns):], "")) != "" {
			return nil, errorAt(rowOf(f.path, first+line), "there are more cells than the header has: put a cell that holds %q in double quotes", f.separator)
		}
		if err := f.refuseMisnamedTarget(record); err != nil {
			return nil, errorAt(rowOf(f.path, first+line), "%v", err)
		}
		rows = append(rows, row{number: first + line, cells: f.cells(reader, record)})
	}
}

var (
	addressLike = regexp.MustCompile(`\S@\S`)
	targetLike  = regexp.MustCompile(`(^|_)(target|dest|destination|to|new|zimbra|account|address|e?mail|ziel\w*|neu\w?|konto|adresse)(_|$)`)
)

// refuseMisnamedTarget keeps target.domain from standing in for a column that has another name.
func (f *listFile) refuseMisnamedTarget(record []string) error {
	if slices.Contains(f.columns, targetColumn) {
		return nil
	}
	for i, name := range f.columns[:min(len(f.columns), len(record))] {
		if slices.Contains(columns, name) && name != nameColumn {
			continue
		}
		if addressLike.MatchString(record[i]) || targetLike.MatchString(name) && trim(record[i]) != "" {
			return fmt.Errorf("the list has no target column, but column %d, %q, seems to name accounts: "+
				"call it target, or aliases if these are old addresses, or remove it", i+1, name)
		}
	}
	return nil
}

func (f *listFile) cells(reader *csv.Reader, record []string) map[string]cell {
	cells := map[string]cell{}
	for _, name := range columns {
		switch i := slices.Index(f.columns, name); {
		case i >= len(record):
			cells[name] = cell{}
		case i >= 0:
			line, column := reader.FieldPos(i)
			cells[name] = f.cell(record[i], f.lines[f.header+line], column-1)
		}
	}
	return cells
}

// cell gives an unquoted value back the leading blanks that the reader dropped.
func (f *listFile) cell(value, line string, start int) cell {
	before, rest := line[:min(start, len(line))], line[min(start, len(line)):]
	if strings.HasPrefix(rest, `"`) {
		return cell{raw: value, quoted: true}
	}
	blanks := before[strings.LastIndexByte(before, byte(f.separator))+1:]
	if f.hasSpacedSeparators(f.lines[f.header]) && f.hasSpacedSeparators(line) {
		blanks = strings.TrimPrefix(blanks, " ")
	}
	return cell{raw: blanks + value}
}

// hasSpacedSeparators reports whether a line is typed as "a, b, c", where one blank is
// part of the separator.
func (f *listFile) hasSpacedSeparators(line string) bool {
	separator := string(f.separator)
	return strings.Count(line+" ", separator+" ") == strings.Count(line, separator)
}

package rtf

import "strings"

type action func(*parser)

// controls holds what each known control word and symbol does.
var controls = map[string]action{
	"*": func(p *parser) { p.optional = true },

	// Encapsulation ([MS-OXRTFEX] 2.1.3).
	"fromhtml": func(p *parser) { p.setOrigin(FromHTML) },
	"fromtext": func(p *parser) { p.setOrigin(FromText) },
	"htmlrtf":  func(p *parser) { p.rtfOnly = p.switchedOn() },
	"htmltag":  (*parser).htmlTag,
	"objattph": (*parser).placeholder,

	// Character sets, fonts and colours.
	"ansicpg":  func(p *parser) { p.setCodePage(p.lexer.param) },
	"mac":      func(p *parser) { p.setCodePage(10000) },
	"pc":       func(p *parser) { p.setCodePage(437) },
	"pca":      func(p *parser) { p.setCodePage(850) },
	"uc":       func(p *parser) { p.fallback = p.lexer.param },
	"u":        (*parser).unicode,
	"deff":     func(p *parser) { p.defaultFont = p.lexer.param },
	"fonttbl":  sendTo(toFontTable),
	"f":        (*parser).selectFont,
	"fcharset": (*parser).setFontCharset,
	"cpg":      (*parser).setFontCodePage,
	"colortbl": sendTo(toColorTable),
	"red":      colorPart(16),
	"green":    colorPart(8),
	"blue":     colorPart(0),

	// Character formatting.
	"plain":      func(p *parser) { p.style = style{} },
	"b":          func(p *parser) { p.style.bold = p.switchedOn() },
	"i":          func(p *parser) { p.style.italic = p.switchedOn() },
	"ulnone":     func(p *parser) { p.style.underline = false },
	"super":      func(p *parser) { p.style.superscript, p.style.subscript = true, false },
	"sub":        func(p *parser) { p.style.superscript, p.style.subscript = false, true },
	"nosupersub": func(p *parser) { p.style.superscript, p.style.subscript = false, false },
	"v":          func(p *parser) { p.style.hidden = p.switchedOn() },
	"deleted":    func(p *parser) { p.style.deleted = p.switchedOn() },
	"fs":         func(p *parser) { p.style.halfPoints = p.lexer.param },
	"cf":         func(p *parser) { p.style.color = p.colorOtherThan(black) },

	// Paragraphs, lists and tables. A nested table becomes lines in its cell.
	"pard":     func(p *parser) { p.paragraph = paragraph{} },
	"ql":       align(""),
	"qc":       align("center"),
	"qr":       align("right"),
	"li":       func(p *parser) { p.paragraph.indent = p.lexer.param },
	"fi":       func(p *parser) { p.paragraph.firstLine = p.lexer.param },
	"listtext": sendTo(toListMarker),
	"pntext":   sendTo(toListMarker),
	"intbl":    func(p *parser) { p.paragraph.inTable = true },
	"line":     breakAt(lineEnd),
	"cell":     breakAt(cellEnd),
	"row":      breakAt(rowEnd),
	"nestrow":  breakAt(lineEnd),

	// Groups with text of their own. The row's end is inside \nesttableprops.
	"field":    (*parser).beginField,
	"fldinst":  sendTo(toFieldInstruction),
	"fldrslt":  (*parser).fieldResult,
	"shpinst":  sendTo(toShape),
	"shptxt":   sendTo(toBody),
	"footnote": func(p *parser) { p.text([]byte(" ")) },
	"upr":      func(p *parser) { p.lexer.skipNextGroup() }, // its Unicode twin follows

	// Form fields.
	"ffres":    func(p *parser) { p.field.choose(p.lexer.param) },
	"ffdefres": func(p *parser) { p.field.chooseByDefault(p.lexer.param) },
	"ffl":      (*parser).formChoice,

	// Pictures and objects.
	"pict":      (*parser).picture,
	"sp":        (*parser).shapeProperty,
	"object":    func(p *parser) { p.object = object{} },
	"objw":      func(p *parser) { p.object.width = p.lexer.param },
	"objscalex": func(p *parser) { p.object.scale = p.lexer.param },
	"objdata":   (*parser).objectData,
	"result":    (*parser).objectResult,
}

// characters are the control words and symbols that stand for text.
var characters = map[string]string{
	"tab": "\t", "nestcell": "\t", "~": "\u00A0", "-": "\u00AD", "_": "\u2011",
	"emdash": "—", "endash": "–", "emspace": "\u2003", "enspace": "\u2002", "qmspace": "\u2005",
	"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
	"zwj": "\u200D", "zwnj": "\u200C", "ltrmark": "\u200E", "rtlmark": "\u200F",
}

// Families of control words that do the same.
func init() {
	for name, text := range characters {
		controls[name] = func(p *parser) { p.text([]byte(text)) }
	}
	family := func(names string, act action) {
		for name := range strings.SplitSeq(names, " ") {
			controls[name] = act
		}
	}
	family("par sect page \r \n", breakAt(paragraphEnd))
	family("ul uld uldash uldashd uldashdd uldb ulth ulw ulwave", func(p *parser) { p.style.underline = p.switchedOn() })
	family("strike striked", func(p *parser) { p.style.strike = p.switchedOn() })
	family("highlight cb chcbpat", func(p *parser) { p.style.background = p.colorOtherThan(white) })
	// These groups are read despite their \*.
	family("nesttableprops shppict ud formfield", func(*parser) {})
	// These groups hold no text of the body, and may lack the \* that says so.
	family("stylesheet info filetbl listtable listoverridetable revtbl rsidtbl generator "+
		"header headerl headerr headerf footer footerl footerr footerf ftnsep ftnsepc aftnsep aftnsepc "+
		"pn pnseclvl pntxta pntxtb xe tc txe nonshppict nonesttables shprslt objclass mmathPr",
		func(p *parser) { p.lexer.skipGroup() })
}

// switchedOn reads a toggle, which only the parameter 0 turns off.
func (p *parser) switchedOn() bool { return !p.lexer.hasParam || p.lexer.param != 0 }

func sendTo(to destination) action { return func(p *parser) { p.destination = to } }
func align(side string) action     { return func(p *parser) { p.paragraph.align = side } }
func breakAt(end boundary) action  { return func(p *parser) { p.boundary(end) } }

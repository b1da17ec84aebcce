package swapsim

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/internal/sim/bag"
)

// tuple is a list that Python prints in round brackets.
type tuple []any

// repr prints a value as Python 2 does.
func (r *response) repr(typ bag.Type, value any) string {
	var members []string
	switch v := value.(type) {
	case string:
		if isASCII(v) {
			return quote("", []rune(v))
		}
		return quote("u", []rune(v))
	case marker:
		return r.repr(typ, string(v))
	case []byte:
		units := make([]rune, len(v))
		for i, c := range v {
			units[i] = rune(c)
		}
		return quote("", units)
	case bag.Stream:
		content, _ := io.ReadAll(v.Reader()) // never fails
		return r.repr(typ, content)
	case int64:
		if v > math.MaxInt32 || v < math.MinInt32 {
			return strconv.FormatInt(v, 10) + "L"
		}
		return strconv.FormatInt(v, 10)
	case float64:
		return strconv.FormatFloat(v, 'f', 6, 64)
	case bool:
		return map[bool]string{true: "True", false: "False"}[v]
	case time.Time:
		if r.form.Times == TimeTuple {
			return r.repr(typ, timeTuple(v.UTC()))
		}
		return r.repr(typ, v.Unix())
	case tuple:
		return "(" + strings.Trim(r.repr(typ, []any(v)), "[]") + ")"
	case []any:
		for _, element := range v {
			members = append(members, r.repr(typ&^bag.Multi, element))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case []member:
		for _, m := range v {
			members = append(members, r.repr(bag.Unicode, m.name)+": "+r.repr(m.typ, m.value))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	return "None"
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > '~' })
}

func quote(prefix string, units []rune) string {
	mark := '\''
	if text := string(units); strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var out strings.Builder
	out.WriteString(prefix + string(mark))
	for _, c := range units {
		switch short := strings.IndexRune("\t\n\r", c); {
		case c == mark, c == '\\':
			out.WriteString(`\` + string(c))
		case short >= 0:
			out.WriteString(`\` + "tnr"[short:short+1])
		case c > 0xFFFF:
			fmt.Fprintf(&out, `\U%08x`, c)
		case c > 0xFF:
			fmt.Fprintf(&out, `\u%04x`, c)
		case c < ' ', c > '~':
			fmt.Fprintf(&out, `\x%02x`, c)
		default:
			out.WriteRune(c)
		}
	}
	return out.String() + string(mark)
}

func timeTuple(t time.Time) (parts tuple) {
	weekday := (int(t.Weekday()) + 6) % 7 // Python's, from Monday
	for _, n := range []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday, t.YearDay(), 0} {
		parts = append(parts, int64(n))
	}
	return parts
}

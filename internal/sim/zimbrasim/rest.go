package zimbrasim

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// download is the answer to a REST read.
type download struct {
	header http.Header
	body   io.Reader
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		refuse(w, r, http.StatusMethodNotAllowed)
		return
	}
	c := &call{Server: s, token: s.restToken(r)}
	if c.token == nil {
		w.Header().Set("WWW-Authenticate", `BASIC realm="Zimbra"`)
		refuse(w, r, http.StatusUnauthorized)
		return
	}
	var folderPath string
	if thrown := catch(func() { s.locked(func() { folderPath = c.openHome(r.URL) }) }); thrown != nil {
		refuse(w, r, restStatus(thrown))
		return
	}
	s.runWithFailure(w, r, s.failureFor(Call{Account: c.box.owner.Address, Requests: []string{"Download"}}), func(w http.ResponseWriter) {
		s.count("Download", c.box)
		d := download{header: w.Header()}
		if thrown := catch(func() { s.locked(func() { c.read(&d, folderPath, r.URL.Query()) }) }); thrown != nil {
			refuse(w, r, restStatus(thrown))
		} else if _, err := io.Copy(w, d.body); err != nil && r.Method == http.MethodGet {
			cutConnection()
		}
	})
}

func (s *Server) restToken(r *http.Request) (t *token) {
	name, password, basic := r.BasicAuth()
	if !basic {
		return s.liveToken(cmp.Or(r.URL.Query().Get("zauthtoken"), cookieToken(r)))
	}
	s.locked(func() {
		if user := s.account(name); user != nil && user.Password == password {
			t = &token{account: user, admin: user.admin}
		}
	})
	return t
}

func restStatus(f *Fault) int {
	switch {
	case strings.Contains(f.Code, ".NO_SUCH_"):
		return http.StatusNotFound
	case f.Code == "service.PERM_DENIED":
		return http.StatusForbidden
	case f.Code == "service.INVALID_REQUEST":
		return http.StatusBadRequest
	case f.Code == "account.MAINTENANCE_MODE":
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// openHome turns to the mailbox that the URL names, and gives the folder path in it.
func (c *call) openHome(u *url.URL) string {
	_, rest, _ := strings.Cut(u.Path, "/home/")
	name, folderPath, _ := strings.Cut(rest, "/")
	if owner, _, qualified := strings.Cut(u.Query().Get("id"), ":"); qualified {
		name = owner
	}
	owner := c.token.account
	name = strings.TrimPrefix(name, "~")
	if name != "" {
		owner = c.account(name)
		if owner == nil {
			throw(noSuchAccount(name))
		}
	}
	owner.checkAvailable()
	c.box = owner.box
	return folderPath
}

func (c *call) read(d *download, folderPath string, query url.Values) {
	id, format := query.Get("id"), query.Get("fmt")
	if id == "" {
		if trimmed, ok := strings.CutSuffix(folderPath, ".ics"); ok {
			folderPath, format = trimmed, "ics"
		}
		id = strconv.Itoa(c.box.folder(rootID).descend(folderPath).id)
	}
	it, inv := c.inviteNamed(id, "r")
	if inv == nil {
		it = c.needItem(id, anyKind, "r")
	}
	switch number := query.Get("part"); {
	case it.calendar != nil && number != "":
		d.part(parseMIME(cmp.Or(inv, it.calendar.main()).content).find(number))
	case it.calendar != nil && (format == "ics" || format == ""):
		d.calendar(it)
	case it.folder != nil && format == "ics":
		d.calendar(c.box.content(it.folder)...)
	case it.contact != nil && number != "":
		file := it.contact.file(number)
		d.whole(file.mediaType, file.content)
	case it.message != nil && format == "" && number != "":
		d.part(parseMIME(it.message.content).find(number))
	case it.message != nil && format == "":
		d.whole("text/plain", it.message.content)
	default:
		throw(invalid("this format is not simulated"))
	}
	d.describe(it)
}

func (d *download) whole(mediaType string, content blob) {
	d.header.Set("Content-Type", mediaType)
	d.header.Set("Content-Length", strconv.FormatInt(content.size, 10))
	d.body = content.open()
}

func (d *download) part(p *part) {
	d.header.Set("Content-Type", cmp.Or(p.get("Content-Type"), p.mediaType))
	if _, filename := p.disposition(); filename != "" {
		d.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	}
	d.body = p.open()
}

func (d *download) calendar(items ...*item) {
	var invites []*invite
	for _, it := range items {
		if it.calendar != nil {
			invites = append(invites, it.calendar.invites...)
		}
	}
	d.whole("text/calendar; charset=utf-8", blobOf([]byte(formatICalendar(invites...))))
}

func (d *download) describe(it *item) {
	for name, value := range map[string]string{
		"Cache-Control":     "no-store, no-cache",
		"Last-Modified":     time.Unix(it.date, 0).UTC().Format(http.TimeFormat),
		"ETag":              strconv.Itoa(it.rev),
		"X-Zimbra-ItemId":   strconv.Itoa(it.id),
		"X-Zimbra-ItemType": kindNames[it.kind],
		"X-Zimbra-Change":   strconv.Itoa(it.modified),
		"X-Zimbra-Revision": strconv.Itoa(it.rev),
	} {
		d.header.Set(name, value)
	}
}

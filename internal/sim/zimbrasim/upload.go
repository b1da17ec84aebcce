package zimbrasim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"
)

const uploadLifetime = 15 * time.Minute

type upload struct {
	ID        string `json:"aid"`
	MediaType string `json:"ct"`
	Filename  string `json:"filename"`
	Size      int64  `json:"s"`

	owner    *account
	host     string
	file     *tempFile
	lastUsed time.Time
}

func (u *upload) blob() blob { return blob{u.file, 0, u.Size} }

// isBlocked knows two of the types that match application/x-ms*: Access files and Windows programs.
func (u *upload) isBlocked() bool {
	start := string(readAll(io.LimitReader(u.blob().open(), 32)))
	return strings.Contains(start, "Standard Jet DB") || strings.HasPrefix(start, "MZ")
}

func (u *upload) expired(now time.Time) bool { return now.Sub(u.lastUsed) > uploadLifetime }

// ForgetUploads drops every upload, as a restart of the server does.
func (s *Server) ForgetUploads() {
	s.locked(func() {
		for _, u := range s.uploads {
			s.consume(u)
		}
	})
}

func (s *Server) consume(uploads ...*upload) {
	for _, u := range uploads {
		delete(s.uploads, u.ID)
		u.file.discard()
	}
}

func (c *call) upload(id string) *upload {
	u := c.uploads[id]
	if u == nil || u.owner != c.token.account || u.expired(c.now()) {
		throw(fault("mail.NO_SUCH_UPLOAD", "upload not found: %s", id).arg("uploadId", "STR", id))
	}
	c.fetchUpload(u)
	u.lastUsed = c.now()
	return u
}

// serveUpload reports its failures in the body of a 200.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	t := s.liveToken(cookieToken(r))
	if t == nil {
		answerUpload(w, r, http.StatusUnauthorized, nil)
		return
	}
	m := s.failureFor(Call{Account: t.account.Address, Requests: []string{"Upload"}})
	m.delay, m.release = 0, nil // the body cannot be read later
	s.runWithFailure(w, r, m, func(w http.ResponseWriter) {
		s.count("Upload", t.account.box)
		status, received := s.receive(r, t.account)
		answerUpload(w, r, status, received)
	})
}

func (s *Server) receive(r *http.Request, owner *account) (status int, received []*upload) {
	limit := s.options.MessageLimit
	if r.URL.Query().Has("lbfums") {
		limit = s.options.UploadLimit
	}
	next := nextFile(r)
	for {
		header, body, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return http.StatusInternalServerError, nil
		}
		_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
		if strings.TrimSpace(disposition["filename"]) == "" {
			continue
		}
		u := &upload{
			ID: s.id + ":" + newUUID(), Filename: disposition["filename"], owner: owner, host: hostOf(r),
			MediaType: cmp.Or(header.Get("Content-Type"), "application/octet-stream"),
		}
		if status := s.spool(u, body, limit); status != http.StatusOK {
			return status, nil
		}
		if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") && u.isBlocked() {
			s.locked(func() { s.consume(u) })
			return http.StatusForbidden, nil
		}
		received = append(received, u)
	}
	if len(received) == 0 {
		return http.StatusNoContent, nil
	}
	return http.StatusOK, received
}

// nextFile yields the parts of a form, or else the body, and then io.EOF.
func nextFile(r *http.Request) func() (http.Header, io.Reader, error) {
	if form, err := r.MultipartReader(); err == nil {
		return func() (http.Header, io.Reader, error) {
			part, err := form.NextPart()
			if err != nil {
				return nil, nil, err
			}
			return http.Header(part.Header), part, nil
		}
	}
	var end error
	return func() (http.Header, io.Reader, error) {
		err := end
		end = io.EOF
		return r.Header, r.Body, err
	}
}

func (s *Server) spool(u *upload, body io.Reader, limit int64) (status int) {
	var err error
	u.file, err = newTempFile()
	if err != nil {
		return http.StatusInternalServerError
	}
	u.Size, err = io.Copy(u.file, io.LimitReader(body, limit+1))
	switch {
	case err != nil:
		u.file.discard()
		return http.StatusInternalServerError
	case u.Size > limit:
		u.file.discard()
		return http.StatusRequestEntityTooLarge
	}
	u.lastUsed = s.now()
	s.locked(func() {
		for _, old := range s.uploads {
			if old.expired(u.lastUsed) {
				s.consume(old)
			}
		}
		s.uploads[u.ID] = u
	})
	return http.StatusOK
}

func answerUpload(w http.ResponseWriter, r *http.Request, status int, received []*upload) {
	_, _ = io.Copy(io.Discard, r.Body)
	format := strings.Split(r.URL.Query().Get("fmt"), ",")
	line := fmt.Sprintf("%d,'null'", status)
	switch {
	case len(received) == 0:
	case slices.Contains(format, "extended"):
		described, _ := json.Marshal(received) // strings and numbers always encode
		line += "," + string(described)
	default:
		var ids []string
		for _, u := range received {
			ids = append(ids, u.ID)
		}
		line += ",'" + strings.Join(ids, ",") + "'"
	}
	if !slices.Contains(format, "raw") {
		line = "<html><head><script>function doit() { window.parent._uploadManager.loaded(" + line +
			"); }</script></head><body onload='doit()'></body></html>"
	}
	w.Header().Set("Content-Type", "text/html;charset=utf-8")
	fmt.Fprintln(w, line)
}

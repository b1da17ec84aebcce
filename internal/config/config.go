// Package config reads the configuration file, the environment and the mailbox
// list, and refuses whatever is wrong or ambiguous before a server is called.
//
//	config.go                   Config, Load, how the keys must fit together, and errors
//	keys.go, values.go          the table of keys with their variables, and the parser of each kind of value
//	yamlfile.go                 the configuration file
//	listfile.go, mailboxes.go   the mailbox list: its cells, and choosing among its rows
//	list.go, into.go            reading one row, and rows that share an account
//	filter.go, http.go          what the filter and the connection keys do
package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/hbollon/go-edlib"

	"e4l2zimbra/swapclient/dialect"
)

// Config is everything that the administrator has said.
type Config struct {
	Source    Source
	Target    Target
	List      string // the mailbox list's path; empty where there is none
	Mailboxes []Mailbox
	Exclude   []string // stores left behind on purpose
	State     string
	Filter    Filter
	Limits    Limits
	Overrides Overrides
	// Exposed has the files that hold a password and that other users can read.
	Exposed []string
}

// Source is the Exchange4Linux server. Zone and CodePage hold for files too.
type Source struct {
	WSDL           string // a URL or a file's path
	URL            string
	Username       string
	Password       string
	Zone           *time.Location
	CodePage       int
	MaxConnections int
	CAFile         string
	AllowPlainHTTP bool
	// Fingerprint is the SHA-256 of the one certificate to trust, or nil.
	Fingerprint []byte
	// Dialect has the settings that are given, and so not learnt.
	Dialect map[dialect.Setting]string
}

// Target is the Zimbra server.
type Target struct {
	URL            string
	Username       string
	Password       string
	PreauthKey     string
	Domain         string
	CAFile         string
	AllowPlainHTTP bool
	// SettleTime is how long a batch that Zimbra has begun and not answered is given to finish.
	SettleTime time.Duration
}

// Limits slow a run down or end it. Zero means no limit, except that
// ParallelMailboxes is at least 1.
type Limits struct {
	ItemsPerSecond    float64
	BytesPerSecond    int64
	MaxFailures       int
	ParallelMailboxes int
}

// Overrides replace the default mapping.
type Overrides struct {
	Folders, Addresses, ContactFields []Override
}

type Override struct{ From, To string }

// Error is a mistake that is the user's to mend. It never holds a secret.
type Error struct {
	Where   string // a file with its line, or an environment variable; may be empty
	Problem string
}

func (e *Error) Error() string {
	if e.Where == "" {
		return e.Problem
	}
	return e.Where + ": " + e.Problem
}

func errorAt(where, format string, args ...any) error {
	return &Error{Where: where, Problem: fmt.Sprintf(format, args...)}
}

// Load reads the configuration and its mailbox list. The target section may be
// missing: commands that call Zimbra also call RequireTarget.
func Load(path string) (*Config, error) {
	c, err := loadKeys(path)
	if err != nil {
		return nil, err
	}
	if f := c.Filter; !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return nil, errorAt(path, "filter.since is later than filter.until, so no item would pass")
	}
	if c.List != "" {
		c.Mailboxes, err = c.readList()
		if err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(c.Mailboxes, func(m Mailbox) bool { return m.SourcePassword+m.TargetPassword != "" }) {
		c.noteIfExposed(c.List)
	}
	if err := c.checkSource(path); err != nil {
		return nil, err
	}
	return c, nil
}

// LoadUnchecked is Load for a command that needs no login, and that can do without the mailbox list.
func LoadUnchecked(path string) (*Config, error) {
	c, err := loadKeys(path)
	if err == nil && c.List != "" {
		c.Mailboxes, _ = c.readList()
	}
	return c, err
}

// loadKeys reads each key by itself, with no check of how they fit together.
func loadKeys(path string) (*Config, error) {
	c := &Config{
		Source: Source{CodePage: 1252, MaxConnections: 64},
		Target: Target{SettleTime: 10 * time.Second},
		State:  "e4l2zimbra-state",
		Filter: Filter{matched: new(sync.Map)},
		Limits: Limits{ParallelMailboxes: 8},
	}
	if err := c.readSettings(path); err != nil {
		return nil, err
	}
	files := []*string{&c.Source.CAFile, &c.Target.CAFile, &c.List, &c.State}
	if !isURL(c.Source.WSDL) {
		files = append(files, &c.Source.WSDL)
	}
	for _, file := range files {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return c, nil
}

func (c *Config) checkSource(path string) error {
	switch needsServer := c.NeedsServer(nil); {
	case needsServer && c.Source.WSDL == "":
		return errorAt(path, "source.wsdl is missing: give the URL or the path of the server's Groupware.wsdl, or list only .pst and .ost files")
	case c.Source.Zone == nil:
		return errorAt(path, "source.timezone is missing: name the zone that the users work in, such as Europe/Berlin")
	case needsServer:
		return cmp.Or(c.Source.checkEncrypted(path), c.checkSourceLogin(path))
	}
	return nil
}

func (s Source) checkEncrypted(path string) error {
	switch {
	case s.AllowPlainHTTP:
		return nil
	case s.URL != "":
		return refusePlainHTTP(path, "source", "url", s.URL)
	case isURL(s.WSDL):
		// The WSDL says where the password goes, so it needs the same protection.
		return refusePlainHTTP(path, "source", "wsdl", s.WSDL)
	}
	return nil
}

func (c *Config) checkSourceLogin(path string) error {
	s := c.Source
	switch {
	case s.Username == "" && s.Password != "":
		return errorAt(path, "source.password is set but source.username is missing")
	case slices.ContainsFunc(c.Mailboxes, func(m Mailbox) bool { return m.SourcePassword != "" }):
		return nil // Choose checks each row
	case s.Username == "":
		return errorAt(path, "source.username is missing: give a login that may read every store, or a source_password column in the mailbox list")
	case s.Password == "":
		return errorAt(path, "source.password is missing: set it there or in %s", variable("source.password"))
	}
	return nil
}

// RequireTarget checks what only the commands that call Zimbra need.
func (c *Config) RequireTarget() error {
	t := c.Target
	switch {
	case t.URL == "":
		return errorAt("", "target.url is missing: give Zimbra's address, such as https://zimbra.example.org:7071")
	case c.List == "" && t.Domain == "":
		return errorAt("", "nothing names the new accounts: set target.domain, or give a mailbox list under mailboxes")
	case t.Username != "" && t.Password == "":
		return errorAt("", "target.password is missing: set it in the configuration or in %s", variable("target.password"))
	case t.Username == "" && t.Password != "":
		return errorAt("", "target.password is set but target.username is missing")
	}
	if err := c.checkTargetLogin(); err != nil || t.AllowPlainHTTP {
		return err
	}
	return refusePlainHTTP("", "target", "url", t.URL)
}

func (c *Config) checkTargetLogin() error {
	const ways = "set target.username and target.password, or target.preauth_key, or give each row of the mailbox list a target_password"
	if c.Target.Username != "" || c.Target.PreauthKey != "" {
		return nil
	}
	if c.List == "" {
		return errorAt("", "there is no login for Zimbra: %s", ways)
	}
	for _, m := range c.Mailboxes {
		if m.TargetPassword == "" {
			return errorAt(rowOf(c.List, m.Row), "there is no login for %s: %s", m.Target, ways)
		}
	}
	return nil
}

func isURL(text string) bool { return strings.Contains(text, "://") }

// Nearest finds the known name that a slip of one or two letters turns into
// the given one. Short names allow one slip, or "date" would be "name".
func Nearest(name string, known []string) (meant string, ok bool) {
	fewest := 3
	for _, candidate := range known {
		allowed := min(2, len(candidate)/3)
		if len(name) > len(candidate)+allowed {
			continue
		}
		slips := edlib.OSADamerauLevenshteinDistance(strings.ToLower(name), strings.ToLower(candidate))
		if slips <= allowed && slips < fewest {
			meant, fewest = candidate, slips
		}
	}
	return meant, meant != ""
}

func didYouMean(names ...string) string {
	return "; did you mean " + strings.Join(names, " or ") + "?"
}

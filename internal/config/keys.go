package config

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/viper"

	"e4l2zimbra/swapclient/dialect"
)

const envPrefix = "E4L2ZIMBRA_"

// key is one setting. Exactly one of scalar, list and pairs is set.
type key struct {
	name   string
	secret bool
	scalar func(text string) error
	list   func(texts []string) error
	pairs  *[]Override
	check  func(Override) error // of each pair; may be nil
}

// keys is the table of all settings, bound to c. They are applied in this
// order, so the zone is known before the dates.
func (c *Config) keys() []key {
	s, t, f, l := &c.Source, &c.Target, &c.Filter, &c.Limits
	keys := []key{
		{name: "source.wsdl", scalar: into(&s.WSDL, parseURLOrPath)},
		{name: "source.url", scalar: into(&s.URL, parseURL)},
		{name: "source.username", scalar: into(&s.Username, verbatim)},
		{name: "source.password", scalar: into(&s.Password, verbatim), secret: true},
		{name: "source.timezone", scalar: into(&s.Zone, parseZone)},
		{name: "source.codepage", scalar: into(&s.CodePage, parseCodePage)},
		{name: "source.max_connections", scalar: into(&s.MaxConnections, between(1, maxConnections))},
		{name: "source.ca_file", scalar: into(&s.CAFile, verbatim)},
		{name: "source.fingerprint", scalar: into(&s.Fingerprint, parseFingerprint)},
		{name: "source.allow_plain_http", scalar: into(&s.AllowPlainHTTP, parseBool)},

		{name: "target.url", scalar: into(&t.URL, parseURL)},
		{name: "target.username", scalar: into(&t.Username, verbatim)},
		{name: "target.password", scalar: into(&t.Password, verbatim), secret: true},
		{name: "target.preauth_key", scalar: into(&t.PreauthKey, verbatim), secret: true},
		{name: "target.domain", scalar: into(&t.Domain, parseDomain)},
		{name: "target.settle_time", scalar: into(&t.SettleTime, parseDuration)},
		{name: "target.ca_file", scalar: into(&t.CAFile, verbatim)},
		{name: "target.allow_plain_http", scalar: into(&t.AllowPlainHTTP, parseBool)},

		{name: "mailboxes", scalar: into(&c.List, verbatim)},
		{name: "exclude", list: into(&c.Exclude, verbatim)},
		{name: "state", scalar: into(&c.State, verbatim)},

		{name: "filter.folders", list: into(&f.Folders, parseFolders)},
		{name: "filter.exclude_folders", list: into(&f.ExcludeFolders, parseFolders)},
		{name: "filter.kinds", list: into(&f.Kinds, parseKinds)},
		{name: "filter.since", scalar: into(&f.Since, s.ParseTime)},
		{name: "filter.until", scalar: into(&f.Until, s.parseEnd)},

		{name: "limits.items_per_second", scalar: into(&l.ItemsPerSecond, parseRate)},
		{name: "limits.bytes_per_second", scalar: into(&l.BytesPerSecond, parseSize)},
		{name: "limits.max_failures", scalar: into(&l.MaxFailures, between(0, 1_000_000_000))},
		{name: "limits.parallel_mailboxes", scalar: into(&l.ParallelMailboxes, between(1, 256))},

		{name: "overrides.folders", pairs: &c.Overrides.Folders},
		{name: "overrides.addresses", pairs: &c.Overrides.Addresses, check: checkAddressRule},
		{name: "overrides.contact_fields", pairs: &c.Overrides.ContactFields},
	}
	for _, setting := range dialect.Settings() {
		keys = append(keys, key{name: "source.dialect." + setting.String(), scalar: func(text string) (err error) {
			if s.Dialect == nil {
				s.Dialect = map[dialect.Setting]string{}
			}
			s.Dialect[setting], err = setting.Parse(text)
			return err
		}})
	}
	return keys
}

// variable names a key's environment variable.
func variable(name string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
}

// into makes a setter, which parses its input into the field.
func into[In, Out any](field *Out, parse func(In) (Out, error)) func(In) error {
	return func(in In) (err error) {
		*field, err = parse(in)
		return err
	}
}

// readSettings lays the environment over the file, and applies each key.
// Viper is handed every value as the text that was typed: left to read the
// file itself, it would take the password 0123 for the number 83.
func (c *Config) readSettings(path string) error {
	keys := c.keys()
	file, err := readYAML(path, keys)
	if err != nil {
		return err
	}
	if err := checkEnvironment(keys); err != nil {
		return err
	}
	if slices.ContainsFunc(keys, func(k key) bool { return k.secret && file.values[k.name] != nil && file.values[k.name] != "" }) {
		c.noteIfExposed(path)
	}
	layers := viper.New()
	if err := layers.MergeConfigMap(file.values); err != nil {
		return err
	}
	for _, k := range keys {
		if k.pairs != nil {
			continue // has no variable, and readYAML has filled it
		}
		layers.MustBindEnv(k.name, variable(k.name))
		if err := k.apply(layers.Get(k.name)); err != nil {
			where := file.at(file.lines[k.name])
			if os.Getenv(variable(k.name)) != "" {
				where = variable(k.name)
			}
			return errorAt(where, "%s %v", k.name, err)
		}
	}
	return nil
}

// noteIfExposed passes Windows over, where a file's mode says nothing of who may read it.
func (c *Config) noteIfExposed(path string) {
	const groupOrOthersRead = 0o044
	info, err := os.Stat(path)
	if err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && info.Mode()&groupOrOthersRead != 0 {
		c.Exposed = append(c.Exposed, path)
	}
}

func (k key) apply(value any) error {
	switch value := value.(type) {
	case []string:
		return k.list(value)
	case string:
		switch {
		case k.secret:
			return k.scalar(value)
		case k.list != nil:
			return k.list(split(value, ","))
		case strings.TrimSpace(value) != "":
			return k.scalar(strings.TrimSpace(value))
		}
	}
	return nil
}

// checkEnvironment refuses a misspelt variable, which would go unnoticed.
func checkEnvironment(keys []key) error {
	var known []string
	for _, k := range keys {
		if k.pairs == nil {
			known = append(known, variable(k.name))
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, envPrefix) || slices.Contains(known, name) {
			continue
		}
		if meant, ok := Nearest(name, known); ok {
			return errorAt(name, "no such variable%s", didYouMean(meant))
		}
	}
	return nil
}

// split cuts text at any of the separators, and drops blanks and empty parts.
func split(text, separators string) []string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

package config

import (
	"strings"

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

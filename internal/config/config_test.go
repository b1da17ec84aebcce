package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/testutil/assert"
)

const (
	secret = "s3cr3t"
	// minimal has five lines, and ends inside the source section.
	minimal = "source:\n  wsdl: https://e4l.example.org/Groupware.wsdl\n  timezone: Europe/Berlin\n  username: manager\n  password: " + secret + "\n"
)

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// load reads a configuration, with a mailbox list unless that is empty.
func load(t *testing.T, yaml, list string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if list != "" {
		write(t, dir, "users.csv", list)
		yaml += "mailboxes: users.csv\n"
	}
	return Load(write(t, dir, "config.yaml", yaml))
}

func mustLoad(t *testing.T, yaml, list string) *Config {
	t.Helper()
	c, err := load(t, yaml, list)
	assert.NoError(t, err)
	return c
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a *config.Error with %q", err, want)
	} else if strings.Contains(err.Error(), secret) {
		t.Errorf("the error shows the secret: %v", err)
	}
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func withPassword(text string) string { return strings.Replace(minimal, secret, text, 1) }

func TestPasswordsAreReadAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"0123": "0123", "0x1F": "0x1F", "1e3": "1e3", "1_000": "1_000", "1.10": "1.10", "True": "True", "2020-01-01": "2020-01-01",
		"' a #1 '": " a #1 ", "'null'": "null", "a#b": "a#b", "abc  # a comment": "abc", "${HOME}": "${HOME}",
	} {
		wantEqual(t, mustLoad(t, withPassword(typed), "").Source.Password, want)
	}
}

func TestPasswordsThatYAMLWouldAlterAreRefused(t *testing.T) {
	for _, typed := range []string{"*s3cr3t", "&s3cr3t x", "!s3cr3t", "[s3cr3t]", "{s3cr3t}", "#s3cr3t", "a #s3cr3t", "null", "~", "@s3cr3t", `"s3cr3t\t"`, `"s3cr3t\q"`, "s3cr3t: x", "|\n    s3cr3t"} {
		t.Run(strings.ReplaceAll(typed, secret, "x"), func(t *testing.T) {
			_, err := load(t, withPassword(typed), "")
			wantRefusal(t, err, "single quotes")
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	without := func(line string) string { return strings.Replace(minimal, "  "+line, "  # "+line, 1) }
	for want, yaml := range map[string]string{
		`line 6: unknown key "source.max_conections"; did you mean source.max_connections?`: minimal + "  max_conections: 4\n",
		`unknown key "traget"; did you mean target?`:                                        minimal + "traget:\n  url: x\n",
		`did you mean source.password or target.password?`:                                  minimal + "password: " + secret + "\n",
		`unknown key "target.password"`:                                                     minimal + "target: {password=" + secret + "}\n",
		"line 6: source.password is given twice, first on line 5":                           minimal + "  Password: " + secret + "\n",
		"source is given twice":                                                             minimal + "---\nsource:\n",
		"source.timezone is missing":                                                        without("timezone"),
		"source.wsdl is missing":                                                            "",
		"E4L2ZIMBRA_SOURCE_PASSWORD":                                                        without("password"),
		"source.username is missing":                                                        without("username"),
		"line 3: source.timezone must name a zone":                                          strings.Replace(minimal, "Europe/Berlin", "Local", 1),
		"source.codepage must be":                                                           minimal + "  codepage: 99\n",
		"source.max_connections must be a whole number from 1":                              minimal + "  max_connections: 0\n",
		"source.url must not hold a login":                                                  minimal + "  url: https://me:" + secret + "@example.org/\n",
		"target.url must not hold a login":                                                  minimal + "target:\n  url: https://me:" + secret + "/%@example.org/\n",
		"source.url must be a URL":                                                          minimal + "  url: e4l.example.org:8080\n",
		"source.url is plain HTTP":                                                          minimal + "  url: http://e4l.example.org/\n",
		"source.wsdl is plain HTTP":                                                         strings.Replace(minimal, "https", "http", 1),
		"allow_plain_http must be true or false":                                            minimal + "  allow_plain_http: maybe\n",
		"settle_time must be a time with its unit":                                          minimal + "target: {settle_time: 65}\n",
		"filter.kinds may hold only":                                                        minimal + "filter: {kinds: [fax]}\n",
		"filter.since must be a date":                                                       minimal + "filter: {since: 01/02/2020}\n",
		"later than filter.until":                                                           minimal + "filter: {since: 2020-01-02, until: 2020-01-01}\n",
		"bytes_per_second must be a size":                                                   minimal + "limits: {bytes_per_second: 20Mb}\n",
		"items_per_second must be a number":                                                 minimal + "limits: {items_per_second: NaN}\n",
		"mailboxes takes one value":                                                         minimal + "mailboxes: [ada]\n",
		"cannot read the mailbox list":                                                      minimal + "mailboxes: absent.csv\n",
		"such as 'PUB::', in single quotes":                                                 minimal + "exclude:\n  - PUB::\n",
		"overrides.folders must be a list":                                                  minimal + "overrides:\n  folders: {Inbox: Old}\n",
		`repeated key "form"`:                                                               minimal + "overrides:\n  folders: [{form: a, to: b}]\n",
		"lacks from or to":                                                                  minimal + "overrides:\n  folders: [{from: a}]\n",
		`has a rule for "A" already`:                                                        minimal + "overrides:\n  folders: [{from: a, to: b}, {from: A, to: c}]\n",
		"not tabs":                                                                          minimal + "target:\n\turl: x\n",
		"save the file as UTF-8":                                                            minimal + "state: \xe4\n",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := load(t, yaml, "")
			wantRefusal(t, err, want)
		})
	}
	_, err := Load(filepath.Join(t.TempDir(), "config.yaml"))
	wantRefusal(t, err, "--config")
}

func TestValues(t *testing.T) {
	c := mustLoad(t, minimal+`
limits: {items_per_second: 0.5, bytes_per_second: 1.5 MiB, max_failures: 010}
target: {domain: '@Example.ORG', settle_time: 2m}
exclude: [007, 'PUB::']
overrides:
  addresses: [{from: Ada.Example@Old.example.org, to: ada@example.org}]
`, "")
	wantEqual(t, c.Limits, Limits{ItemsPerSecond: 0.5, BytesPerSecond: 3 << 19, MaxFailures: 10, ParallelMailboxes: 8})
	wantEqual(t, c.Target, Target{Domain: "example.org", SettleTime: 2 * time.Minute})
	wantEqual(t, c.Exclude, []string{"007", "PUB::"})
	wantEqual(t, c.Overrides.Addresses, []Override{{"Ada.Example@Old.example.org", "ada@example.org"}})
}

func TestAnAddressRuleLeadsToAnAddress(t *testing.T) {
	for rule, valid := range map[string]bool{
		"{from: sales, to: sales@example.org}":              true,
		"{from: '@old.example.org', to: '@example.org'}":    true,
		"{from: '@old.example.org', to: info@example.org}":  true,
		"{from: '@old.example.org', to: example.org}":       false,
		"{from: old.example.org, to: '@example.org'}":       false,
		"{from: sales, to: vertrieb}":                       false,
		"{from: sales, to: 'a@example.org, b@example.org'}": false,
	} {
		t.Run(rule, func(t *testing.T) {
			_, err := load(t, minimal+"overrides:\n  addresses: ["+rule+"]\n", "")
			if !valid {
				wantRefusal(t, err, "overrides.addresses must lead to one address")
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("E4L2ZIMBRA_SOURCE_PASSWORD", " 0123")
	t.Setenv("E4L2ZIMBRA_TARGET_PREAUTH_KEY", "only here")
	t.Setenv("E4L2ZIMBRA_EXCLUDE", "ada, bob")
	t.Setenv("E4L2ZIMBRA_SOMETHING_ELSE", "1")
	c := mustLoad(t, minimal, "")
	wantEqual(t, []any{c.Source.Password, c.Target.PreauthKey, c.Exclude}, []any{" 0123", "only here", []string{"ada", "bob"}})

	t.Setenv("E4L2ZIMBRA_LIMITS_MAX_FAILURES", "many")
	_, err := load(t, minimal, "")
	wantRefusal(t, err, "E4L2ZIMBRA_LIMITS_MAX_FAILURES: limits.max_failures must be")

	t.Setenv("E4L2ZIMBRA_TARGET_PASWORD", secret)
	_, err = load(t, minimal, "")
	wantRefusal(t, err, "did you mean E4L2ZIMBRA_TARGET_PASSWORD?")
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	path := write(t, dir, "config.yaml", "source: {wsdl: site.wsdl, timezone: UTC, username: u, password: p, ca_file: ca.pem}\ntarget: {ca_file: '"+elsewhere+"'}\n")
	c, err := Load(path)
	assert.NoError(t, err)
	wantEqual(t, []string{c.Source.WSDL, c.Source.CAFile, c.Target.CAFile, c.State},
		[]string{filepath.Join(dir, "site.wsdl"), filepath.Join(dir, "ca.pem"), elsewhere, filepath.Join(dir, "e4l2zimbra-state")})

	c, err = LoadUnchecked(write(t, dir, "config.yaml", "state: here\n"))
	wantEqual(t, []any{c.State, err}, []any{filepath.Join(dir, "here"), nil})
}

func TestRequireTarget(t *testing.T) {
	const list = "source,target,target_password\nada,ada@example.org,x\n"
	for _, test := range []struct{ target, list, want string }{
		{"url: 'https://z.example.org', domain: example.org, username: a, password: b", "", ""},
		{"url: 'http://[::1]:7070', domain: example.org, preauth_key: k", "", ""},
		{"url: 'http://z.example.org', allow_plain_http: true", list, ""},
		{"url: 'http://localhost.example.org'", list, "target.allow_plain_http"},
		{"", list, "target.url is missing"},
		{"url: 'https://z.example.org', preauth_key: k", "", "nothing names the new accounts"},
		{"url: 'https://z.example.org', username: a", list, "target.password is missing"},
		{"url: 'https://z.example.org', domain: example.org", "", "no login for Zimbra"},
		{"url: 'https://z.example.org'", list + "bob,bob@example.org,\n", "row 3: there is no login for bob@example.org"},
	} {
		err := mustLoad(t, minimal+"target: {"+test.target+"}\n", test.list).RequireTarget()
		if test.want != "" {
			wantRefusal(t, err, test.want)
		} else if err != nil {
			t.Errorf("%s: %v", test.target, err)
		}
	}
}

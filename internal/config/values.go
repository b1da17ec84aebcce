package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/codepage"
)

// The errors of these parsers follow the key's name: "source.codepage must be ...".

func verbatim[T any](value T) (T, error) { return value, nil }

func parseURL(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case err == nil && u.User != nil, err != nil && strings.Contains(text, "@"):
		return "", errors.New("must not hold a login: give it under username and password")
	case err != nil, u.Scheme != "https" && u.Scheme != "http", u.Hostname() == "":
		return "", errors.New("must be a URL such as https://server.example.org")
	}
	return text, nil
}

func parseURLOrPath(text string) (string, error) {
	if isURL(text) {
		return parseURL(text)
	}
	return text, nil
}

var domainName = regexp.MustCompile(`^[\pL\pN_-]+(\.[\pL\pN_-]+)*$`)

func parseDomain(text string) (string, error) {
	domain := strings.ToLower(strings.TrimPrefix(text, "@"))
	if !domainName.MatchString(domain) {
		return "", errors.New("must be a mail domain such as example.org")
	}
	return domain, nil
}

// checkAddressRule refuses a rule that would match and then give no address,
// which costs its user their shares.
func checkAddressRule(rule Override) error {
	domain, isDomain := strings.CutPrefix(rule.To, "@")
	if accountAddress.MatchString(rule.To) || isDomain && domainName.MatchString(domain) && strings.HasPrefix(rule.From, "@") {
		return nil
	}
	return errors.New("must lead to one address, such as sales@example.org, or from one '@domain' to another")
}

func parseFingerprint(text string) ([]byte, error) {
	sum, err := hex.DecodeString(strings.ReplaceAll(text, ":", ""))
	if err != nil || len(sum) != sha256.Size {
		return nil, errors.New("must be a certificate's SHA-256: 64 hexadecimal digits, with or without colons")
	}
	return sum, nil
}

func parseZone(text string) (*time.Location, error) {
	zone, err := time.LoadLocation(text)
	if err != nil || text == "Local" || text == "localtime" {
		return nil, errors.New("must name a zone of the IANA database, with its capitals, such as Europe/Berlin or America/New_York")
	}
	return zone, nil
}

func parseCodePage(text string) (int, error) {
	number, err := strconv.Atoi(text)
	_, known := codepage.Encoding(number)
	if err != nil || !known {
		return 0, errors.New("must be the number of a known Windows code page, such as 1252 (Western), 1250 (Central European) or 1251 (Cyrillic)")
	}
	return number, nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > most {
			return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
		}
		return number, nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || d < 0 {
		return 0, errors.New("must be a time with its unit, such as 65s or 2m")
	}
	return d, nil
}

func parseRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate >= 0) || math.IsInf(rate, 0) {
		return 0, errors.New("must be a number such as 50 or 0.5, or 0 for no limit")
	}
	return rate, nil
}

var (
	// A lower-case b could mean bits, which is eight times less.
	sizeText  = regexp.MustCompile(`^([0-9.]+) *(?:((?i:[kmg]i?))B|B|)(?:/s)?$`)
	sizeUnits = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30}
)

func parseSize(text string) (int64, error) {
	if parts := sizeText.FindStringSubmatch(text); parts != nil {
		number, err := strconv.ParseFloat(parts[1], 64)
		bytes := number * sizeUnits[strings.ToLower(parts[2])]
		if err == nil && (bytes == 0 || bytes >= 1 && bytes < 1<<62) {
			return int64(bytes), nil
		}
	}
	return 0, errors.New("must be a size such as 500000, 800kB or 20MiB, or 0 for no limit")
}

// ParseTime reads a day, which begins in the source's zone, or an RFC 3339 time.
func (s *Source) ParseTime(text string) (time.Time, error) {
	zone := cmp.Or(s.Zone, time.UTC) // Load goes on to refuse a missing zone
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("must be a date written year first, such as 2020-12-31")
}

// parseEnd gives the first moment that is left out: a day counts whole.
func (s *Source) parseEnd(text string) (time.Time, error) {
	t, err := s.ParseTime(text)
	if err == nil && len(text) == len(time.DateOnly) {
		t = t.AddDate(0, 0, 1)
	}
	return t, err
}

func parseFolders(paths []string) ([]string, error) {
	if slices.ContainsFunc(paths, func(path string) bool { return folderKey(path) == "" }) {
		return nil, errors.New("must name folders by their path, such as Inbox/Projects")
	}
	return paths, nil
}

// kindSynonyms are the everyday names that are not just plurals.
var kindSynonyms = map[string]finding.Kind{"email": finding.Mail, "calendar": finding.Appointment, "event": finding.Appointment}

func parseKinds(texts []string) ([]finding.Kind, error) {
	var kinds []finding.Kind
	for _, word := range split(strings.Join(texts, " "), " ,;|+\n") {
		name := strings.TrimSuffix(strings.ToLower(word), "s")
		kind := cmp.Or(kindSynonyms[name], finding.Kind(name))
		if !slices.Contains(finding.Kinds(), kind) {
			return nil, fmt.Errorf("may hold only the kinds %v", finding.Kinds())
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

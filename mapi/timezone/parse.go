package timezone

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sort"
	"time"
	"unicode/utf16"
)

var errTruncated = errors.New("the structure ends too early")

// ParseStruct reads pid.TimeZoneStruct ([MS-OXOCAL] 2.2.1.39).
func ParseStruct(raw []byte) (Rule, error) {
	var stored struct {
		Biases   biases
		_        uint16
		Standard systemTime
		_        uint16
		Daylight systemTime
	}
	if _, err := binary.Decode(raw, binary.LittleEndian, &stored); err != nil {
		return Rule{}, errTruncated
	}
	return stored.Biases.rule(stored.Standard, stored.Daylight)
}

// Definition is a Zone as Outlook stores it from 2007 on: a rule for each
// stretch of years ([MS-OXOCAL] 2.2.1.41).
type Definition struct {
	Name string // Windows' name for the zone
	// Effective is the rule that the item's pid.TimeZoneStruct was made from.
	Effective Rule
	eras      []era // by year; the first also covers all time before it
}

type era struct {
	year int
	rule Rule
}

// storedRule is a TZRule ([MS-OXOCAL] 2.2.1.41.1).
type storedRule struct {
	_                  [4]byte // version and size
	Flags, Year        uint16
	_                  [14]byte
	Biases             biases
	Standard, Daylight systemTime
}

const (
	definitionVersion = 2
	headerHasGUID     = 0x1
	ruleIsEffective   = 0x2
	maxRules          = 1024
)

// ParseDefinition reads any of the three time zone definitions of an appointment.
func ParseDefinition(raw []byte) (*Definition, error) {
	name, rules, err := readDefinition(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	definition := &Definition{Name: name}
	flagged := false
	for _, stored := range rules {
		rule, err := stored.Biases.rule(stored.Standard, stored.Daylight)
		if err != nil {
			return nil, err
		}
		definition.eras = append(definition.eras, era{int(stored.Year), rule})
		if !flagged {
			definition.Effective, flagged = rule, stored.Flags&ruleIsEffective != 0
		}
	}
	sort.SliceStable(definition.eras, func(i, j int) bool { return definition.eras[i].year < definition.eras[j].year })
	return definition, nil
}

func readDefinition(r *bytes.Reader) (name string, rules []storedRule, err error) {
	read := func(value any) {
		if err == nil && binary.Read(r, binary.LittleEndian, value) != nil {
			err = errTruncated
		}
	}
	var header struct {
		Major, _ uint8
		_, Flags uint16
	}
	if read(&header); err == nil && header.Major != definitionVersion {
		return "", nil, fmt.Errorf("unknown version %d", header.Major)
	}
	if header.Flags&headerHasGUID != 0 {
		read(new([16]byte))
	}
	var length, count uint16
	read(&length)
	units := make([]uint16, length)
	read(units)
	if read(&count); err == nil && (count == 0 || count > maxRules) {
		return "", nil, fmt.Errorf("impossible number of rules: %d", count)
	}
	rules = make([]storedRule, count)
	read(rules)
	return string(utf16.Decode(units)), rules, err
}

// Offset implements Zone.
func (d *Definition) Offset(instant time.Time) time.Duration {
	return d.RuleAt(instant).Offset(instant)
}

// RuleAt implements Zone.
func (d *Definition) RuleAt(instant time.Time) Rule {
	year := instant.UTC().Add(d.Effective.Standard).Year()
	later := sort.Search(len(d.eras), func(i int) bool { return d.eras[i].year > year })
	return d.eras[max(later-1, 0)].rule
}

// biases are minutes behind UTC. The last two add to the first.
type biases struct{ Base, Standard, Daylight int32 }

func (b biases) rule(toStandard, toDaylight systemTime) (Rule, error) {
	// Windows ignores the further biases of a zone without summer time.
	fixed := toStandard.Month == 0 || toDaylight.Month == 0
	if fixed {
		b.Standard, b.Daylight = 0, 0
	}
	standard, daylight := -int64(b.Base)-int64(b.Standard), -int64(b.Base)-int64(b.Daylight)
	const day = 24 * 60
	if max(standard, -standard, daylight, -daylight) >= day {
		return Rule{}, fmt.Errorf("impossible offsets of %d and %d minutes", standard, daylight)
	}
	if fixed {
		return Fixed(time.Duration(standard) * time.Minute), nil
	}
	if !toStandard.valid() || !toDaylight.valid() {
		return Rule{}, errors.New("impossible date for the change to or from summer time")
	}
	return alternating(time.Duration(standard)*time.Minute, toStandard.onset(), time.Duration(daylight)*time.Minute, toDaylight.onset()), nil
}

// systemTime is a SYSTEMTIME. With no year, Day is the week of the month.
type systemTime struct{ Year, Month, Weekday, Day, Hour, Minute, Second, _ uint16 }

func (s systemTime) valid() bool {
	lastDay := uint16(31)
	if s.Year == 0 {
		lastDay = LastWeek
	}
	return s.Month <= 12 && s.Weekday < 7 && s.Day >= 1 && s.Day <= lastDay && s.Hour < 24 && s.Minute < 60 && s.Second < 60
}

func (s systemTime) onset() Onset {
	clock := time.Duration(s.Hour)*time.Hour + time.Duration(s.Minute)*time.Minute + time.Duration(s.Second)*time.Second
	if s.Year != 0 {
		return onsetOn(time.Date(int(s.Year), time.Month(s.Month), int(s.Day), 0, 0, 0, 0, time.UTC).Add(clock))
	}
	return Onset{time.Month(s.Month), int(s.Day), time.Weekday(s.Weekday), clock}
}

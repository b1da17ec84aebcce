package timezone

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"e4l2zimbra/mapi/structure"
)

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
		return Rule{}, structure.ErrTruncated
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
	in := structure.Reader{Rest: raw}
	version := in.Uint8()
	in.Bytes(3) // the minor version and the header's size
	flags := in.Uint16()
	if in.Err == nil && version != definitionVersion {
		return nil, fmt.Errorf("unknown version %d", version)
	}
	if flags&headerHasGUID != 0 {
		in.Bytes(16)
	}
	definition := &Definition{Name: in.UTF16(in.Uint16())}
	count := in.Uint16()
	if in.Err == nil && (count == 0 || count > maxRules) {
		return nil, fmt.Errorf("impossible number of rules: %d", count)
	}
	rules := make([]storedRule, count)
	if _, err := binary.Decode(in.Rest, binary.LittleEndian, rules); err != nil || in.Err != nil {
		return nil, structure.ErrTruncated
	}
	flagged := false
	for _, stored := range rules {
		rule, err := stored.Biases.rule(stored.Standard, stored.Daylight)
		if err != nil {
			return nil, err
		}
		definition.eras = append(definition.eras, era{int(stored.Year), rule})
		if !flagged {
			definition.Effective = rule
			flagged = stored.Flags&ruleIsEffective != 0
		}
	}
	slices.SortStableFunc(definition.eras, func(a, b era) int { return a.year - b.year })
	return definition, nil
}

func (d *Definition) Offset(instant time.Time) time.Duration {
	return d.RuleAt(instant).Offset(instant)
}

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

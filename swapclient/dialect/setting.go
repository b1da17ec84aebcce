// Package dialect names the ways in which SWAP servers may differ, and keeps
// what is known of one server. docs/internals/swap.md explains each setting.
package dialect

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Setting is one way in which servers differ.
type Setting int

const (
	Login Setting = iota
	HTTP
	Success
	NotFound
	TopFolder
	Text
	UnicodeText
	Binary
	Lists
	ListBinary
	Recipients
	Attachments
	LargeValues
	LargeMarker
	NotLarge
	LargeAnswer
	LargeUntyped
	LargeText
	LargeBinary
	LargeParts
	PartOption
	PartLength
	FirstPosition
	TextPositions
	Sizes
	settingCount
)

// The values of the settings that offer a choice.
const (
	Basic  = "basic"
	Header = "header"
	HTTP11 = "1.1"
	HTTP10 = "1.0"

	Plain  = "plain"
	Typed  = "typed"
	Base64 = "base64"
	UTF16  = "utf-16"
	Raw    = "raw"
	Latin1 = "latin-1"
	Hex    = "hex"
	Tilde  = "tilde"
	Repr   = "repr"
	String = "string"

	Elements = "elements"
	Objects  = "objects"
	Table    = "table"

	Status      = "status"
	Empty       = "empty"
	Marker      = "marker"
	Start       = "start"
	Unannounced = "unannounced"
	Envelope    = "envelope"

	Whole      = "whole"
	ByOffset   = "offset"
	ByNumber   = "number"
	ByOption   = "option"
	ByRepeat   = "repeat"
	Bytes      = "bytes"
	Characters = "characters"

	Listed = "listed"
	Hidden = "hidden"

	Checked = "checked"
	Ignored = "ignored"
)

var definitions = [settingCount]struct {
	name   string
	values []string // the default first; a setting that has only one takes any text
}{
	Login:         {"login", []string{Basic, Header}},
	HTTP:          {"http", []string{HTTP11, HTTP10}},
	Success:       {"success", []string{"OK"}},
	NotFound:      {"not_found", []string{""}},
	TopFolder:     {"top_folder", []string{Listed, Hidden}},
	Text:          {"text", []string{Plain, Base64, UTF16, Repr}},
	UnicodeText:   {"unicode_text", []string{Plain, Base64, UTF16, Repr}},
	Binary:        {"binary", []string{Typed, Base64, Raw, Latin1, Hex, Repr, Tilde}},
	Lists:         {"lists", []string{Elements, Repr}},
	ListBinary:    {"list_binary", []string{Raw, Base64}},
	Recipients:    {"recipients", []string{Objects, Table}},
	Attachments:   {"attachments", []string{Objects, Table}},
	LargeValues:   {"large_values", []string{Status, Empty, Marker, Start, Unannounced}},
	LargeMarker:   {"large_marker", []string{""}},
	NotLarge:      {"not_large", []string{""}},
	LargeAnswer:   {"large_answer", []string{Envelope, Raw}},
	LargeUntyped:  {"large_untyped", []string{Base64, String}},
	LargeText:     {"large_text", []string{Base64, Plain}},
	LargeBinary:   {"large_binary", []string{Base64, Raw, Latin1, Hex}},
	LargeParts:    {"large_parts", []string{Whole, ByOffset, ByNumber, ByOption, ByRepeat}},
	PartOption:    {"part_option", []string{"offset"}},
	PartLength:    {"part_length", []string{"4194304"}},
	FirstPosition: {"first_position", []string{"0", "1"}},
	TextPositions: {"text_positions", []string{Bytes, Characters}},
	Sizes:         {"sizes", []string{Checked, Ignored}},
}

func Settings() (all []Setting) {
	for s := range settingCount {
		all = append(all, s)
	}
	return all
}

// String gives the setting's name under source.dialect.
func (s Setting) String() string { return definitions[s].name }

// Default gives what is assumed of a server that has not shown the setting.
func (s Setting) Default() string { return definitions[s].values[0] }

// Parse checks a value that an administrator has typed.
func (s Setting) Parse(text string) (string, error) {
	values := definitions[s].values
	switch {
	case s == PartLength:
		if length, err := strconv.ParseInt(text, 10, 32); err != nil || length < 64 {
			return "", errors.New("must be a number of bytes from 64 to 2147483647")
		}
	case len(values) > 1:
		text = strings.ToLower(text)
		if !slices.Contains(values, text) {
			return "", errors.New("must be one of " + strings.Join(values, ", "))
		}
	}
	return text, nil
}

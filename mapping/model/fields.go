package model

import (
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi/pid"
)

// Fields is a kind's mapping table: where each property that it reads goes.
// The dry run's property fates and the tables in docs/ are made from it.
type Fields []Field

type Field struct {
	Property pid.ID
	Fate     finding.Fate
	InZimbra string // where a mapped property goes
}

// To gives the rows of properties that go to one place in Zimbra.
func To(inZimbra string, properties ...pid.ID) Fields {
	return rows(finding.Mapped, inZimbra, properties)
}

// Duplicates gives the rows of properties that repeat others.
func Duplicates(properties ...pid.ID) Fields { return rows(finding.Duplicate, "", properties) }

// Bookkeeping gives the rows of properties that mean nothing outside Outlook.
func Bookkeeping(properties ...pid.ID) Fields { return rows(finding.Bookkeeping, "", properties) }

func rows(fate finding.Fate, inZimbra string, properties []pid.ID) (fields Fields) {
	for _, property := range properties {
		fields = append(fields, Field{property, fate, inZimbra})
	}
	return fields
}

// WithoutMapped keeps the duplicates and the bookkeeping, which hold for other kinds too.
func (f Fields) WithoutMapped() Fields {
	return slices.DeleteFunc(slices.Clone(f), func(field Field) bool { return field.Fate == finding.Mapped })
}

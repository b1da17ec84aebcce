package model

import "e4l2zimbra/mapi/pid"

// Fields is a kind's mapping table: where each property that it reads goes.
// The dry run's property fates and the tables in docs/ are made from it.
type Fields []Field

// Field is one row of a mapping table.
type Field struct {
	Property pid.ID
	// Target names the Zimbra field. It is empty for bookkeeping, which means
	// nothing outside Outlook, and DuplicateField for a copy of another property.
	Target string
}

// DuplicateField is the Target of a property that repeats another one.
const DuplicateField = "="

// To gives the rows that send each of the properties to one target.
func To(target string, properties ...pid.ID) (rows Fields) {
	for _, property := range properties {
		rows = append(rows, Field{Property: property, Target: target})
	}
	return rows
}

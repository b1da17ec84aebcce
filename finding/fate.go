package finding

// Fate is what becomes of a source property.
type Fate string

// The fates. Every property has exactly one.
const (
	Mapped      Fate = "mapped"
	Duplicate   Fate = "duplicate"   // a copy of another property
	Bookkeeping Fate = "bookkeeping" // meaningful only to the old server or client
	Unmapped    Fate = "unmapped"
)

// PropertyFate is the fate of one property of one item.
type PropertyFate struct {
	Property string `json:"property"`
	Fate     Fate   `json:"fate"`
	Field    string `json:"field,omitempty"` // where a Mapped property goes
}

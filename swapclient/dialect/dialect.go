package dialect

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"e4l2zimbra/mapi"
)

// Origin says where a setting's value comes from.
type Origin string

const (
	NotShown   Origin = "not shown"
	Learnt     Origin = "learnt"
	Configured Origin = "configured"
)

// Part is one setting with its value.
type Part struct {
	Name     string `json:"name"`
	Value    string `json:"value"`
	Origin   Origin `json:"origin"`
	Evidence string `json:"evidence,omitempty"`
}

// Dialect is what is known of one server. A setting is open until it is
// configured or learnt. The zero Dialect has all open, and is safe for concurrent use.
type Dialect struct {
	// Changed, if set, is called after a setting has been learnt.
	Changed func()

	parts [settingCount]atomic.Pointer[Part]

	mu       sync.Mutex
	hints    map[Setting]Hint
	sampling bool
}

// New gives a Dialect with the administrator's settings, which nothing changes.
func New(configured map[Setting]string) *Dialect {
	d := &Dialect{}
	for setting, value := range configured {
		d.parts[setting].Store(&Part{Name: setting.String(), Value: value, Origin: Configured})
	}
	return d
}

// Value gives a setting's value, which is the default while it is open.
func (d *Dialect) Value(s Setting) string { return cmp.Or(d.Known(s), s.Default()) }

// Known gives a setting's value, or nothing while it is open.
func (d *Dialect) Known(s Setting) string {
	if part := d.parts[s].Load(); part != nil {
		return part.Value
	}
	return ""
}

// IsOpen reports whether nothing is known of a setting.
func (d *Dialect) IsOpen(s Setting) bool { return d.parts[s].Load() == nil }

func (d *Dialect) IsConfigured(s Setting) bool {
	part := d.parts[s].Load()
	return part != nil && part.Origin == Configured
}

// Observe settles a setting that is open, and leaves any other as it is.
func (d *Dialect) Observe(s Setting, value, evidence string) {
	if d.IsOpen(s) && d.parts[s].CompareAndSwap(nil, &Part{s.String(), value, Learnt, evidence}) {
		d.changed()
	}
}

// Prove settles a setting, and fails if it has another value.
func (d *Dialect) Prove(s Setting, value, evidence string) error {
	d.Observe(s, value, evidence)
	if d.Known(s) == value {
		return nil
	}
	part := d.parts[s].Load()
	if part.Origin == Configured {
		return fmt.Errorf("%w: source.dialect.%s is %q, but %s; set it to %q, or remove it", mapi.ErrDialect, s, part.Value, evidence, value)
	}
	return fmt.Errorf("%w: %s, but earlier %s; if the server has changed, run `e4l2zimbra check` to learn it anew, or set source.dialect.%s to %q",
		mapi.ErrDialect, evidence, part.Evidence, s, value)
}

// Replace is Prove for a value under which all that has been read so far stays right.
func (d *Dialect) Replace(s Setting, value, evidence string) error {
	if d.IsConfigured(s) || d.Known(s) == value {
		return d.Prove(s, value, evidence)
	}
	d.parts[s].Store(&Part{s.String(), value, Learnt, evidence})
	d.changed()
	return nil
}

func (d *Dialect) changed() {
	if d.Changed != nil {
		d.Changed()
	}
}

// Hint is evidence that a user's own content could have produced, such as a body that is base64.
type Hint struct {
	Value, Evidence string
	Object          string
	// Doubted is set where the stated size also allows the other reading.
	Doubted bool
}

// Weigh settles an open setting once two objects agree. One hint that is not
// doubted is enough, unless a sample is under way that may yet bring a proof.
func (d *Dialect) Weigh(s Setting, hint Hint) {
	d.mu.Lock()
	earlier, has := d.hints[s]
	isEnough := has && earlier.Value == hint.Value && earlier.Object != hint.Object || !d.sampling && !hint.Doubted
	if d.hints == nil {
		d.hints = map[Setting]Hint{}
	}
	d.hints[s] = hint
	d.mu.Unlock()
	if isEnough {
		d.Observe(s, hint.Value, hint.Evidence)
	}
}

// Sample holds single hints back until done is called.
func (d *Dialect) Sample() (done func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sampling = true
	return func() {
		d.mu.Lock()
		hints := d.hints
		d.sampling, d.hints = false, nil
		d.mu.Unlock()
		for setting, hint := range hints {
			d.Weigh(setting, hint)
		}
	}
}

func (d *Dialect) Parts() []Part {
	parts := make([]Part, settingCount)
	for s := range settingCount {
		parts[s] = *cmp.Or(d.parts[s].Load(), &Part{Name: s.String(), Value: s.Default(), Origin: NotShown})
	}
	return parts
}

// Recall gives the open settings what an earlier run has learnt.
func (d *Dialect) Recall(parts []Part) {
	for s := range settingCount {
		for _, part := range parts {
			if _, err := s.Parse(part.Value); err == nil && part.Name == s.String() && part.Origin == Learnt {
				d.parts[s].CompareAndSwap(nil, &part)
			}
		}
	}
}

package mapitest

import "time"

// Want is what a migration must preserve of a sample. A zero value or nil means
// "not checked"; an empty Attachments that is not nil means "none".
type Want struct {
	Kind        string       `json:"kind"`
	Class       string       `json:"class"`
	Subject     string       `json:"subject"`
	Categories  []string     `json:"categories"`
	Importance  string       `json:"importance"`
	CodePage    int          `json:"codepage"`
	BodyForms   []string     `json:"body_forms"`
	BodyPhrases []string     `json:"body_phrases"`
	Attachments []Attachment `json:"attachments"`

	// Mail, meeting requests and posts.
	From      *Person   `json:"from"`
	To        []Person  `json:"to"`
	Cc        []Person  `json:"cc"`
	Bcc       []Person  `json:"bcc"`
	Sent      time.Time `json:"sent"`
	MessageID string    `json:"message_id"`
	Draft     *bool     `json:"draft"`
	SMIME     *Digest   `json:"smime"`

	// Appointments and meeting requests. Dates are local, as 2006-01-02.
	Start           time.Time    `json:"start"`
	End             time.Time    `json:"end"`
	AllDay          *bool        `json:"all_day"`
	StartDate       string       `json:"start_date"`
	EndDate         string       `json:"end_date"` // exclusive
	Location        string       `json:"location"`
	Busy            string       `json:"busy"`
	ReminderMinutes *int         `json:"reminder_minutes"`
	TimeZone        string       `json:"time_zone"`
	Required        []Person     `json:"required"`
	Occurrences     []Occurrence `json:"occurrences"` // the first 20
	OccurrenceCount int          `json:"occurrence_count"`
	Endless         bool         `json:"endless"`
	Exceptions      []Want       `json:"exceptions"`
	OriginalStart   time.Time    `json:"original_start"` // of an exception
	Deleted         []time.Time  `json:"deleted"`
	Rule            string       `json:"rule"`

	// Contacts and distribution lists.
	Contact  map[string]string `json:"contact"`
	Photo    *Digest           `json:"photo"`
	ListName string            `json:"list_name"`
	Members  []Person          `json:"members"`

	// Tasks, notes and journal entries.
	DueDate       string `json:"due_date"`
	CompletedDate string `json:"completed_date"`
	Status        string `json:"status"`
	Percent       *int   `json:"percent"`
	Color         string `json:"color"`
	EntryType     string `json:"entry_type"`
}

// Person is a sender, a recipient or a member. Email ignores case.
type Person struct {
	Name  string `json:"name"`
	Email string `json:"email"`
	EX    string `json:"ex"`
}

// Digest describes binary content.
type Digest struct {
	Size        int64  `json:"size"`
	SHA256      string `json:"sha256"`
	ContentType string `json:"content_type"`
}

// Matches compares the size and the digest, where there is one.
func (d Digest) Matches(data []byte) bool {
	return d.SHA256 == "" || d.SHA256 == digestOf(data) && d.Size == int64(len(data))
}

// Attachment is a file, an OLE object or an embedded item.
type Attachment struct {
	Digest
	Name      string `json:"name"`
	ContentID string `json:"content_id"`
	OLE       *bool  `json:"ole"`
	Embedded  *Want  `json:"embedded"`
}

// Occurrence is one instance of a series.
type Occurrence struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

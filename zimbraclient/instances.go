package zimbraclient

import "time"

// GetInstances reads into Result.Calendar.Instances what a calendar shows of an
// appointment between two times. It may differ from what the components say.
type GetInstances struct {
	ID       ID
	From, To time.Time
}

// Instance is one occurrence, as a calendar shows it.
type Instance struct {
	// Original is the start that the rule gives it, as a date or in UTC.
	Original string `xml:"ridZ,attr"`
	Changed  bool   `xml:"ex,attr"`
}

func (r GetInstances) encode(w *requestWriter) decoder {
	w.begin("Search", attr{"types", "appointment"}, number("calExpandInstStart", r.From.UnixMilli()), number("calExpandInstEnd", r.To.UnixMilli()))
	w.text("query", Query{}.terms([]ID{r.ID}))
	return func(response *memberResponse) (Result, bool) {
		result := Result{ID: r.ID, Calendar: &StoredCalendarItem{}}
		if response.Appointment != nil {
			result.Calendar.Instances = response.Appointment.Instances
		}
		return result, true
	}
}

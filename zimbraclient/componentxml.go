package zimbraclient

import "time"

// component writes the children of <inv> in Zimbra's XML form.
func (w *xmlWriter) component(item *CalendarItem, c *Component) {
	for _, zone := range c.Zones {
		w.zone(zone)
	}
	w.open("comp", attr{"uid", item.UID}, attr{"name", c.Summary}, attr{"loc", c.Location},
		optional("status", c.Status), optional("class", c.Class), optional("fb", c.FreeBusy), number("priority", c.Priority),
		when(item.Task, number("percentComplete", c.PercentComplete)), optional("completed", c.Completed.Text),
		number("seq", c.Sequence), when(!c.Modified.IsZero(), number("d", c.Modified.UnixMilli())), when(c.AllDay, attr{"allDay", "1"}))
	w.dateTime("s", c.Start)
	w.dateTime("e", c.End)
	w.dateTime("exceptId", c.RecurrenceID)
	w.recurrence(c)
	for _, category := range c.Categories {
		w.text("category", category)
	}
	if c.Organizer.Address != "" {
		w.leaf("or", attr{"a", c.Organizer.Address}, optional("d", c.Organizer.Name))
	}
	for _, guest := range c.Attendees {
		w.leaf("at", attr{"a", guest.Address}, optional("d", guest.Name), optional("role", guest.Role),
			optional("cutype", guest.UserType), optional("ptst", guest.PartStat), when(guest.RSVP, attr{"rsvp", "1"}))
	}
	for _, alarm := range c.Alarms {
		w.alarm(alarm)
	}
	for _, prop := range c.XProps {
		w.leaf("xprop", attr{"name", prop.Name}, attr{"value", prop.Value})
	}
	w.text("fr", c.Fragment)
	w.close()
}

func (w *xmlWriter) zone(zone Zone) {
	w.open("tz", attr{"id", zone.ID}, number("stdoff", zone.Standard/time.Minute), number("dayoff", zone.Daylight/time.Minute))
	if zone.Daylight != zone.Standard {
		w.onset("standard", zone.ToStandard)
		w.onset("daylight", zone.ToDaylight)
	}
	w.close()
}

func (w *xmlWriter) onset(name string, o Onset) {
	w.leaf(name, number("mon", o.Month), number("week", o.Week), number("wkday", o.Weekday+1),
		number("hour", o.Clock/time.Hour), number("min", o.Clock%time.Hour/time.Minute), number("sec", o.Clock%time.Minute/time.Second))
}

func (w *xmlWriter) dateTime(name string, at DateTime) {
	if at.Text != "" {
		w.leaf(name, attr{"d", at.Text}, optional("tz", at.Zone))
	}
}

func (w *xmlWriter) recurrence(c *Component) {
	if c.Rule == "" {
		return
	}
	w.open("recur")
	w.open("add")
	w.rule(c.Rule)
	w.close()
	if len(c.Excluded) > 0 {
		w.open("exclude")
		for _, date := range c.Excluded {
			w.open("dates", optional("tz", date.Zone))
			w.open("dtval")
			w.leaf("s", attr{"d", date.Text})
			w.close()
			w.close()
		}
		w.close()
	}
	w.close()
}

func (w *xmlWriter) alarm(alarm Alarm) {
	w.open("alarm", attr{"action", "DISPLAY"})
	w.open("trigger")
	if alarm.At.Text != "" {
		w.dateTime("abs", alarm.At)
	} else {
		w.leaf("rel", when(alarm.Lead >= 0, attr{"neg", "1"}), number("m", alarm.Lead.Abs()/time.Minute), attr{"related", "START"})
	}
	w.close()
	w.text("desc", "Reminder")
	w.close()
}

package zimbraclient

// AddMessage stores a mail. Sent twice, it is stored twice.
type AddMessage struct {
	Folder ID
	Message
}

func (r AddMessage) encode(w *requestWriter) decoder {
	w.begin("AddMsg")
	w.message(r.MIME, number("l", r.Folder), optional("f", r.Flags), optional("tn", joinTags(r.Tags)),
		// Zimbra reads -1 and -2 as instructions, and stores no date before 1970.
		when(!r.Received.IsZero(), number("d", max(r.Received.UnixMilli(), 0))),
		// Otherwise an old invitation would change the calendar, and could send mail.
		attr{"noICal", "1"})
	return func(response *memberResponse) (Result, bool) { return created(response.Message) }
}

package zimbraclient

import (
	"bytes"
	"time"

	"e4l2zimbra/stream"
)

type Message struct {
	Flags    Flags
	Tags     []string
	Received time.Time
	MIME     stream.Content
}

// AddMessage stores a mail. Sent twice, it is stored twice.
type AddMessage struct {
	Folder ID
	Message
}

func (r AddMessage) encode(w *requestWriter) decoder {
	w.begin("AddMsg")
	w.message(r.MIME, number("l", r.Folder), optional("f", string(r.Flags)), optional("tn", joinTags(r.Tags)),
		// Zimbra reads -1 and -2 as instructions, and stores no date before 1970.
		when(!r.Received.IsZero(), number("d", max(r.Received.UnixMilli(), 0))),
		// Otherwise an old invitation would change the calendar, and could send mail.
		attr{"noICal", "1"})
	return func(response *memberResponse) (Result, bool) { return response.Message.result() }
}

// LargestInAnswer is the size above which GetMessage gives no bytes (ToXML.encodeMessageAsMIME).
const LargestInAnswer = 40_000 - 2048

// GetMessage reads a message's stored bytes, which Zimbra gives this way only
// if they are few and printable ASCII. Otherwise the result has none; see Download.
type GetMessage struct{ ID ID }

func (r GetMessage) encode(w *requestWriter) decoder {
	w.begin("GetMsg")
	w.leaf("m", number("id", r.ID), attr{"raw", "1"})
	return func(response *memberResponse) (Result, bool) {
		message := &response.Message
		// XML has made LF of every line end. The size shows that all were CRLF.
		stored := bytes.ReplaceAll(message.Content, []byte("\n"), []byte("\r\n"))
		if int64(len(stored)) != message.Size {
			stored = nil
		}
		return Result{ID: message.ID, Stored: stored}, message.ID > 0
	}
}

type wireMessage struct {
	wireItem
	Content []byte `xml:"content"`
}

package deliver

import (
	"cmp"
	"fmt"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/contact"
	"e4l2zimbra/zimbraclient"
)

// pendingWrite is an item on its way to Zimbra. It writes the pending copies of its intent.
type pendingWrite struct {
	*sink.MappedItem
	intent  checkpoint.Intent
	outcome report.Outcome
	contact zimbraclient.Contact
	size    int64 // about that of its requests

	// update is set for a new version of an item that Zimbra has.
	update *adjustment
	// needsComparing is set where only Zimbra's copy can tell whether this version is new.
	needsComparing bool
	// An update keeps the place and the marks that each copy has in Zimbra now,
	// and the replies to it, and runs only if it passes the guard.
	current     account.States
	storedParts map[zimbraclient.ID]*zimbraclient.StoredCalendarItem
	guard       zimbraclient.Guard
	staleAttrs  []string
	// alteredDigest is the digest of a copy that has this content, but in a form that Zimbra alters.
	alteredDigest string

	members     []member
	firstMember int
	fault       error
}

// describe fills in the record that the item will have.
func (w *pendingWrite) describe(records *checkpoint.Mailbox, keyOf func(object string) finding.Key, checked checkpoint.Check) (err error) {
	item := &w.intent.Item
	*item = checkpoint.Item{
		Object: w.Row.ID, Kind: w.Kind, Identity: stamp.Identity(w.Source, w.Item), Copies: make([]checkpoint.Copy, 1),
		Placement: checkpoint.Placement{Home: w.Home.Place()}, Private: w.Private, PrivateChecked: w.Folder.Shared, Bytes: w.Source.Size(),
	}
	if w.Kind == finding.Mail {
		item.Checked = checked
	}
	if !w.Date.IsZero() {
		item.Date = w.Date.Unix()
	}
	switch {
	case w.Message != nil:
		item.Flags, item.Tags = w.Message.Flags, w.Message.Tags
	case w.Card != nil:
		if err := w.renderContact(records, keyOf); err != nil {
			return err
		}
		item.Tags = w.contact.Tags
	default:
		item.Tags = w.Entry.Tags
	}
	for _, document := range w.Documents() {
		w.size += document.Size
	}
	item.Remarks, err = records.Remarks(w.Findings)
	return err
}

// renderContact links a list to those of its members that are in Zimbra.
func (w *pendingWrite) renderContact(records *checkpoint.Mailbox, keyOf func(object string) finding.Key) (err error) {
	w.contact = w.Card.Zimbra(func(object string) (zimbraclient.ID, bool) {
		linked, readErr := records.Items.Get(keyOf(object))
		err = cmp.Or(err, readErr)
		if linked == nil || account.ViewOf(linked.Kind) != zimbraclient.ContactView || linked.Retired {
			return 0, false
		}
		return linked.Copies[0].ID, true
	})
	w.intent.Fields = stamp.FieldsDigest(w.contact.Attrs)
	return err
}

func (w *pendingWrite) linkedKeys(keyOf func(object string) finding.Key) (keys []finding.Key) {
	for _, object := range w.Card.Links() {
		keys = append(keys, keyOf(object))
	}
	return keys
}

// sendPhotoAsFile is for a photo that Zimbra cannot decode.
func (w *pendingWrite) sendPhotoAsFile(records *checkpoint.Mailbox) (err error) {
	for i, file := range w.contact.Files {
		if file.Attr == contact.PhotoAttr {
			w.contact.Files[i].Attr = contact.RefusedPhotoAttr
		}
	}
	w.Findings.Add(photoAsFile, "")
	w.intent.Remarks, err = records.Remarks(w.Findings)
	return err
}

// setParts gives the intent a pending copy for each part of a calendar item.
func (w *pendingWrite) setParts(uid string) {
	w.intent.Copies = nil
	for _, partUID := range w.Entry.UIDs(uid) {
		w.intent.Copies = append(w.intent.Copies, checkpoint.Copy{UID: partUID})
	}
}

// setDigest covers all that an update would write. What it takes in is part of the released format.
func (w *pendingWrite) setDigest() error {
	digest := stamp.NewDigest()
	digest.Attrs(w.contact.Attrs)
	digest.Text(fmt.Sprint(w.contact.Members, w.intent.IsDraft()))
	for _, file := range w.contact.Files {
		digest.Text(file.Attr, file.Filename)
	}
	if w.Entry != nil {
		for _, part := range w.Parts() {
			digest.Text(fmt.Sprint(part.Silent || w.Folder.Discarded, repliesInDigest(part.Replies)), part.Default.PartStat)
			for _, exception := range part.Exceptions {
				digest.Text(exception.PartStat)
			}
		}
	}
	for _, content := range w.Documents() {
		if err := digest.Content(content); err != nil {
			return err
		}
	}
	if w.Entry != nil && w.Entry.IsAlteredAsICalendar() {
		w.alteredDigest = digest.String()
		digest.Text("exact")
	}
	w.intent.Digest = digest.String()
	return nil
}

func repliesInDigest(replies []zimbraclient.Reply) (texts []any) {
	for _, r := range replies {
		texts = append(texts, fmt.Sprintf("{%s %s %d %v}", r.Address, r.PartStat, r.Sequence, r.Time))
	}
	return texts
}

package deliver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/stream"
	"e4l2zimbra/zimbraclient"
)

// cargo is a parcel on its way to Zimbra. The copies of its intent that have no
// Rev yet are the ones to be written.
type cargo struct {
	*sink.Parcel
	intent  checkpoint.Intent
	outcome report.Outcome
	contact zimbraclient.Contact
	size    int64 // about that of its requests

	// revision is set for a new version of an item that Zimbra has.
	revision *adjustment
	// compared is set where only Zimbra's copy can tell whether this version is new.
	compared bool
	// An update keeps the place and the marks that each copy has in Zimbra now,
	// and the replies to it, and runs only if it passes the guard.
	current    account.States
	answered   map[zimbraclient.ID]*zimbraclient.StoredCalendarItem
	guard      zimbraclient.Guard
	staleAttrs []string
	// unrepaired is the digest of a copy that has this content, but in a form that Zimbra alters.
	unrepaired string

	members     []member
	firstMember int
	fault       error
}

// member is one request of a batch, and the copy that it writes, if any.
type member struct {
	request zimbraclient.Request
	writes  *checkpoint.Copy
}

// Digests that equal no content's, so that the next pass writes the item again.
const (
	incomplete = "incomplete" // some parts of a series are missing
	silenced   = "silenced"   // its reminders were switched off
)

// membersOf gives the requests that store the item.
func (m *Mailbox) membersOf(ctx context.Context, load *cargo) (members []member, err error) {
	var home zimbraclient.Stored
	if load.current == nil {
		if home.Folder, err = m.folders.ensure(ctx, load.Home); err != nil {
			return nil, err
		}
		if home.Tags, err = m.tags.ensure(ctx, m, load.intent.Tags); err != nil {
			return nil, err
		}
		home.Flags, load.intent.Folder = load.intent.Flags, home.Folder
	} else {
		home = load.current[load.replaced()[0].ID]
	}
	mark, first := m.stampOf(load.Key, &load.intent.Item), &load.intent.Copies[0]
	switch {
	case load.Message != nil:
		return append(load.guards(), member{addMessage(*load.Message, home, mark), first}), nil
	case load.Card != nil:
		return []member{{load.writeContact(home, mark), first}}, nil
	default:
		return append(load.guards(), load.writeParts(home, mark)...), nil
	}
}

// replaced gives the copies that an update overwrites or deletes, the main one first.
func (c *cargo) replaced() []checkpoint.Copy {
	return slices.DeleteFunc(slices.Concat(c.intent.Copies, c.intent.Obsolete), func(held checkpoint.Copy) bool {
		_, exists := c.current[held.ID]
		return !exists
	})
}

// guards stop an update's batch if the user has just edited the item.
func (c *cargo) guards() (members []member) {
	for _, held := range c.replaced() {
		members = append(members, member{request: account.Tripwire(held.ID)})
	}
	return members
}

func addMessage(message zimbraclient.Message, home zimbraclient.Stored, mark string) zimbraclient.Request {
	header, mime := stamp.Header+": "+mark+"\r\n", message.MIME
	// Whether it is a draft, or sent, belongs to the content.
	message.Flags, message.Tags = onlyFlags(home.Flags, followedFlags)+onlyFlags(message.Flags, "sd"), home.Tags
	message.MIME = stream.Content{Size: int64(len(header)) + mime.Size, Write: func(w io.Writer) error {
		if _, err := io.WriteString(w, header); err != nil {
			return err
		}
		return mime.Write(w)
	}}
	return zimbraclient.AddMessage{Folder: home.Folder, Message: message}
}

func (c *cargo) writeContact(home zimbraclient.Stored, mark string) zimbraclient.Request {
	contact := c.contact
	contact.Attrs = append(slices.Clip(contact.Attrs), zimbraclient.Attr{Name: stamp.ContactAttr, Value: mark})
	contact.Tags = home.Tags
	if c.current != nil {
		return zimbraclient.ModifyContact{ID: home.ID, Contact: contact, Clear: c.staleAttrs}
	}
	return zimbraclient.CreateContact{Folder: home.Folder, Contact: contact}
}

func (c *cargo) writeParts(home zimbraclient.Stored, mark string) (members []member) {
	for i, part := range c.Entry.Parts(c.intent.Copies[0].UID, mark) {
		held := &c.intent.Copies[i]
		if held.Rev != 0 {
			continue
		}
		place, exists := c.current[held.ID]
		if !exists {
			place = home
		}
		part.Tags, part.Silent = place.Tags, part.Silent || c.Folder.Discarded
		part.Flagged = strings.Contains(place.Flags, "f")
		if stored := c.answered[held.ID]; stored != nil {
			part.Replies = mergeReplies(part, stored)
		}
		members = append(members, member{zimbraclient.SetCalendarItem{Folder: place.Folder, CalendarItem: part}, held})
	}
	return members
}

// absorb takes the item's ids and first fault from the answer, and reports
// whether anything was stored. With a fault, that is only some parts of a series.
func (c *cargo) absorb(answer zimbraclient.Answer) (stored bool) {
	c.fault = nil
	for i, member := range c.members {
		result := answer.Results[c.firstMember+i]
		if c.fault == nil {
			c.fault = result.Err
		}
		if result.Err == nil && member.writes != nil {
			stored = true
			// Calendar and contact answers have no Rev, but none is above the mailbox's.
			member.writes.ID, member.writes.Rev = cmp.Or(result.ID, member.writes.ID), cmp.Or(result.Rev, answer.Token)
		}
	}
	if stored && c.fault != nil {
		c.intent.Digest = incomplete
		for i := range c.intent.Copies {
			if held := &c.intent.Copies[i]; held.ID != 0 && held.Rev == 0 {
				held.Rev = answer.Token
			}
		}
	}
	return stored
}

// digestOf covers all that an update would write.
func digestOf(load *cargo) (string, error) {
	digest := stamp.NewDigest()
	digest.Attrs(load.contact.Attrs)
	digest.Text(fmt.Sprint(load.contact.Members, isDraft(load.intent.Flags)))
	for _, file := range load.contact.Files {
		digest.Text(file.Attr, file.Filename)
	}
	if load.Entry != nil {
		for _, part := range load.Parts() {
			digest.Text(fmt.Sprint(part.Silent || load.Folder.Discarded, repliesInDigest(part.Replies)), part.Default.PartStat)
			for _, exception := range part.Exceptions {
				digest.Text(exception.PartStat)
			}
		}
	}
	for _, content := range load.Documents() {
		if err := digest.Content(content); err != nil {
			return "", err
		}
	}
	if load.Entry != nil && load.Entry.SuffersAsICalendar() {
		load.unrepaired = digest.String()
		digest.Text("exact")
	}
	return digest.String(), nil
}

// repliesInDigest is part of the released format.
func repliesInDigest(replies []zimbraclient.Reply) (texts []any) {
	for _, r := range replies {
		texts = append(texts, fmt.Sprintf("{%s %s %d %v}", r.Address, r.PartStat, r.Sequence, r.Time))
	}
	return texts
}

// fieldsDigest covers a contact's text attributes, as sent or as read back.
func fieldsDigest(attrs []zimbraclient.Attr) string {
	digest := stamp.NewDigest()
	digest.Attrs(slices.DeleteFunc(slices.Clone(attrs), func(attr zimbraclient.Attr) bool {
		return attr.Name == stamp.ContactAttr || attr.Value == ""
	}))
	return digest.String()
}

func isDraft(flags string) bool { return strings.Contains(flags, "d") }

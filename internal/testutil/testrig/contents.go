package testrig

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// Mailbox gives the account that a store goes to.
func (r *Rig) Mailbox(store string) *zimbrasim.Mailbox { return r.Zimbra.Mailbox(Address(store)) }

// Contents describes all that a user sees in a mailbox, as sorted lines. It has
// no ids and no stamps, so two migrations of the same source give the same lines.
func (r *Rig) Contents(store string) (lines []string) {
	snapshot := r.Mailbox(store).Snapshot()
	add := func(what string, item zimbrasim.Item, details ...any) {
		lines = append(lines, fmt.Sprintf("%s %s [%s] %q %v", what, item.Folder, item.Flags, slices.Sorted(slices.Values(item.Tags)), details))
	}
	for _, folder := range snapshot.Folders {
		add("folder", folder.Item, folder.Path, folder.View, folder.Effective)
		if folder.Link != nil {
			add("link", folder.Item, folder.Path, *folder.Link)
		}
	}
	for _, tag := range snapshot.Tags {
		lines = append(lines, fmt.Sprint("tag ", tag.Name, tag.Listed))
	}
	for _, message := range snapshot.Messages {
		raw := message.Bytes()
		if bytes.HasPrefix(raw, []byte(stamp.Header)) {
			_, raw, _ = bytes.Cut(raw, []byte("\r\n"))
		}
		add("message", message.Item, message.Header("Subject"), message.Date.Unix(), digest(raw))
	}
	names := map[string]string{}
	for _, contact := range snapshot.Contacts {
		names[fmt.Sprint(contact.ID)] = contact.Attrs["email"] + contact.Attrs["nickname"]
	}
	for _, contact := range snapshot.Contacts {
		attrs := maps.Clone(contact.Attrs)
		delete(attrs, stamp.ContactAttr)
		for name, file := range contact.Files {
			attrs[name] = digest(file.Bytes())
		}
		var members []string
		for _, member := range contact.Members {
			if member.Type == "C" {
				member.Value = names[member.Value]
			}
			members = append(members, member.Type+member.Value)
		}
		add("contact", contact.Item, attrs, members)
	}
	for _, item := range snapshot.CalendarItems {
		add("calendar", item.Item, item.UID, item.Name, item.Start.Format(time.RFC3339), item.Rule, item.PartStat,
			len(item.Exceptions), len(item.Attachments), digest([]byte(item.Description)))
	}
	slices.Sort(lines)
	return lines
}

func digest(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

package zimbrasim

import (
	"cmp"
	"io"
	"maps"
	"time"
)

func viewItem(it *item, paths map[*folder]string) Item {
	return Item{
		ID: it.id, Folder: paths[it.parent], Flags: it.flags.String(), Tags: it.tagNames(), Date: time.Unix(it.date, 0).UTC(),
		Size: it.size, Rev: it.rev, Modified: it.modified, Metadata: maps.Clone(it.custom),
	}
}

func (m *Mailbox) viewFolder(f *folder, common Item) Folder {
	named := func(grants []grant) (viewed []Grant) {
		for _, g := range grants {
			viewed = append(viewed, Grant{g.kind, m.server.granteeName(g), g.rights})
		}
		return viewed
	}
	viewed := Folder{Item: common, Path: f.path(), View: f.view, Count: f.count, Grants: named(f.grants), Effective: named(f.effectiveGrants())}
	if f.link != nil {
		viewed.Link = &Link{Owner: f.link.owner.Address}
		if linked := f.link.linkedFolder(); linked != nil {
			viewed.Link.Path = linked.path()
		}
	}
	return viewed
}

func viewAttributes(attributes []attribute) map[string]string {
	viewed := map[string]string{}
	for _, a := range attributes {
		if earlier, repeated := viewed[a.name]; repeated {
			a.value = earlier + "\n" + a.value
		}
		viewed[a.name] = a.value
	}
	return viewed
}

func viewContact(k *contact, common Item) Contact {
	viewed := Contact{Item: common, Attrs: viewAttributes(k.fields), Files: map[string]File{}, Members: k.members}
	for _, file := range k.files {
		viewed.Files[file.field] = File{file.filename, file.mediaType, func() io.Reader { return file.content.open() }}
	}
	return viewed
}

func viewCalendarItem(it *item, common Item) CalendarItem {
	ci := it.calendar
	viewed := CalendarItem{Item: common, Invite: viewInvite(ci.main()), UID: ci.uid, Task: it.kind == taskKind, Replies: ci.replies, stored: *ci}
	for _, inv := range ci.invites {
		if inv != ci.main() {
			viewed.Exceptions = append(viewed.Exceptions, viewInvite(inv))
		}
	}
	if ci.alarm != nil {
		viewed.NextAlarm = time.UnixMilli(ci.alarm.at).UTC()
	}
	return viewed
}

func viewInvite(inv *invite) Invite {
	viewed := Invite{
		Name: inv.name, Location: inv.location, Description: inv.description, HTML: inv.html,
		Status: inv.status, Class: inv.class, FreeBusy: inv.freeBusy, PartStat: inv.partStat,
		Priority: inv.priority, PercentComplete: inv.percent, AllDay: inv.allDay,
		Start: inv.start.time(), End: inv.end.time(), RecurrenceID: inv.recurrenceID.time(),
		Organizer: *cmp.Or(inv.organizer, &Attendee{}), Attendees: inv.attendees,
		Alarms: len(inv.alarms), XProps: viewAttributes(inv.xprops),
	}
	if inv.rule != nil {
		viewed.Rule = inv.rule.String()
	}
	if inv.content.size > 0 {
		for _, p := range parseMIME(inv.content).attachments() {
			if _, name := p.disposition(); p.mediaType != "text/calendar" || name != "" {
				viewed.Attachments = append(viewed.Attachments, File{name, p.mediaType, p.open})
			}
		}
	}
	return viewed
}

func (m moment) time() time.Time {
	if !m.exists() {
		return time.Time{}
	}
	return m.instant().In(time.FixedZone(m.zone.id, int(offsetOf(m).Seconds())))
}

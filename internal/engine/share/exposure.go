package share

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

const (
	// clockSkew is how far Zimbra's clock may be behind ours.
	clockSkew = 15 * time.Minute
	// longestTransit is how long a mail may have been under way.
	longestTransit = 7 * 24 * time.Hour
)

// content is what a Zimbra folder holds, as far as a share has to care.
type content struct {
	own int
	// private items could not be moved away, and Zimbra does not hide them.
	private int
	// unplaced items are ours, but since the checkpoint was lost no listing has
	// told which source folder they came from.
	unplaced int
	foreign  []foreignItem
	// awaitsIMAP is set for an empty mail folder of a user whose mail is elsewhere.
	awaitsIMAP bool
}

// foreignItem did not come from the source folder.
type foreignItem struct {
	id zimbraclient.ID
	// arrived is zero where Zimbra's date does not tell a new item from an old one.
	arrived time.Time
}

// obstacle tells what a grant would expose that the source's did not. Mail that
// has arrived since the grantee could first read the folder is what a share is for.
func (c *content) obstacle(since time.Time) string {
	var reasons []string
	exposed := slices.DeleteFunc(slices.Clone(c.foreign), func(item foreignItem) bool {
		return !since.IsZero() && item.arrived.After(since.Add(-clockSkew))
	})
	if len(exposed) > 0 {
		reasons = append(reasons, fmt.Sprintf("the Zimbra folder holds items that did not come from this source folder (%d; the first has Zimbra id %d)",
			len(exposed), exposed[0].id))
	}
	if c.unplaced > 0 && since.IsZero() {
		reasons = append(reasons, fmt.Sprintf("the Zimbra folder holds migrated items that were not seen in this source folder (%d)", c.unplaced))
	}
	if c.private > 0 {
		reasons = append(reasons, fmt.Sprintf("the Zimbra folder holds private items (%d)", c.private))
	}
	if len(reasons) == 0 && c.awaitsIMAP {
		return "no mail of this user has come from the source, so the folder is likely to get it from IMAP"
	}
	return strings.Join(reasons, ", and ")
}

// origin is what the checkpoint says of a delivered item.
type origin struct {
	home               string
	private, displaced bool
}

// deliveredItems lets a folder be judged from its bare listing.
type deliveredItems struct {
	byID        map[zimbraclient.ID]origin
	mail, other int
}

func (o Owner) readDelivered() (*deliveredItems, error) {
	items := &deliveredItems{byID: map[zimbraclient.ID]origin{}}
	if o.Records == nil {
		return items, nil
	}
	homes := map[string]string{} // one string for all the items of a folder
	for entry, err := range o.Records.Items.All() {
		if err != nil {
			return nil, err
		}
		item := entry.Record
		homes[item.Home] = cmp.Or(homes[item.Home], item.Home)
		for _, held := range item.Copies {
			items.byID[held.ID] = origin{homes[item.Home], item.Private, item.Displaced}
		}
		if item.Kind == finding.Mail {
			items.mail++
		} else {
			items.other++
		}
	}
	return items, nil
}

// survey sorts the items of one folder.
type survey struct {
	*pass
	content
	folder *folders.Folder
	id     zimbraclient.ID
	// counted is how many of the folder's Count have been seen.
	counted int
}

func (p *pass) contentOf(ctx context.Context, folder *folders.Folder, id zimbraclient.ID) (_ *content, err error) {
	if p.delivered == nil {
		if p.delivered, err = p.readDelivered(); err != nil {
			return nil, err
		}
	}
	s := &survey{pass: p, folder: folder, id: id}
	usual := folder.View
	if usual == zimbraclient.TaskView {
		usual = zimbraclient.AppointmentView
	}
	if err := s.list(ctx, usual); err != nil {
		return nil, err
	}
	for _, view := range account.ListedViews {
		if view != usual && s.counted != p.tree[id].Count {
			if err := s.list(ctx, view); err != nil {
				return nil, err
			}
		}
	}
	_, holdsFiles := p.contactsOf[folder]
	if s.own+s.unplaced == 0 && folder.View == zimbraclient.MessageView && !holdsFiles && p.job.Source != config.PublicStore {
		s.awaitsIMAP = inventory.SuspectIMAP(p.delivered.mail, p.delivered.other)
	}
	return &s.content, nil
}

// list reads more than its id only of an item that is not known to belong here.
func (s *survey) list(ctx context.Context, view zimbraclient.View) error {
	belongs := func(id zimbraclient.ID) bool {
		from, known := s.delivered.byID[id]
		return known && s.count(view, from)
	}
	query := zimbraclient.Query{Folder: s.id}
	if view == zimbraclient.AppointmentView {
		query.Except = func(id zimbraclient.ID) bool {
			if !belongs(id) {
				return false
			}
			s.counted++
			return true
		}
	}
	return s.Zimbra.List(ctx, view, query, func(page []zimbraclient.Stored) error {
		var others []zimbraclient.Stored
		for _, stored := range page {
			if !strings.Contains(stored.Flags, "x") {
				s.counted++
			}
			if !belongs(stored.ID) {
				others = append(others, stored)
			}
		}
		if view == zimbraclient.AppointmentView {
			return s.readCalendarItems(ctx, others)
		}
		return s.readItems(ctx, view, others)
	})
}

// count takes in an item of ours, unless it came from another folder or has left this one at the source.
func (s *survey) count(view zimbraclient.View, from origin) bool {
	switch {
	case from.private && view != zimbraclient.AppointmentView:
		s.private++
	case from.home == "":
		s.unplaced++
	case from.home == s.folder.Place() && !from.displaced:
		s.own++
	default:
		return false
	}
	return true
}

func (s *survey) readItems(ctx context.Context, view zimbraclient.View, items []zimbraclient.Stored) error {
	if len(items) == 0 {
		return nil
	}
	ids := make([]zimbraclient.ID, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return s.Zimbra.Survey(ctx, view, zimbraclient.Query{IDs: ids}, func(page []account.Found) error {
		for _, found := range page {
			if err := s.sort(found, view == zimbraclient.MessageView); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *survey) readCalendarItems(ctx context.Context, items []zimbraclient.Stored) error {
	uids := make([]string, len(items))
	for i, item := range items {
		uids[i] = item.UID
	}
	details, err := s.Zimbra.ByUID(ctx, uids...)
	if err != nil {
		return err
	}
	for _, item := range details {
		if item == nil {
			continue
		}
		organizer := item.Detail.Default.Organizer.Address
		if err := s.sort(item.Found, organizer != "" && !strings.EqualFold(organizer, s.Zimbra.Address())); err != nil {
			return err
		}
	}
	return nil
}

// sort judges an item by its stamp. Zimbra dates an imported contact or
// appointment as it does a new one, so only what was received can pass as new,
// and whatever has been put into a public folder.
func (s *survey) sort(found account.Found, received bool) error {
	from, ours, err := s.originOf(found)
	if err != nil || ours && s.count(found.View, from) {
		return err
	}
	item := foreignItem{id: found.ID}
	if received || s.job.Source == config.PublicStore {
		item.arrived = found.Date
		// A program that copies mail may give it today's date.
		if latest := found.Sent.Add(longestTransit); !found.Sent.IsZero() && latest.Before(item.arrived) {
			item.arrived = latest
		}
	}
	s.foreign = append(s.foreign, item)
	return nil
}

func (s *survey) originOf(found account.Found) (_ origin, ours bool, _ error) {
	if from, known := s.delivered.byID[found.ID]; known || !found.Stamped {
		return from, known, nil
	}
	if s.Records == nil {
		return origin{home: s.folder.Place()}, true, nil
	}
	item, err := s.Records.Items.Get(found.Stamp.Key)
	if item == nil {
		return origin{}, found.Stamp.Account == stamp.OfAccount(s.Zimbra.Address()), err
	}
	return origin{item.Home, item.Private, item.Displaced}, true, nil
}

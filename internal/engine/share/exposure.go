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

// deliveredItems lets a folder be read from its bare listing.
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
		for _, stored := range item.Copies {
			items.byID[stored.ID] = origin{homes[item.Home], item.Private, item.Displaced}
		}
		if item.Kind == finding.Mail {
			items.mail++
		} else {
			items.other++
		}
	}
	return items, nil
}

// contentReader counts the items of one folder.
type contentReader struct {
	*reconciler
	content
	folder located
	// seen is how many of the items in Zimbra's count of the folder have been listed.
	seen int
}

// readContent lists the folder's own view, and the others only while items are unaccounted for.
func (r *reconciler) readContent(ctx context.Context, folder located) (_ *content, err error) {
	if r.delivered == nil {
		if r.delivered, err = r.readDelivered(); err != nil {
			return nil, err
		}
	}
	c := &contentReader{reconciler: r, folder: folder}
	usual := folder.View
	if usual == zimbraclient.TaskView {
		usual = zimbraclient.AppointmentView
	}
	if err := c.list(ctx, usual); err != nil {
		return nil, err
	}
	for _, view := range account.ListedViews {
		if view != usual && c.seen != r.tree[folder.id].Count {
			if err := c.list(ctx, view); err != nil {
				return nil, err
			}
		}
	}
	if c.own+c.unplaced == 0 && folder.View == zimbraclient.MessageView && folder.contacts == 0 && r.job.Source != config.PublicStore {
		c.awaitsIMAP = inventory.SuspectIMAP(r.delivered.mail, r.delivered.other)
	}
	return &c.content, nil
}

// list reads more than its id only of an item that is not known to belong here.
func (c *contentReader) list(ctx context.Context, view zimbraclient.View) error {
	if view == zimbraclient.AppointmentView {
		return c.listCalendar(ctx)
	}
	return c.Zimbra.List(ctx, view, zimbraclient.Query{Folder: c.folder.id}, func(page []zimbraclient.Stored) error {
		var others []zimbraclient.ID
		for _, stored := range page {
			if !stored.Flags.Has(zimbraclient.FlagDeleted) {
				c.seen++
			}
			counted := c.countByID(view, stored.ID)
			if !counted {
				others = append(others, stored.ID)
			}
		}
		if len(others) == 0 {
			return nil
		}
		return c.Zimbra.Survey(ctx, view, zimbraclient.Query{IDs: others}, func(page []account.Found) error {
			for _, found := range page {
				if err := c.classify(found, view == zimbraclient.MessageView); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (c *contentReader) listCalendar(ctx context.Context) error {
	query := zimbraclient.Query{Folder: c.folder.id, Except: func(id zimbraclient.ID) bool {
		counted := c.countByID(zimbraclient.AppointmentView, id)
		if counted {
			c.seen++
		}
		return counted
	}}
	return c.Zimbra.SurveyCalendar(ctx, query, func(item *account.CalendarItem) error {
		c.seen++
		organizer := item.Detail.Default.Organizer.Address
		return c.classify(item.Found, organizer != "" && !strings.EqualFold(organizer, c.Zimbra.Address()))
	})
}

func (c *contentReader) countByID(view zimbraclient.View, id zimbraclient.ID) (counted bool) {
	from, known := c.delivered.byID[id]
	return known && c.count(view, from)
}

// count takes in an item of ours, unless it came from another folder or has left this one at the source.
func (c *contentReader) count(view zimbraclient.View, from origin) bool {
	switch {
	case from.private && view != zimbraclient.AppointmentView:
		c.private++
	case from.home == "":
		c.unplaced++
	case from.home == c.folder.Place() && !from.displaced:
		c.own++
	default:
		return false
	}
	return true
}

// classify counts an item by its stamp. Zimbra dates an imported contact or
// appointment as it does a new one, so only what was received can pass as new,
// and whatever has been put into a public folder.
func (c *contentReader) classify(found account.Found, received bool) error {
	from, ours, err := c.originOf(found)
	if err != nil {
		return err
	}
	counted := ours && c.count(found.View, from)
	if counted {
		return nil
	}
	item := foreignItem{id: found.ID}
	if received || c.job.Source == config.PublicStore {
		item.arrived = found.Date
		// A program that copies mail may give it today's date.
		if latest := found.Sent.Add(longestTransit); !found.Sent.IsZero() && latest.Before(item.arrived) {
			item.arrived = latest
		}
	}
	c.foreign = append(c.foreign, item)
	return nil
}

func (c *contentReader) originOf(found account.Found) (_ origin, ours bool, _ error) {
	if from, known := c.delivered.byID[found.ID]; known || !found.Stamped {
		return from, known, nil
	}
	if c.Records == nil {
		return origin{home: c.folder.Place()}, true, nil
	}
	item, err := c.Records.Items.Get(found.Stamp.Key)
	if item == nil {
		return origin{}, found.Stamp.Account == stamp.OfAccount(c.Zimbra.Address()), err
	}
	return origin{item.Home, item.Private, item.Displaced}, true, nil
}

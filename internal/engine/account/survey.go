package account

import (
	"context"
	"iter"
	"slices"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/zimbraclient"
)

// Found is an item in Zimbra, which may or may not be a migrated one.
type Found struct {
	zimbraclient.Stored
	View    zimbraclient.View
	Stamp   stamp.Stamp
	Stamped bool
	// Edited is set where only the metadata had the stamp: an edit has erased it.
	Edited bool
}

// ViewOf tells how Zimbra lists a kind. Tasks are listed with the appointments.
func ViewOf(kind finding.Kind) zimbraclient.View {
	switch kind {
	case finding.Contact, finding.DistList:
		return zimbraclient.ContactView
	case finding.Appointment, finding.Task:
		return zimbraclient.AppointmentView
	default:
		return zimbraclient.MessageView
	}
}

const (
	surveyPage = 500
	idsAQuery  = 200
)

// List passes the items that match the query to visit, a page at a time and
// by rising id. It reads Zimbra's database, never the search index, which lags.
func (a *Account) List(ctx context.Context, view zimbraclient.View, query zimbraclient.Query, visit func([]zimbraclient.Stored) error) error {
	_, err := triage.Persist(ctx, a.Patience, func() (any, error) {
		var page []zimbraclient.Stored
		for stored, err := range a.items(ctx, view, query) {
			if err != nil {
				return nil, err
			}
			page = append(page, stored)
			if len(page) == surveyPage {
				if err := visit(page); err != nil {
					return nil, err
				}
				query.Above = stored.ID
				page = nil
			}
		}
		return nil, visit(page)
	})
	return err
}

func (a *Account) items(ctx context.Context, view zimbraclient.View, query zimbraclient.Query) iter.Seq2[zimbraclient.Stored, error] {
	switch view {
	case zimbraclient.MessageView:
		return a.Messages(ctx, query)
	case zimbraclient.ContactView:
		return a.Contacts(ctx, query)
	default:
		return a.CalendarItems(ctx, query)
	}
}

// States gives those of the items that still exist.
func (a *Account) States(ctx context.Context, view zimbraclient.View, ids []zimbraclient.ID) (map[zimbraclient.ID]zimbraclient.Stored, error) {
	states := make(map[zimbraclient.ID]zimbraclient.Stored, len(ids))
	for chunk := range slices.Chunk(ids, idsAQuery) {
		err := a.List(ctx, view, zimbraclient.Query{IDs: chunk}, func(page []zimbraclient.Stored) error {
			for _, stored := range page {
				states[stored.ID] = stored
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

// Survey is List for messages or contacts, with their stamps.
func (a *Account) Survey(ctx context.Context, view zimbraclient.View, query zimbraclient.Query, visit func([]Found) error) error {
	query.Header = stamp.Header
	if view == zimbraclient.ContactView {
		query.Header = stamp.ContactAttr
	}
	return a.List(ctx, view, query, func(page []zimbraclient.Stored) error {
		found := make([]Found, len(page))
		var editable []*Found
		for i, stored := range page {
			found[i] = Found{Stored: stored, View: view}
			found[i].Stamp, found[i].Stamped = stamp.Parse(stored.Stamp)
			if !found[i].Stamped && (view == zimbraclient.ContactView || stored.Flags.Has(zimbraclient.FlagDraft)) {
				editable = append(editable, &found[i])
			}
		}
		if err := a.readLastingStamps(ctx, editable); err != nil {
			return err
		}
		return visit(found)
	})
}

// CalendarItem is a stored appointment or task with its stamp.
type CalendarItem struct {
	Found
	Detail *zimbraclient.StoredCalendarItem
}

// SurveyCalendar visits appointments and tasks, each of which has to be read for its stamp.
func (a *Account) SurveyCalendar(ctx context.Context, query zimbraclient.Query, visit func(*CalendarItem) error) error {
	return a.List(ctx, zimbraclient.AppointmentView, query, func(page []zimbraclient.Stored) error {
		var uids []string
		for _, stored := range page {
			uids = append(uids, stored.UID)
		}
		for chunk := range slices.Chunk(uids, BatchMembers) {
			items, err := a.ByUID(ctx, chunk...)
			if err != nil {
				return err
			}
			for _, item := range items {
				if item == nil {
					continue
				}
				if err := visit(item); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// ByUID gives the appointment or task that has each UID, or nil.
func (a *Account) ByUID(ctx context.Context, uids ...string) ([]*CalendarItem, error) {
	requests := make([]zimbraclient.Request, len(uids))
	for i, uid := range uids {
		requests[i] = zimbraclient.GetCalendarItem{UID: uid}
	}
	results, err := a.Run(ctx, requests...)
	if err != nil {
		return nil, err
	}
	items := make([]*CalendarItem, len(uids))
	var unstamped []*Found
	for i, result := range results {
		if zimbraclient.IsFault(result.Err, zimbraclient.CodeNoSuchCalendarItem) {
			continue
		}
		if result.Err != nil {
			return nil, result.Err
		}
		item := &CalendarItem{Found{Stored: result.Calendar.Stored, View: zimbraclient.AppointmentView}, result.Calendar}
		item.Stamp, item.Stamped = stamp.Parse(result.Calendar.Default.XProp(stamp.CalendarProperty))
		if !item.Stamped {
			unstamped = append(unstamped, &item.Found)
		}
		items[i] = item
	}
	return items, a.readLastingStamps(ctx, unstamped)
}

func (a *Account) readLastingStamps(ctx context.Context, items []*Found) error {
	requests := make([]zimbraclient.Request, len(items))
	for i, item := range items {
		requests[i] = zimbraclient.GetMetadata{Item: item.ID, Section: stamp.Section}
	}
	results, err := a.Run(ctx, requests...)
	for i, result := range results {
		if result.Err != nil && !IsGone(result.Err) {
			return result.Err
		}
		items[i].Stamp, items[i].Stamped = stamp.Parse(result.Metadata[stamp.MetadataKey])
		items[i].Edited = items[i].Stamped
	}
	return err
}

// IsGone reports whether a fault says that the item has been deleted.
func IsGone(err error) bool {
	return zimbraclient.IsFault(err, zimbraclient.CodeNoSuchItem, zimbraclient.CodeNoSuchMessage, zimbraclient.CodeNoSuchContact, zimbraclient.CodeNoSuchCalendarItem)
}

// IsGoneOrNoFolder is IsGone for a request that names a folder, which may have been deleted too.
func IsGoneOrNoFolder(err error) bool {
	return IsGone(err) || zimbraclient.IsFault(err, zimbraclient.CodeNoSuchFolder)
}

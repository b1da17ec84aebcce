package swapclient

import (
	"context"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/internal/wsdl"
)

// List gives a folder's properties and items. expectedRows sets the time-out,
// and is negative where unknown. A top folder that the server will not let
// anyone read is an empty listing.
func (s *Store) List(ctx context.Context, folderID string, expectedRows int) (*mapi.Listing, error) {
	listing, err := s.list(ctx, folderID, expectedRows)
	if err == nil || !isUnreadable(err) || !isTopID(folderID) && !s.knownFolders()[folderID] {
		return listing, err
	}
	for _, spelling := range []string{topID, otherTopID} {
		if spelling != folderID && isTopID(folderID) {
			if listing, err = s.list(ctx, spelling, expectedRows); err == nil || !isUnreadable(err) {
				return listing, err
			}
		}
	}
	return &mapi.Listing{Props: mapi.Props{}}, nil
}

func (s *Store) knownFolders() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folders
}

func (s *Store) list(ctx context.Context, folderID string, expectedRows int) (*mapi.Listing, error) {
	c, folders := s.client, s.knownFolders()
	listing, nameless := &mapi.Listing{}, 0
	call := s.call(wsdl.GetObject, folderID, c.listingPatience(expectedRows), maxLongAnswer)
	own, summary, err := s.getObject(ctx, call, maxRows, func(id string, entries []mapi.Entry) error {
		if _, isFolder := folders[id]; isFolder || typeOf(entries) == folderType {
			return nil
		}
		item, err := c.builder(nil).Item(id, entries)
		switch {
		case err != nil:
		case id == "":
			nameless++
		case !strings.HasPrefix(item.Props.Text(pid.MessageClass), "IPF."):
			listing.Rows = append(listing.Rows, rowOf(item))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if listing.Props, err = c.builder(nil).Folder(own.entries); err != nil {
		return nil, err
	}
	if !listing.Props.Has(pid.ContentCount) && (nameless > 0 || len(listing.Rows) == 0 && summary.Strays > 0) {
		c.tally.contradict(a2, "a listing had rows that name no object")
		return nil, UnreadableAnswer.With("the listing has no count, and rows that name no object")
	}
	c.count(listing)
	return listing, nil
}

func rowOf(item *mapi.Item) mapi.Row {
	props := item.Props
	return mapi.Row{
		ID: item.ID, Class: props.Text(pid.MessageClass), Subject: props.Text(pid.Subject),
		Flags: item.Flags(), HasFlags: props.Has(pid.MessageFlags), Size: int64(uint32(props.Int(pid.MessageSize))),
		Delivered: props.Time(pid.MessageDeliveryTime), Modified: props.Time(pid.LastModificationTime),
	}
}

// count is A2's guard. MAPI counts hidden, associated items apart from the others.
func (c *Client) count(listing *mapi.Listing) {
	var associated, flagless int
	for i := range listing.Rows {
		if row := &listing.Rows[i]; row.Flags&mapi.FlagAssociated != 0 {
			associated++
		} else if !row.HasFlags {
			flagless++
		}
	}
	listed, promised := len(listing.Rows)-associated, int(listing.Props.Int(pid.ContentCount))
	associated += min(flagless, max(0, listed-promised))
	listing.UnlistedAssociated = max(0, int(listing.Props.Int(pid.AssociatedContentCount))-associated)
	switch {
	case listed < promised:
		shortfall := ShortListing.With("%d of %d items", listed, promised)
		listing.Shortfall, listing.Missing = &shortfall, promised-listed
		c.tally.contradict(a2, "a listing had fewer rows than PR_CONTENT_COUNT")
	case promised > 0:
		c.tally.confirm(a2, "rows agree with PR_CONTENT_COUNT")
	}
}

package swapclient

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

// List gives a folder's properties and items. expectedRows sets the time-out,
// and may be mapi.UnknownRows. A top folder that the server does not have is an empty listing.
func (s *Store) List(ctx context.Context, folderID string, expectedRows int) (*mapi.Listing, error) {
	if !isTopID(folderID) && !s.knownFolders()[folderID] {
		return s.list(ctx, folderID, expectedRows)
	}
	spellings := []string{folderID}
	for _, other := range []string{topID, otherTopID} {
		if other != folderID && isTopID(folderID) {
			spellings = append(spellings, other)
		}
	}
	if s.dialect.Value(dialect.TopFolder) == dialect.Hidden {
		spellings = nil
	}
	var failure error
	for _, id := range spellings {
		listing, isLasting, err := s.retryRefusal(ctx, func() (*mapi.Listing, error) { return s.list(ctx, id, expectedRows) })
		if !isLasting {
			return listing, err
		}
		if failure == nil && !s.meansUnknownID(ctx, id, err) {
			failure = err
		}
	}
	if failure != nil {
		return nil, fmt.Errorf("%w; if this server never shows the top of a mailbox, set source.dialect.%s to %s", failure, dialect.TopFolder, dialect.Hidden)
	}
	return &mapi.Listing{Props: mapi.Props{}, Unreadable: true}, nil
}

// retryRefusal reads an object that a server may keep to itself. A refusal is lasting
// if it comes again once the server is seen to work.
func (s *Store) retryRefusal[T any](ctx context.Context, read func() (T, error)) (result T, isLasting bool, err error) {
	result, err = read()
	if isUnreadable(err) && !errors.Is(err, mapi.ErrNotFound) {
		if _, err := s.folderList(ctx); err != nil {
			return result, false, err
		}
		result, err = read()
	}
	return result, isUnreadable(err), err
}

// meansUnknownID reports whether a refusal says "no such object", or is the one that a made-up id gets.
func (s *Store) meansUnknownID(ctx context.Context, id string, refusal error) bool {
	const madeUp = "SEID::AbsentFolder"
	if errors.Is(refusal, mapi.ErrNotFound) || errors.Is(refusal, mapi.ErrRefused) {
		return errors.Is(refusal, mapi.ErrNotFound)
	}
	_, err := s.list(ctx, madeUp, 0)
	return isUnreadable(err) && strings.ReplaceAll(err.Error(), madeUp, id) == refusal.Error()
}

func (s *Store) knownFolders() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folders
}

func (s *Store) list(ctx context.Context, folderID string, expectedRows int) (*mapi.Listing, error) {
	return retryAsHTTP10(func() (*mapi.Listing, error) { return s.listOnce(ctx, folderID, expectedRows) })
}

func (s *Store) listOnce(ctx context.Context, folderID string, expectedRows int) (*mapi.Listing, error) {
	c := s.client
	folders := s.knownFolders()
	listing := &mapi.Listing{}
	builder := c.builder(nil)
	withoutID := 0
	call := s.call(wsdl.GetObject, folderID, listingTimeout(expectedRows), maxLongAnswer)
	own, summary, err := s.getObject(ctx, call, maxRows, func(id string, entries []wire.Entry) error {
		if _, isFolder := folders[id]; isFolder || TypeOf(entries) == FolderType {
			return nil
		}
		if id == "" {
			withoutID++
			return nil
		}
		row, err := c.rowOf(builder, id, entries)
		if !strings.HasPrefix(row.Class, "IPF.") {
			listing.Rows = append(listing.Rows, row)
		}
		return err
	})
	if err == nil {
		listing.Props, err = c.folderProps(folderID, own.entries)
	}
	if err != nil {
		return nil, err
	}
	if !listing.Props.Has(pid.ContentCount) && (withoutID > 0 || len(listing.Rows) == 0 && summary.Strays > 0) {
		c.assumptions.contradict(listingsAreWhole, "a listing had rows that name no object")
		return nil, mapi.UnreadableAnswer.With("the listing has no count, and rows that name no object")
	}
	c.checkCount(listing)
	return listing, nil
}

func (c *Client) folderProps(id string, entries []wire.Entry) (mapi.Props, error) {
	if err := c.decodeLeniently(id, entries); err != nil {
		return nil, err
	}
	return c.builder(nil).Folder(entries)
}

// rowOf decodes a row's values only where that can matter, since a listing may have a million.
func (c *Client) rowOf(builder *wire.Builder, id string, entries []wire.Entry) (mapi.Row, error) {
	if c.dialect.Value(dialect.Text) == dialect.Plain && c.dialect.Value(dialect.UnicodeText) == dialect.Plain {
		row := builder.Row(id, entries)
		if !row.Delivered.IsZero() && (row.Class == "" || strings.HasPrefix(row.Class, "IPM.")) {
			return row, nil
		}
	}
	err := c.decodeLeniently(id, entries)
	return builder.Row(id, entries), err
}

// checkCount holds the rows against the folder's own count. MAPI counts hidden, associated items apart from the others.
func (c *Client) checkCount(listing *mapi.Listing) {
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
		shortfall := mapi.ShortListing.With("%d of %d items", listed, promised)
		listing.Shortfall, listing.Missing = &shortfall, promised-listed
		c.assumptions.contradict(listingsAreWhole, "a listing had fewer rows than PR_CONTENT_COUNT")
	case promised > 0:
		c.assumptions.confirm(listingsAreWhole, "rows agree with PR_CONTENT_COUNT")
	}
}

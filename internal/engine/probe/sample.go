package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/inventory"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/source/open"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/swapclient"
)

// The bounds of one mailbox's sample.
const (
	maxListings = 60
	maxFailures = 3
	maxItems    = 12
	// smallFolder is the number of rows that the source lists in about a second.
	smallFolder = 1000
	// A dry run's count includes a folder's hidden items, which are fewer than this.
	maxHiddenItems = 50
)

// sample is what is read of one mailbox.
type sample struct {
	*sourceCheck
	row   config.Mailbox
	store *swapclient.Store
	// measured has the folders' rows at the last dry run.
	measured map[string]int
	listings map[string]*mapi.Listing // nil for one that did not come
	log      Log                      // added to the Runner's in the order of the mailboxes
	treeErr  error
	// unsettled are the items to read again once the dialect is known.
	unsettled []string

	items, failures  int
	mail, otherItems int
}

func (s *sourceCheck) takeSample(ctx context.Context, row config.Mailbox) *sample {
	taken := &sample{
		sourceCheck: s, row: row, store: s.client.Store(row.Source, open.Login(s.Config, row)),
		measured: s.Sizes.Of(row.Source).Folders, listings: map[string]*mapi.Listing{},
	}
	tree := taken.readTree(ctx)
	if s.tap != nil {
		tree = taken.readForTap(ctx, tree)
	}
	taken.readFolders(ctx, tree)
	return taken
}

func (s *sample) try(probe, object string, err error) {
	s.log.Try(probe, s.row.Source, object, s.tap.notice(err))
	if err != nil {
		s.failures++
	}
}

var errNotNow = errors.New("the folder may be large")

func (s *sample) readTree(ctx context.Context) []mapi.Folder {
	// Without the Inbox, special folders are known by their names, which serves a sample.
	listInbox := func(ctx context.Context, id string) (*mapi.Listing, error) {
		if rows, known := s.measured[id]; known && rows <= smallFolder {
			if listing := s.list(ctx, mapi.Folder{ID: id, Name: "Inbox"}); listing != nil {
				return listing, nil
			}
		}
		return nil, errNotNow
	}
	tree, err := s.Await(ctx, "the folders of "+s.row.Source, func(ctx context.Context) ([]mapi.Folder, error) {
		return s.store.Folders(ctx, listInbox)
	})
	isUser := func(user string) bool { return strings.EqualFold(user, s.row.Source) }
	s.treeErr = err
	switch {
	case errors.Is(err, mapi.ErrLogin): // the login's failure
	case err != nil && len(s.users) > 0 && s.row.Source != config.PublicStore && !slices.ContainsFunc(s.users, isUser):
		s.try(treeProbe, "", unknownUser.With("%v", err))
	default:
		s.try(treeProbe, "", err)
	}
	return tree
}

// readForTap reads the object that was asked for. Where there is no tree, the
// Inbox's fixed id still leads to the other operations.
func (s *sample) readForTap(ctx context.Context, tree []mapi.Folder) []mapi.Folder {
	id := s.tap.Object
	if i := slices.IndexFunc(tree, func(f mapi.Folder) bool { return f.ID == id }); i >= 0 {
		s.list(ctx, tree[i])
	} else if id != "" {
		s.readItem(ctx, id, false)
	}
	if tree == nil && !errors.Is(s.treeErr, mapi.ErrLogin) {
		return []mapi.Folder{{ID: "SEID::InboxFolder", Name: "Inbox", Role: mapi.RoleInbox}}
	}
	return tree
}

// readFolders goes from the small folders to the large, until it has seen all it looks for.
func (s *sample) readFolders(ctx context.Context, tree []mapi.Folder) {
	slices.SortStableFunc(tree, func(a, b mapi.Folder) int {
		return cmp.Compare(source.LikelyRows(a, s.measured), source.LikelyRows(b, s.measured))
	})
	sawAllMail := true
	for _, folder := range tree {
		if rows := s.measured[folder.ID]; rows > maxHiddenItems {
			s.count(folder.HoldsMail(), rows)
		}
		if !s.isWanted(folder) {
			continue
		}
		var listing *mapi.Listing
		if s.mayList(folder) && ctx.Err() == nil {
			listing = s.list(ctx, folder)
		}
		if listing == nil || listing.Shortfall != nil {
			sawAllMail = sawAllMail && !folder.HoldsMail()
		}
		if listing != nil {
			s.readRows(ctx, folder, listing.Rows)
		}
	}
	wantsMail := s.row.Source != config.PublicStore && s.Config.Filter.Kind(finding.Mail, s.row)
	if inventory.SuspectIMAP(s.mail, s.otherItems) && sawAllMail && wantsMail {
		s.log.Note(s.row.Source, inventory.MailInIMAP.With("")) // a sample has no counts to give
	}
}

// isWanted reports whether a folder can show something new.
func (s *sample) isWanted(folder mapi.Folder) bool {
	if folder.HoldsMail() {
		return s.mail == 0 || s.wantsItems()
	}
	return s.otherItems == 0
}

func (s *sample) wantsItems() bool {
	return s.items < maxItems && s.failures < maxFailures && (!s.log.tried(childrenProbe) || !s.log.tried(largeProbe) || !s.client.HasLearnt())
}

func (s *sample) mayList(folder mapi.Folder) bool {
	rows, known := s.measured[folder.ID]
	switch _, listed := s.listings[folder.ID]; {
	case listed:
		return true
	case s.failures >= maxFailures, len(s.listings) >= maxListings && folder.Role == "":
		return false
	case known && rows > smallFolder && s.items > 0:
		return false
	case source.LikelyRows(folder, s.measured) > smallFolder && s.slow.Load():
		s.noteCut()
		return false
	}
	return true
}

func (s *sample) noteCut() {
	isCut := func(e entry) bool { return e.probe == "" && triage.Sort(e.causes[0]).Rule == sampleCut }
	if !slices.ContainsFunc(s.log, isCut) {
		s.log.Note(s.row.Source, sampleCut.With(""))
	}
}

// list gives nil for a folder that fails or takes too long. It asks the source once.
func (s *sample) list(ctx context.Context, folder mapi.Folder) *mapi.Listing {
	if listing, listed := s.listings[folder.ID]; listed {
		return listing
	}
	start := time.Now()
	what := fmt.Sprintf("the listing of %s: %s (a large folder takes minutes; check gives it %v)", s.row.Source, folder.Name, s.Timing.GiveUp)
	listing, err := s.Await(ctx, what, func(ctx context.Context) (*mapi.Listing, error) {
		return s.store.List(ctx, folder.ID, mapi.UnknownRows)
	})
	s.listings[folder.ID] = listing
	if time.Since(start) >= s.Timing.SlowListing {
		s.slow.Store(true)
	}
	switch {
	case err != nil && triage.Sort(err).Rule == NoAnswer:
		s.failures++
		s.noteCut()
	case err != nil:
		s.try(listingProbe, folder.ID, err)
	case listing.Shortfall != nil:
		s.try(listingProbe, folder.ID, *listing.Shortfall)
	case folder.Role != mapi.RoleTop || len(listing.Rows) > 0: // an unreadable top folder passes for empty
		s.try(listingProbe, folder.ID, nil)
	}
	return listing
}

func (s *sample) count(isMail bool, items int) {
	if isMail {
		s.mail += items
	} else {
		s.otherItems += items
	}
}

func (s *sample) readRows(ctx context.Context, folder mapi.Folder, rows []mapi.Row) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row mapi.Row) bool { return row.Flags&mapi.FlagAssociated != 0 })
	for _, row := range rows {
		s.count(folder.HoldsMail() && (row.Class == "" || model.KindOf(row.Class) == finding.Mail), 1)
	}
	for _, id := range source.SampleItems(rows) {
		if s.wantsItems() {
			s.readItem(ctx, id, false)
		}
	}
}

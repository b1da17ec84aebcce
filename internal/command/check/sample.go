package check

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
	"e4l2zimbra/mapping"
	"e4l2zimbra/swapclient"
)

// The bounds of one mailbox's sample.
const (
	mostListings = 60
	mostFailures = 3
	mostItems    = 12
	// smallFolder is the number of rows that the source lists in about a second.
	smallFolder = 1000
	// A dry run's count includes a folder's hidden items, which are fewer than this.
	mostHiddenItems = 50
)

// sample is a look into one mailbox.
type sample struct {
	*sourceCheck
	row   config.Mailbox
	store *swapclient.Store
	// measured has the folders' rows at the last dry run.
	measured map[string]int
	listings map[string]*mapi.Listing // nil for one that did not come
	log      logbook
	treeErr  error
	// unsettled are the items to read again once the dialect is known.
	unsettled []string

	items, failures  int
	mail, otherItems int
}

func (s *sourceCheck) takeSample(ctx context.Context, row config.Mailbox) *sample {
	m := &sample{
		sourceCheck: s, row: row, store: s.client.Store(row.Source, open.Login(s.Config, row)),
		measured: s.sizes.Of(row.Source).Folders, listings: map[string]*mapi.Listing{},
	}
	tree := m.readTree(ctx)
	if s.tap != nil {
		tree = m.widenForTap(ctx, tree)
	}
	m.readFolders(ctx, tree)
	return m
}

func (m *sample) try(probe, object string, err error) {
	if m.log.try(probe, m.row.Source, object, m.tap.notice(err)); err != nil {
		m.failures++
	}
}

var errNotNow = errors.New("the folder may be large")

func (m *sample) readTree(ctx context.Context) []mapi.Folder {
	// Without the Inbox, special folders are known by their names, which serves a sample.
	listInbox := func(ctx context.Context, id string) (*mapi.Listing, error) {
		if rows, known := m.measured[id]; known && rows <= smallFolder {
			if listing := m.list(ctx, mapi.Folder{ID: id, Name: "Inbox"}); listing != nil {
				return listing, nil
			}
		}
		return nil, errNotNow
	}
	tree, err := await(ctx, m.checker, "the folders of "+m.row.Source, func(ctx context.Context) ([]mapi.Folder, error) {
		return m.store.Folders(ctx, listInbox)
	})
	isUser := func(user string) bool { return strings.EqualFold(user, m.row.Source) }
	switch m.treeErr = err; {
	case errors.Is(err, mapi.ErrLogin): // the login's failure
	case err != nil && len(m.users) > 0 && m.row.Source != config.PublicStore && !slices.ContainsFunc(m.users, isUser):
		m.try(treeProbe, "", unknownUser.With("%v", err))
	default:
		m.try(treeProbe, "", err)
	}
	return tree
}

// widenForTap reads the object that was asked for. Where there is no tree, the
// Inbox's fixed id still leads to the other operations.
func (m *sample) widenForTap(ctx context.Context, tree []mapi.Folder) []mapi.Folder {
	id := m.tap.Object
	if i := slices.IndexFunc(tree, func(f mapi.Folder) bool { return f.ID == id }); i >= 0 {
		m.list(ctx, tree[i])
	} else if id != "" {
		m.readItem(ctx, id, false)
	}
	if tree == nil && !errors.Is(m.treeErr, mapi.ErrLogin) {
		return []mapi.Folder{{ID: "SEID::InboxFolder", Name: "Inbox", Role: mapi.RoleInbox}}
	}
	return tree
}

// readFolders goes from the small folders to the large, until it has seen all it looks for.
func (m *sample) readFolders(ctx context.Context, tree []mapi.Folder) {
	slices.SortStableFunc(tree, func(a, b mapi.Folder) int {
		return cmp.Compare(source.LikelyRows(a, m.measured), source.LikelyRows(b, m.measured))
	})
	sawAllMail := true
	for _, folder := range tree {
		if rows := m.measured[folder.ID]; rows > mostHiddenItems {
			m.count(folder.HoldsMail(), rows)
		}
		if !m.isWanted(folder) {
			continue
		}
		var listing *mapi.Listing
		if m.mayList(folder) && ctx.Err() == nil {
			listing = m.list(ctx, folder)
		}
		if listing == nil || listing.Shortfall != nil {
			sawAllMail = sawAllMail && !folder.HoldsMail()
		}
		if listing != nil {
			m.readRows(ctx, folder, listing.Rows)
		}
	}
	wantsMail := m.row.Source != config.PublicStore && m.Config.Filter.Kind(finding.Mail, m.row)
	if inventory.SuspectIMAP(m.mail, m.otherItems) && sawAllMail && wantsMail {
		m.log.note(m.row.Source, inventory.MailInIMAP.With("")) // a sample has no counts to give
	}
}

// isWanted reports whether a folder can show something new.
func (m *sample) isWanted(folder mapi.Folder) bool {
	if folder.HoldsMail() {
		return m.mail == 0 || m.wantsItems()
	}
	return m.otherItems == 0
}

func (m *sample) wantsItems() bool {
	return m.items < mostItems && m.failures < mostFailures && (!m.log.tried(childrenProbe) || !m.log.tried(largeProbe) || !m.client.HasLearnt())
}

func (m *sample) mayList(folder mapi.Folder) bool {
	rows, known := m.measured[folder.ID]
	switch _, listed := m.listings[folder.ID]; {
	case listed:
		return true
	case m.failures >= mostFailures, len(m.listings) >= mostListings && folder.Role == "":
		return false
	case known && rows > smallFolder && m.items > 0:
		return false
	case source.LikelyRows(folder, m.measured) > smallFolder && m.slow.Load():
		m.noteCut()
		return false
	}
	return true
}

func (m *sample) noteCut() {
	isCut := func(e entry) bool { return e.probe == "" && triage.Sort(e.causes[0]).Rule == sampleCut }
	if !slices.ContainsFunc(m.log, isCut) {
		m.log.note(m.row.Source, sampleCut.With(""))
	}
}

// list gives nil for a folder that fails or takes too long. It asks the source once.
func (m *sample) list(ctx context.Context, folder mapi.Folder) *mapi.Listing {
	if listing, listed := m.listings[folder.ID]; listed {
		return listing
	}
	start := time.Now()
	what := fmt.Sprintf("the listing of %s: %s (a large folder takes minutes; check gives it %v)", m.row.Source, folder.Name, m.timing.giveUp)
	listing, err := await(ctx, m.checker, what, func(ctx context.Context) (*mapi.Listing, error) {
		return m.store.List(ctx, folder.ID, -1)
	})
	if m.listings[folder.ID] = listing; time.Since(start) >= m.timing.slowListing {
		m.slow.Store(true)
	}
	switch {
	case err != nil && triage.Sort(err).Rule == noAnswer:
		m.failures++
		m.noteCut()
	case err != nil:
		m.try(listingProbe, folder.ID, err)
	case listing.Shortfall != nil:
		m.try(listingProbe, folder.ID, *listing.Shortfall)
	case folder.Role != mapi.RoleTop || len(listing.Rows) > 0: // an unreadable top folder passes for empty
		m.try(listingProbe, folder.ID, nil)
	}
	return listing
}

func (m *sample) count(isMail bool, items int) {
	if isMail {
		m.mail += items
	} else {
		m.otherItems += items
	}
}

func (m *sample) readRows(ctx context.Context, folder mapi.Folder, rows []mapi.Row) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row mapi.Row) bool { return row.Flags&mapi.FlagAssociated != 0 })
	for _, row := range rows {
		m.count(folder.HoldsMail() && (row.Class == "" || mapping.KindOf(row.Class) == finding.Mail), 1)
	}
	for _, id := range source.SampleItems(rows) {
		if m.wantsItems() {
			m.readItem(ctx, id, false)
		}
	}
}

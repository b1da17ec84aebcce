package pst

import (
	"cmp"
	"context"
	"math"
	"slices"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/pst/internal/ltp"
	"e4l2zimbra/pst/internal/ndb"
)

// List gives a folder's properties and items, the hidden ones too. Where a table
// is damaged, the rows before the damage come with a shortfall.
func (f *File) List(ctx context.Context, folder string, _ int) (*mapi.Listing, error) {
	return f.read(ctx, func() (*mapi.Listing, error) {
		node, err := f.find(folder, folderType)
		if err != nil {
			return nil, err
		}
		listing := &mapi.Listing{}
		// The items do not depend on the folder's own properties, which only say how many there should be.
		var propsErr error
		listing.Props, propsErr = f.ownProperties(node.ID)
		itemsErr := f.addRows(ctx, listing, node.ID.As(contentsType), 0)
		listing.Missing = max(0, int(listing.Props.Int(pid.ContentCount))-len(listing.Rows))
		if listing.Missing > 0 && itemsErr == nil {
			itemsErr = ndb.Damaged("the folder counts %d more items than it lists", listing.Missing)
		}
		if err := cmp.Or(itemsErr, propsErr); isDamage(err) {
			listing.Shortfall = new(mapi.DamagedInFile.With("%v", err))
		} else if err != nil {
			return nil, err
		}
		return listing, f.addHiddenRows(ctx, listing, node.ID)
	})
}

// addHiddenRows does not let damage to Outlook's own items fail the user's.
func (f *File) addHiddenRows(ctx context.Context, listing *mapi.Listing, folder ndb.NodeID) error {
	visible := len(listing.Rows)
	err := f.addRows(ctx, listing, folder.As(hiddenType), mapi.FlagAssociated)
	if !isDamage(err) {
		return err
	}
	listing.UnlistedAssociated = max(0, int(listing.Props.Int(pid.AssociatedContentCount))-(len(listing.Rows)-visible))
	return nil
}

func (f *File) addRows(ctx context.Context, listing *mapi.Listing, table ndb.NodeID, flags mapi.MessageFlags) error {
	values := f.newValueReader(mapi.MemorySpool{}, math.MaxInt64).forItem(nil, f.codePage)
	props := mapi.Props{}
	return f.eachRow(table, func(id ndb.NodeID, cells []ltp.Property) error {
		clear(props)
		for _, cell := range cells {
			name := f.nameOf(cell)
			if !slices.Contains(mapi.RowProperties, name) {
				continue
			}
			// A cell is only a copy, so a long or damaged one is left to the item itself.
			if stored, err := cell.Value(); err == nil && len(stored.Small) <= longestCell {
				props[name], _ = values.typed(name, cell.Type, stored.Small)
			}
		}
		row := mapi.RowOf(idOf(id), props)
		row.Flags |= flags
		listing.Rows = append(listing.Rows, row)
		return ctx.Err()
	})
}

const longestCell = 1024

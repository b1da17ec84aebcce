package company

import (
	"time"

	"e4l2zimbra/internal/sim/bag"
)

// Task is a task that is not begun, half done or complete.
func (b *Builder) Task() *bag.Bag {
	const complete = 2
	item := b.item("IPM.Task", b.subject()).Set(tagBody, b.paragraph()).Set(tagImportance, b.random.IntN(3))
	status, start := b.random.IntN(3), created(item).Truncate(24*time.Hour)
	due := start.AddDate(0, 0, 1+b.random.IntN(20))
	item.SetNamed(bag.Task, 0x8101, bag.Int32, status).SetNamed(bag.Task, 0x8102, bag.Float, float64(status)/2).
		SetNamed(bag.Task, 0x8104, bag.Time, start).SetNamed(bag.Task, 0x8105, bag.Time, due).
		SetNamed(bag.Task, 0x811C, bag.Bool, status == complete).SetNamed(bag.Task, 0x811F, bag.Unicode, b.Owner.Name)
	if status == complete {
		return item.SetNamed(bag.Task, 0x810F, bag.Time, due)
	}
	return remind(item, due.Add(7*time.Hour), 0)
}

// Note is a sticky note.
func (b *Builder) Note() *bag.Bag {
	subject := b.subject()
	return b.item("IPM.StickyNote", subject).Set(tagBody, subject+"\r\n"+b.paragraph()).
		SetNamed(bag.Note, 0x8B00, bag.Int32, b.random.IntN(5)).
		SetNamed(bag.Note, 0x8B02, bag.Int32, 200).SetNamed(bag.Note, 0x8B03, bag.Int32, 166)
}

// JournalEntry records a telephone call.
func (b *Builder) JournalEntry() *bag.Bag {
	item := b.item("IPM.Activity", b.subject()).Set(tagBody, b.paragraph())
	start, length := created(item).Truncate(time.Minute), 5+b.random.IntN(40)
	return item.SetNamed(bag.Log, 0x8700, bag.Unicode, "Phone call").SetNamed(bag.Log, 0x8712, bag.Unicode, "Telefonanruf").
		SetNamed(bag.Log, 0x8706, bag.Time, start).SetNamed(bag.Log, 0x8707, bag.Int32, length).
		SetNamed(bag.Log, 0x8708, bag.Time, start.Add(time.Duration(length)*time.Minute))
}

// Unknown is an item of a custom form, with a field of its own.
func (b *Builder) Unknown() *bag.Bag {
	return b.item("IPM.Example.TravelClaim", b.subject()).Set(tagBody, b.paragraph()).
		Put(bag.Key{Set: bag.PublicStrings, Name: "Cost centre", Type: bag.Unicode}, "4711")
}

// Associated is a hidden item that holds one of a folder's views.
func (b *Builder) Associated() *bag.Bag {
	return b.item("IPM.Microsoft.FolderDesign.NamedView", "By sender").Set(tagFlags, flagRead|flagAssociated).Set(0x70010102, b.uid())
}

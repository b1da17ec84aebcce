package company

import (
	"math"
	"strconv"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
)

type recipe func(*Builder) *bag.Bag

// mixture is one round of Mixed. Each kind comes early, so that a small store has them all.
var mixture = []struct {
	folder string
	recipe recipe
}{
	{swapsim.Inbox, (*Builder).Mail},
	{swapsim.Contacts, (*Builder).Contact},
	{swapsim.Calendar, (*Builder).Appointment},
	{swapsim.Tasks, (*Builder).Task},
	{swapsim.Notes, (*Builder).Note},
	{swapsim.Journal, (*Builder).JournalEntry},
	{swapsim.Contacts, func(b *Builder) *bag.Bag { return b.DistList() }},
	{swapsim.Inbox, func(b *Builder) *bag.Bag { return b.MailWithAttachment(5000) }},
	{swapsim.Calendar, (*Builder).AnySeries},
	{swapsim.Sent, (*Builder).SentMail},
	{swapsim.Inbox, (*Builder).HTMLMail},
	{swapsim.Inbox, (*Builder).RTFMail},
	{swapsim.Contacts, (*Builder).ContactWithPhoto},
	{swapsim.Calendar, (*Builder).AllDay},
	{swapsim.Drafts, (*Builder).Draft},
	{swapsim.Inbox, (*Builder).Forward},
	{swapsim.Inbox, (*Builder).FlaggedMail},
	{swapsim.Inbox, (*Builder).HTMLInRTFMail},
	{swapsim.Inbox, (*Builder).AnyMail},
	{swapsim.Inbox, (*Builder).InternetMail},
}

// Mixed gives Anna's store, with n small items of all kinds. Like the other
// stores here it generates its items on demand.
func Mixed(seed uint64, n int) *swapsim.Store { return MixedFor(Anna, seed, n) }

// MixedFor is Mixed for another owner.
func MixedFor(owner Person, seed uint64, n int) *swapsim.Store {
	store := swapsim.NewMailbox(owner.User, swapsim.English)
	for place, part := range mixture {
		store.Generate(part.folder, swapsim.Generator{
			Count: (n - place + len(mixture) - 1) / len(mixture),
			Item:  func(round int) *bag.Bag { return part.recipe(builderAt(seed, owner, round*len(mixture)+place)) },
		})
	}
	return store
}

// Generated gives n items of one recipe, such as (*Builder).Task, for Store.Generate.
func Generated(owner Person, seed uint64, n int, item func(*Builder) *bag.Bag) swapsim.Generator {
	return swapsim.Generator{Count: n, Item: func(i int) *bag.Bag { return item(builderAt(seed, owner, i)) }}
}

func storeOf(owner Person, folder string, items swapsim.Generator) *swapsim.Store {
	store := swapsim.NewMailbox(owner.User, swapsim.English)
	store.Generate(folder, items)
	return store
}

// UsualStore gives a store whose Inbox holds n of UsualMail.
func UsualStore(owner Person, seed uint64, n int) *swapsim.Store {
	return storeOf(owner, swapsim.Inbox, UsualMails(owner, seed, n))
}

// ContactStore gives a store of n contacts, a tenth of them with photos.
func ContactStore(owner Person, seed uint64, n int) *swapsim.Store {
	return storeOf(owner, swapsim.Contacts, Generated(owner, seed, n, func(b *Builder) *bag.Bag {
		if b.chance(10) {
			return b.ContactWithPhoto()
		}
		return b.Contact()
	}))
}

// SeriesStore gives a store of n endless daily or weekly series, each with 5 changed and 20 deleted occurrences.
func SeriesStore(owner Person, seed uint64, n int) *swapsim.Store {
	return storeOf(owner, swapsim.Calendar, Generated(owner, seed, n, func(b *Builder) *bag.Bag {
		p := Pattern{Frequency: oneOf(b, []Frequency{Daily, Weekly}), Start: b.moment().Truncate(time.Hour), Length: time.Hour}
		for i := range 25 {
			occurrence := 1 + 4*i + b.random.IntN(4)
			if i%5 == 0 {
				p.Changed = append(p.Changed, Change{occurrence, time.Hour, b.subject()})
			} else {
				p.Deleted = append(p.Deleted, occurrence)
			}
		}
		return b.Series(p)
	}))
}

// RTFStore gives a store of n mails whose only body is about 30 KiB of RTF, half of it HTML within RTF.
func RTFStore(owner Person, seed uint64, n int) *swapsim.Store {
	// Compressing costs the simulator more than reading costs a client, so the mails share a few bodies.
	var bodies [][]byte
	for b := NewBuilder(seed, owner); len(bodies) < 32; {
		bodies = append(bodies, CompressRTF(formattedRTF(b.lines(500))), CompressRTF(encapsulatedHTML(b.lines(230))))
	}
	return storeOf(owner, swapsim.Inbox, Generated(owner, seed, n, func(b *Builder) *bag.Bag {
		return b.received().Set(tagRTF, oneOf(b, bodies)).Set(tagRTFInSync, true)
	}))
}

// FolderStore gives a store with that many more folders, in groups of fifty, each holding a few small mails.
func FolderStore(owner Person, seed uint64, folders, mailsEach int) *swapsim.Store {
	store := swapsim.NewMailbox(owner.User, swapsim.English)
	var group string
	for i := range folders {
		var id string
		if i%50 == 0 {
			id = store.AddFolder(swapsim.Top, "Customers "+strconv.Itoa(i/50), mailFolder)
			group = id
		} else {
			id = store.AddFolder(group, "Order "+strconv.Itoa(i), mailFolder)
		}
		store.Generate(id, swapsim.Generator{
			Count: mailsEach,
			Item:  func(j int) *bag.Bag { return builderAt(seed, owner, i*mailsEach+j).Mail() },
		})
	}
	return store
}

// AttachmentStore gives a store of n mails, each with one attachment of this size.
func AttachmentStore(owner Person, seed uint64, n int, size int64) *swapsim.Store {
	return storeOf(owner, swapsim.Inbox, Generated(owner, seed, n, func(b *Builder) *bag.Bag { return b.MailWithAttachment(size) }))
}

// The usual mail's size is log-normal, and cut so that it fits Zimbra's default limit once encoded.
const (
	usualMedian  = 8 << 10
	usualMean    = 60 << 10
	usualMax     = 7 << 20
	usualMaxBody = 32 << 10 // a larger mail is a short text and a file
	usualCover   = 1 << 10
)

var usualSigma = math.Sqrt(2 * math.Log(float64(usualMean)/usualMedian))

// UsualMails gives n of UsualMail, with cheap listing, for Store.Generate.
func UsualMails(owner Person, seed uint64, n int) swapsim.Generator {
	mails := Generated(owner, seed, n, (*Builder).UsualMail)
	mails.Row = func(i int) *bag.Bag {
		row, _ := builderAt(seed, owner, i).usualRow()
		return row
	}
	return mails
}

// usualRow gives what a listing shows of a usual mail, and its sender and further recipients.
func (b *Builder) usualRow() (*bag.Bag, []Person) {
	people := b.others(1 + b.random.IntN(3))
	size := int(min(1+usualMedian*math.Exp(usualSigma*b.random.NormFloat64()), usualMax))
	item := b.item("IPM.Note", b.subject()).Set(senderTags.name, people[0].Name).Set(tagSize, size)
	if size > usualMaxBody {
		item.Set(tagFlags, flagRead|flagHasAttach)
	}
	return item, people
}

// UsualMail is the mail of the benchmarks: a median of 8 KiB and a mean of about
// 60 KiB, one to three recipients, and about 85 keys on the wire.
func (b *Builder) UsualMail() *bag.Bag {
	item, people := b.usualRow()
	item.Props = append(append(make([]bag.Prop, 0, 64), item.Props...), outlookDefaults...)
	Address(b.address(item, people[0], b.Owner), Cc, people[1:]...)
	withHeaders(receiverTags.setSMTP(item, b.Owner)).Set(0x00710102, append([]byte{1, 0xC6, 0, 0, 0, 0}, b.uid()...))
	const tagBody8 = 0x1000001E
	size := item.Int(tagSize)
	if size <= usualMaxBody {
		return item.Set(tagBody8, b.longText(int(size)))
	}
	return b.attachFile(item.Set(tagBody8, b.longText(usualCover)), size-usualCover)
}

// outlookDefaults are what Outlook writes on every mail.
var outlookDefaults = bag.New().
	Set(0x0002000B, true).Set(0x0023000B, false).Set(0x00260003, 0).Set(0x0029000B, false).Set(0x0057000B, true).
	Set(0x0058000B, false).Set(0x0E01000B, false).Set(0x0E02001F, "").Set(0x0E03001F, "").Set(0x0E170003, 0).
	Set(0x0FF40003, 7).Set(0x0FF70003, 1).Set(0x10800003, -1).Set(tagInternetPage, 1252).Set(tagCodePage, 1252).
	SetNamed(bag.Common, 0x8501, bag.Int32, 0).SetNamed(bag.Common, 0x8503, bag.Bool, false).
	SetNamed(bag.Common, 0x8506, bag.Bool, false).SetNamed(bag.Common, 0x8510, bag.Int32, 0).
	SetNamed(bag.Common, 0x8552, bag.Int32, 115608).SetNamed(bag.Common, 0x8554, bag.Unicode, "11.0").Props

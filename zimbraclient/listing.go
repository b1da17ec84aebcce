package zimbraclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Query chooses the items of a listing. The zero value takes all, also those in
// Trash and Junk.
type Query struct {
	Above ID
	// IDs, unless nil, are the only ones wanted. Those that are gone are left out.
	IDs    []ID
	Folder ID
	Header string // read into Stamp
	// Envelopes has the messages' envelopes read too.
	Envelopes bool
	// Except, if set, names calendar items that need not be read.
	Except func(ID) bool
}

// Stored is what a listing tells of an item.
type Stored struct {
	ID     ID    `xml:"id,attr"`
	Folder ID    `xml:"l,attr"`
	Rev    int64 `xml:"rev,attr"` // the change number of its content
	// Modified is the number of its last change of any kind. Zimbra does not
	// list it for messages: use a Guard to protect those.
	Modified int64 `xml:"ms,attr"`
	Flags    Flags `xml:"f,attr"`
	Tags     []string
	Date     time.Time
	Sent     time.Time // a message's Date header, where Query.Header is set
	Size     int64     `xml:"s,attr"`
	UID      string    `xml:"uid,attr"`
	Task     bool
	Stamp    string
	Envelope Envelope
}

// Envelope has a message's Subject as Zimbra shows it, and the other headers as they were sent.
type Envelope struct{ MessageID, Date, From, Subject string }

const pageSize = 500

// Messages lists messages by ascending id.
func (a *Account) Messages(ctx context.Context, query Query) iter.Seq2[Stored, error] {
	return a.search(ctx, "message", query)
}

// listing turns a producer of items into a sequence that ends with its error.
func listing(produce func(yield func(Stored) bool) error) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		if err := produce(func(item Stored) bool { return yield(item, nil) }); err != nil {
			yield(Stored{}, err)
		}
	}
}

// search uses only terms that the database answers, as the index lags behind.
// It pages by id, so that changes meanwhile cannot shift an item out of sight.
func (a *Account) search(ctx context.Context, types string, query Query) iter.Seq2[Stored, error] {
	return listing(func(yield func(Stored) bool) error {
		for ids := range query.idPages() {
			rest := query
			for ids == nil || len(ids) > 0 {
				page, more, err := a.searchPage(ctx, types, rest, ids)
				if err != nil {
					return err
				}
				for _, item := range page {
					if !yield(item) {
						return nil
					}
					rest.Above = item.ID
				}
				if !more {
					break
				}
				ids = slices.DeleteFunc(ids, func(id ID) bool { return id <= rest.Above })
			}
		}
		return nil
	})
}

// idPages gives the wanted ids in order, or a single nil if all are wanted.
func (q Query) idPages() iter.Seq[[]ID] {
	if q.IDs == nil {
		return slices.Values([][]ID{nil})
	}
	return slices.Chunk(slices.Compact(slices.Sorted(slices.Values(q.IDs))), pageSize)
}

// admits reports whether an item passes the query's floor and folder.
func (q Query) admits(item Stored) bool {
	return item.ID > q.Above && (q.Folder == 0 || item.Folder == q.Folder)
}

func (q Query) terms(ids []ID) string {
	place := "is:anywhere"
	if q.Folder != 0 {
		place = fmt.Sprintf("inid:%d", q.Folder)
	}
	if ids == nil {
		return fmt.Sprintf("%s item:{%d--%d}", place, int64(max(q.Above, LastSystemID))+1, math.MaxInt32)
	}
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = strconv.Itoa(int(id))
	}
	return place + " item:{" + strings.Join(list, ",") + "}"
}

func (a *Account) searchPage(ctx context.Context, types string, query Query, ids []ID) (page []Stored, more bool, err error) {
	var headers []string
	if query.Header != "" {
		headers = append(headers, query.Header)
	}
	if query.Envelopes {
		headers = append(headers, "Message-ID", "Date", "From")
	}
	wantHeader := len(headers) > 0
	w := newRequest("Search", mailNamespace, attr{"types", types}, attr{"sortBy", "idAsc"}, number("limit", pageSize),
		attr{"includeTagDeleted", "1"}, when(types == calendarTypes, attr{"resultMode", "IDS"}),
		when(wantHeader, attr{"fetch", "all"}), when(wantHeader, attr{"max", "1"}))
	for _, name := range headers {
		w.leaf("header", attr{"n", name})
	}
	w.text("query", query.terms(ids))
	response, err := a.session.call[searchResponse](ctx, w)
	if err != nil {
		return nil, false, err
	}
	for _, hit := range slices.Concat(response.IDs, response.Messages) {
		item := hit.stored()
		item.Stamp = strings.TrimSpace(hit.Headers.value(query.Header))
		if query.Envelopes {
			item.Envelope = Envelope{hit.Headers.value("Message-ID"), hit.Headers.value("Date"), hit.Headers.value("From"), hit.Subject}
		}
		if item.ID > query.Above {
			page = append(page, item)
		}
	}
	slices.SortFunc(page, func(a, b Stored) int { return cmp.Compare(a.ID, b.ID) })
	if response.More && len(page) == 0 {
		return nil, false, outcomeUnknown(errors.New("a listing promises more items but does not advance"))
	}
	return page, response.More, nil
}

type searchResponse struct {
	XMLName  struct{}  `xml:"SearchResponse"`
	More     bool      `xml:"more,attr"`
	Messages []wireHit `xml:"m"`
	IDs      []wireHit `xml:"hit"`
}

type wireHit struct {
	wireItem
	Headers wirePairs `xml:"header"`
	Subject string    `xml:"su"`
}

// wireItem has the attributes that items of all kinds share.
type wireItem struct {
	Stored
	Tags string `xml:"tn,attr"`
	Date int64  `xml:"d,attr"`
	Sent int64  `xml:"sd,attr"`
}

func (i *wireItem) stored() Stored {
	stored := i.Stored
	stored.Tags = splitTags(i.Tags)
	stored.Date, stored.Sent = time.UnixMilli(i.Date).UTC(), fromMillis(i.Sent)
	return stored
}

// readEach asks for each item on its own, a page of them at a time, and leaves out those that are gone.
func (a *Account) readEach(ctx context.Context, pages iter.Seq[[]ID], request func(ID) Request, yield func(Result) bool) error {
	batch := a.NewBatch()
	defer batch.Truncate(0)
	for ids := range pages {
		batch.Truncate(0)
		for _, id := range ids {
			if err := batch.Add(ctx, request(id)); err != nil {
				return err
			}
		}
		answer, err := batch.Send(ctx)
		if err != nil {
			return err
		}
		for _, result := range answer.Results {
			if IsFault(result.Err, CodeNoSuchCalendarItem, CodeNoSuchContact, CodeNoSuchItem) {
				continue
			}
			if result.Err != nil || !yield(result) {
				return result.Err
			}
		}
	}
	return nil
}

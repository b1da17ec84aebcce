package zimbraclient

import (
	"context"
	"time"
)

// Tag is a tag that clients list.
type Tag struct {
	ID    ID     `xml:"id,attr"`
	Name  string `xml:"name,attr"`
	Count int    `xml:"n,attr"` // of the items that carry it
	// PurgeAfter is as a Folder's.
	PurgeAfter time.Duration
}

// CreateTag makes a tag. A taken name is CodeAlreadyExists.
type CreateTag struct {
	Name  string
	Color int // 0 for none, or 1 to 9
}

func (r CreateTag) encode(w *requestWriter) decoder {
	w.begin("CreateTag")
	w.leaf("tag", attr{"name", r.Name}, when(r.Color != 0, number("color", r.Color)))
	return func(response *memberResponse) (Result, bool) { return response.Tag.result() }
}

// DeleteTag removes a tag, also from the items that carry it.
type DeleteTag struct{ ID ID }

func (r DeleteTag) encode(w *requestWriter) decoder { return w.action("TagAction", "delete", r.ID) }

func (a *Account) Tags(ctx context.Context) ([]Tag, error) {
	w := newRequest("GetTag", mailNamespace)
	response, err := a.session.call[tagsResponse](ctx, w)
	if err != nil {
		return nil, err
	}
	tags := make([]Tag, len(response.Tags))
	for i, tag := range response.Tags {
		tag.PurgeAfter = tag.Purge.shortest()
		tags[i] = tag.Tag
	}
	return tags, nil
}

type tagsResponse struct {
	XMLName struct{} `xml:"GetTagResponse"`
	Tags    []struct {
		Tag
		Purge wirePolicies `xml:"retentionPolicy>purge>policy"`
	} `xml:"tag"`
}

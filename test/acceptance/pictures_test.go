package acceptance_test

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scene"
)

func TestPicturesShowWhereTheyStood(t *testing.T) {
	const tagMethod, tagPosition, methodOLE = 0x37050003, 0x370B0003, 6
	object := func(position int, stream string, data []byte) *bag.Bag {
		return bag.New().Set(tagMethod, methodOLE).Set(tagPosition, position).
			Set(tagAttachData, mapitest.CompoundFile(t, map[string][]byte{stream: data}))
	}
	build := company.NewBuilder(1, company.Anna)
	store := swapsim.NewMailbox(owner, swapsim.English)
	kinds := map[string]func() *bag.Bag{
		swapsim.Inbox: build.Mail, swapsim.Notes: build.Note, swapsim.Tasks: build.Task,
		swapsim.Calendar: func() *bag.Bag {
			start := time.Date(2077, time.February, 3, 9, 0, 0, 0, time.UTC)
			return build.Series(company.Pattern{
				Frequency: company.Weekly, Start: start, Length: time.Hour, Count: 3, Changed: []company.Change{{Occurrence: 1, Shift: time.Hour}},
			})
		},
	}
	for folder, newItem := range kinds {
		with := func(subject, content string) *bag.Bag {
			return newItem().Delete(tagBody, tagHTML, 0x0E1D001F).Set(scene.SubjectTag, subject).Set(tagRTF, company.CompressRTF(`{\rtf1\ansi `+content+`}`))
		}
		store.Add(folder, with("picture", fmt.Sprintf(`before{\pict\dibitmap0 %x}after`, mapitest.RedOverBlue())))
		item := with("objects", `before\objattph\'20after\objattph\'20`)
		company.Attach(item, object(6, "CONTENTS", mapitest.BMP(mapitest.RedOverBlue())))
		company.Attach(item, object(12, "\x01Ole10Native", mapitest.Counted(mapitest.Package("list.txt", `C:\list.txt`, "dropped", ""))))
		store.Add(folder, item)
	}
	onEachZimbra(t, func(t *testing.T, s *site) {
		s.migrateOne(company.Zone, store)
		user := s.user(owner)
		hits := slices.Concat(user.search(`types="message"`, "is:anywhere"), user.search(`types="appointment,task"`, "is:anywhere"))
		if len(hits) != 2*len(kinds) {
			t.Fatalf("%d items, want %d", len(hits), 2*len(kinds))
		}
		for _, hit := range hits {
			t.Run(hit.XMLName.Local, func(t *testing.T) { checkPictureAndFile(t, user, hit) })
		}
	})
}

// Zimbra may rename the attribute, and write the id's @ as an entity.
var pictureInPlace = regexp.MustCompile(`(?s)before.*<img[^>]*src="cid:([^"]+)".*after`)

func checkPictureAndFile(t *testing.T, user *webClient, hit node) {
	id := cmp.Or(hit.get("invId"), hit.get("id"))
	opened := user.open(id)
	page := opened.first("inv").first("comp").first("descHtml").Text
	files := map[string][]byte{}
	for parts := opened.all("mp"); len(parts) > 0; parts = append(parts[1:], parts[0].all("mp")...) {
		if part := parts[0]; part.get("filename") != "" {
			data := user.download("id=" + id + "&part=" + part.get("part"))
			files[part.get("filename")], files[strings.Trim(part.get("ci"), "<>")] = data, data
		} else if part.is("body") && page == "" {
			page = part.first("content").Text
		}
	}
	match := pictureInPlace.FindStringSubmatch(html.UnescapeString(page))
	if match == nil {
		t.Fatalf("no picture stands between the words of %q", page)
	}
	shown, err := png.Decode(bytes.NewReader(files[match[1]]))
	assert.NoError(t, err)
	if pixels := fmt.Sprint(shown.At(0, 0), shown.At(0, 1)); pixels != "{255 0 0 255} {0 0 255 255}" {
		t.Errorf("the pixels are %s, want red over blue", pixels)
	}
	if cmp.Or(hit.get("name"), hit.first("su").Text) == "objects" && string(files["list.txt"]) != "dropped" {
		t.Errorf("the dropped file holds %q", files["list.txt"])
	}
}

// open reads a message or an invite as the web client does.
func (c *webClient) open(id string) node {
	c.t.Helper()
	return c.ask(`<GetMsgRequest xmlns="urn:zimbraMail"><m id="%s" html="1"/></GetMsgRequest>`, id).first("m")
}

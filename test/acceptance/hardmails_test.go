package acceptance_test

import (
	"html"
	"strings"
	"testing"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
)

func loadFaults(t *testing.T) (samples []sample) {
	for _, s := range mapitest.Faults(t) {
		item, err := bag.Load(s.Path)
		assert.NoError(t, err)
		s.Want.Class = "IPM.Note"
		samples = append(samples, sample{s.Name, s.Name[len("mail/"):], item, s.Want, s.WantPath})
	}
	return samples
}

func TestProgramMigratesMailsThatConvertersGetWrong(t *testing.T) {
	scale.FullOnly(t)
	migrateSamples(t, loadFaults(t))
}

func TestZimbraDecodesWhatTheProgramCannot(t *testing.T) {
	const tagInternetCodePage = 0x3FDE0003
	store := swapsim.NewMailbox(owner, swapsim.English)
	for codePage, page := range map[int]string{1361: "\xD0\x65\x8B\x69", 50227: "\x1B$)A\x0EVPND\x0F", 10029: "\xFC\x97d\x90"} {
		store.Add(swapsim.Inbox, bag.New().Set(0x001A001F, "IPM.Note").Set(tagInternetCodePage, codePage).Set(tagHTML, []byte(page)))
	}
	onEachZimbra(t, func(t *testing.T, s *site) {
		if s.sim != nil {
			t.Skip("the simulator lacks Java's charsets")
		}
		s.migrateOne(company.Zone, store)
		user := s.user(owner)
		shown := ""
		for _, hit := range user.search(`types="message"`, "in:inbox") {
			shown += html.UnescapeString(user.open(hit.get("id")).first("mp").first("content").Text)
		}
		for _, want := range []string{"한글", "中文", "Łódź"} {
			if !strings.Contains(shown, want) {
				t.Errorf("%q lacks %s", shown, want)
			}
		}
	})
}

func TestMailsThatConvertersGetWrong(t *testing.T) {
	samples := loadFaults(t)
	for _, form := range scale.Cases(1, swapsim.Forms()) {
		t.Run(form.Name, func(t *testing.T) {
			t.Parallel()
			check := migrateAll(t, serve(t, samples, form), samples)
			for _, s := range samples {
				t.Run(s.name, func(t *testing.T) { check(t, s) })
			}
		})
	}
}

package acceptance_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
)

func TestProgramMigratesOutlookItems(t *testing.T) {
	scale.FullOnly(t)
	migrateSamples(t, loadSamples(t))
}

// migrateSamples holds what arrives of each sample against its want.
func migrateSamples(t *testing.T, samples []sample) {
	onEachZimbra(t, func(t *testing.T, s *site) {
		check := checkerOf(t, s.migrateOne(company.Zone, storeOf(samples)), samples)
		for _, sample := range samples {
			t.Run(sample.name, func(t *testing.T) { check(t, sample) })
		}
	})
}

func TestProgramMigratesTheDemoCompany(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, s *site) {
		stores, rows := company.Demo(1)
		s.migrate(company.Zone, stores, rows)
		var again report.Summary
		assert.NoError(t, json.Unmarshal(s.run("migrate", "--json"), &again))

		accounts := map[string]*account{}
		held := map[string]bool{}
		for _, row := range rows {
			accounts[row.Source] = s.user(row.Source).readAccount()
			checkQuiet(t, accounts[row.Source])
			for key := range accounts[row.Source].byKey(t) {
				held[key.String()] = true
			}
		}
		if again.Migrated+again.Updated != 0 || again.AlreadyMigrated != len(held) {
			t.Errorf("Zimbra holds %d items, and a second pass gives %+v", len(held), again)
		}
		checkWeeklySince2006(t, accounts[company.Anna.User].named("Montagsrunde"))
		checkSharedCalendar(t, s.user(company.Bernd.User), accounts[company.Bernd.User])
	})
}

func checkWeeklySince2006(t *testing.T, parts []*entry) {
	january := func(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }
	want := []string{"04 08:30", "11 08:30", "18 08:30", "25 08:30"} // both years begin on a Friday
	for _, year := range []int{2010, 2027} {
		var got []string
		for _, in := range shown(parts, january(year), january(year).AddDate(0, 1, 0)) {
			got = append(got, in.start.Format("02 15:04"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("in January %d the weekly series of 2006 shows at %q UTC, want %q", year, got, want)
		}
	}
	nextYear := time.Now().AddDate(1, 0, 0)
	all := shown(parts, january(2006), nextYear)
	checkWithoutGaps(t, all, nextYear)
	if moved := all[3]; moved.name != "Montagsrunde, später" || moved.start.Format(time.DateTime) != "2006-01-30 10:30:00" {
		t.Errorf("the moved occurrence shows as %+v", moved)
	}
}

// checkSharedCalendar finds the mountpoint to Anna's calendar, and reads what it leads to.
func checkSharedCalendar(t *testing.T, grantee *webClient, found *account) {
	for _, link := range found.folders {
		if link.get("view") == "appointment" && strings.HasPrefix(link.get("owner"), company.Anna.User) {
			shared := grantee.ask(`<GetFolderRequest xmlns="urn:zimbraMail"><folder l="%s:%s"/></GetFolderRequest>`, link.get("zid"), link.get("rid"))
			if rights := shared.first("folder").get("perm"); rights != "r" {
				t.Errorf("%s has the rights %q in the shared calendar, want only to read", grantee.address, rights)
			}
			return
		}
	}
	t.Errorf("%s has no mountpoint to the shared calendar", grantee.address)
}

func TestProgramPutsAContactsFilesWithinReach(t *testing.T) {
	scale.FullOnly(t)
	const accessFile = "\x00\x01\x00\x00Standard Jet DB\x00"
	onEachZimbra(t, func(t *testing.T, s *site) {
		store := swapsim.NewMailbox(owner, swapsim.English)
		store.Add(swapsim.Contacts, company.Attach(company.NewBuilder(1, company.Anna).ContactWithPhoto(), company.File("orders.mdb", accessFile)))
		found := s.migrateOne(company.Zone, store)
		card, holder := assert.One(t, found.contacts), assert.One(t, found.messages)
		files, err := mapitest.ParseMail(holder.raw)
		assert.NoError(t, err)
		if string(assert.One(t, files.Files).Data) != accessFile || files.Field("Subject") != card.Attrs["fullName"] || card.Photo == nil {
			t.Errorf("the contact %v has the message %s", card.Attrs, holder.raw)
		}
		if notes := card.Attrs["notes"]; !strings.Contains(notes, "orders.mdb") || !strings.Contains(notes, holder.folder[1:]) {
			t.Errorf("the notes %q do not lead to %s", notes, holder.folder)
		}
	})
}

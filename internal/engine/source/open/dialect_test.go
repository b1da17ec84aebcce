package open_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/mapi"
)

// lateEvidence is a site whose first mailbox shows nothing of how bytes and large values come.
func lateEvidence(t *testing.T, served swapsim.Dialect, plainMails int) *testrig.Rig {
	anna, bernd := swapsim.NewMailbox("anna", swapsim.English), swapsim.NewMailbox("bernd", swapsim.English)
	for range plainMails {
		anna.Add(anna.AddFolder(swapsim.Top, "Filed", "IPF.Note"), bag.New().Set(0x001A001F, "IPM.Note").Set(0x1000001F, "Hello").Set(0x0E060040, time.Unix(1146477600, 0)))
	}
	bernd.Add(swapsim.Inbox, company.NewBuilder(1, company.Bernd).MailWithAttachment(20_000))
	form := swapsim.Form{EntryIDs: swapsim.EntryIDAbsent, Dialect: served}
	return testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{anna, bernd}, Form: form}, zimbrasim.Options{})
}

func TestADialectThatCannotBeReadStopsBeforeAnyWrite(t *testing.T) {
	rig := lateEvidence(t, swapsim.Dialect{StringBinary: swapsim.StringTilde}, 2)
	rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
		if call.Writes {
			t.Errorf("wrote to Zimbra: %v", call.Requests)
		}
		return zimbrasim.Failure{}
	})
	if _, err := rig.Try(t.Context(), migrate.Options{}); !errors.Is(err, mapi.ErrDialect) {
		t.Errorf("got %v", err)
	}
}

func TestEvidenceMayComeAfterTheSample(t *testing.T) {
	var want []string
	for _, form := range append([]swapsim.Form{{Name: "default"}}, scale.Cases(3, swapsim.Dialects())...) {
		rig := lateEvidence(t, form.Dialect, 1)
		rig.Only = []string{"anna"}
		rig.Migrate()
		rig.Only = nil
		rig.Migrate()
		got := rig.Contents("bernd")
		if want == nil {
			want = got
		} else if !slices.Equal(got, want) || len(rig.Mailbox("bernd").Snapshot().Messages) != 1 {
			t.Errorf("%s: %q, want %q", form.Name, got, want)
		}
	}
}

func TestTheSampleIsSmallAndTakenOnce(t *testing.T) {
	stores, _ := company.Demo(1)
	rig := testrig.Of(t, stores...)
	for _, most := range []int{40, 1} { // the list of users is always read
		rig.Source.ResetStats()
		setup := rig.Setup()
		setup.Only = []string{"anna", "bernd"}
		_, err := pipeline.Connect(t.Context(), setup)
		calls := 0
		for _, count := range rig.Source.Stats().Calls {
			calls += count
		}
		if err != nil || calls > most {
			t.Errorf("%d calls, %v", calls, err)
		}
	}
}

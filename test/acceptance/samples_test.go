// Package acceptance_test takes items the whole way: over SWAP, through the engine or
// the real program, and into an export, the Zimbra simulator or a real Zimbra.
package acceptance_test

import (
	"path"
	"slices"
	"strconv"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
)

const (
	owner       = "anna"
	sampleCount = 96
)

// homes gives each kind's folder at the source, and its name in Zimbra and in an export.
var homes = map[string]struct{ id, name string }{
	"mail": {swapsim.Inbox, "Inbox"}, "post": {swapsim.Inbox, "Inbox"}, "meeting": {swapsim.Inbox, "Inbox"},
	"contact": {swapsim.Contacts, "Contacts"}, "distlist": {swapsim.Contacts, "Contacts"},
	"appointment": {swapsim.Calendar, "Calendar"}, "task": {swapsim.Tasks, "Tasks"},
	"note": {swapsim.Notes, "Notes"}, "journal": {swapsim.Journal, "Journal"},
}

// sample is one item at the source.
type sample struct {
	name, id string
	bag      *bag.Bag
	want     mapitest.Want
	wantPath string // empty for a variant
}

// sampleCheck reads a sample back from where it was delivered.
type sampleCheck func(testing.TB, sample)

var sinks = map[string]func(*testing.T, *testrig.Rig, []sample) sampleCheck{"zimbra": migrateAll, "export": exportAll}

func TestOutlookItemsArriveInEveryForm(t *testing.T) {
	samples := scale.Cases(30, loadSamples(t))
	// The first of the forms is the default one.
	for _, form := range scale.Cases(1, swapsim.Forms()) {
		t.Run(form.Name, func(t *testing.T) {
			rig := serve(t, samples, form)
			for name, deliver := range sinks {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					check := deliver(t, rig, samples)
					for _, s := range samples {
						t.Run(s.name, func(t *testing.T) { check(t, s) })
					}
				})
			}
		})
	}
}

func storeOf(samples []sample) *swapsim.Store {
	store := swapsim.NewMailbox(owner, swapsim.English)
	for _, s := range samples {
		store.Put(homes[s.want.Kind].id, s.id, s.bag)
	}
	return store
}

func serve(t *testing.T, samples []sample, form swapsim.Form) *testrig.Rig {
	return testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{storeOf(samples)}, Form: form}, zimbrasim.Options{})
}

// loadSamples gives every recorded item, and each message again with each of its body forms alone.
func loadSamples(t *testing.T) (samples []sample) {
	recorded := mapitest.Samples(t)
	if len(recorded) < sampleCount {
		t.Fatalf("%d samples, want at least %d", len(recorded), sampleCount)
	}
	add := func(name string, item *bag.Bag, want mapitest.Want, wantPath string) {
		samples = append(samples, sample{name, "m" + strconv.Itoa(len(samples)), item, want, wantPath})
	}
	for _, s := range recorded {
		item, err := bag.Load(s.Path)
		if err != nil {
			t.Fatal(err)
		}
		add(s.Name, item, s.Want, s.WantPath)
		if homes[s.Want.Kind].id == swapsim.Inbox {
			for _, form := range s.Want.BodyForms {
				add(path.Join(s.Name, form), withBodyForm(item, form), s.Want, "")
			}
		}
	}
	return samples
}

const (
	tagBody = 0x1000001F
	tagRTF  = 0x10090102
	tagHTML = 0x10130102
)

var bodyTags = map[string]uint32{"text": tagBody, "html": tagHTML, "rtf": tagRTF, "html-in-rtf": tagRTF, "text-in-rtf": tagRTF}

func withBodyForm(item *bag.Bag, form string) *bag.Bag {
	others := slices.DeleteFunc([]uint32{tagBody, tagRTF, tagHTML}, func(tag uint32) bool { return tag == bodyTags[form] })
	return item.Clone().Delete(others...)
}

func checkCounts(t *testing.T, result *report.Report, samples []sample) {
	t.Helper()
	if got := result.Summary(); got.Migrated != len(samples) || !got.Clean {
		t.Errorf("%+v, want %d items and no failure: %+v", got, len(samples), result.Failures.Entries)
	}
}

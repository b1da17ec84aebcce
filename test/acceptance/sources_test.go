package acceptance_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping"
	"e4l2zimbra/mapping/model"
)

func TestOutlookItemsMapAlikeFromBothSources(t *testing.T) {
	const flagsTag = 0x0E070003
	samples := scale.Cases(30, loadSamples(t))
	for _, s := range samples {
		s.bag.Set(flagsTag, s.bag.Int(flagsTag)) // no item of a file can lack its flags
	}
	checkBothSources(t, storeOf(samples))
}

func TestGeneratedItemsMapAlikeFromBothSources(t *testing.T) {
	checkBothSources(t, company.Mixed(1, scale.Count(60, 1000)))
}

// checkBothSources serves a store over SWAP and writes it to a file, and compares all that Zimbra would get of each item.
func checkBothSources(t *testing.T, store *swapsim.Store) {
	rig := testrig.Of(t, store)
	setup := rig.Setup()
	run, err := pipeline.Connect(t.Context(), setup)
	assert.NoError(t, err)
	row := run.Mailboxes[0]
	server, err := run.Source.Open(row)
	assert.NoError(t, err)
	row.File = filepath.Join(rig.Dir, "store.pst")
	written, err := pstsim.FromStore(store).Write(row.File)
	assert.NoError(t, err)
	file, err := run.Source.Open(row)
	assert.NoError(t, err)
	defer file.Close()

	if len(written.Items) == 0 {
		t.Fatal("no item was written")
	}
	for id, node := range written.Items {
		context := &model.Context{
			Key: finding.NewKey(row.Source, id), Owner: row.Target, Zone: setup.Config.Source.Zone,
			Cut: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), Directory: pipeline.Directory(setup.Config),
		}
		assert.Equal(t, "item "+id, contentOf(t, file, fmt.Sprint(node.ID), context), contentOf(t, server, id, context))
	}
}

// contentOf gives the lines of an item's documents, its other fields and its findings.
func contentOf(t *testing.T, store *source.Store, id string, context *model.Context) []string {
	item, err := store.Backend().Item(t.Context(), id, mapi.MemorySpool{})
	assert.NoError(t, err)
	mapped, err := mapping.Map(item, context)
	assert.NoError(t, err)
	var text strings.Builder
	fmt.Fprintln(&text, mapped.Kind, mapped.Subject, mapped.Date, mapped.Private, mapped.Findings)
	for _, document := range (&sink.MappedItem{Item: mapped}).Documents() {
		assert.NoError(t, document.Write(&text))
	}
	switch {
	case mapped.Message != nil:
		fmt.Fprintln(&text, mapped.Message.Flags, mapped.Message.Tags, mapped.Message.Received)
	case mapped.Card != nil:
		assert.NoError(t, mapped.Card.WriteVCard(&text))
	default:
		assert.NoError(t, mapped.Entry.WriteICS(&text, mapped.Entry.OwnUID, strconv.Itoa))
	}
	return strings.Split(text.String(), "\n")
}

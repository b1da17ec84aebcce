package acceptance_test

import (
	"testing"

	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/swapsim"
)

func TestFaults(t *testing.T) {
	var samples []sample
	for _, s := range mapitest.Faults(t) {
		item, err := bag.Load(s.Path)
		must(t, err)
		s.Want.Class = "IPM.Note"
		samples = append(samples, sample{s.Name, s.Name[len("mail/"):], item, s.Want, s.WantPath})
	}
	for _, form := range swapsim.Forms() {
		t.Run(form.Name, func(t *testing.T) {
			t.Parallel()
			check := migrateAll(t, serve(t, samples, form), samples)
			for _, s := range samples {
				t.Run(s.name, func(t *testing.T) { check(t, s) })
			}
		})
	}
}

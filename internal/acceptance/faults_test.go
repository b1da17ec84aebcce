package acceptance_test

import (
	"testing"

	"e4l2zimbra/internal/mapitest"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
)

func loadFaults(t *testing.T) (samples []sample) {
	for _, s := range mapitest.Faults(t) {
		item, err := bag.Load(s.Path)
		must(t, err)
		s.Want.Class = "IPM.Note"
		samples = append(samples, sample{s.Name, s.Name[len("mail/"):], item, s.Want, s.WantPath})
	}
	return samples
}

func TestProgramMigratesTheFaults(t *testing.T) {
	samples := loadFaults(t)
	onEachZimbra(t, func(t *testing.T, s *site) {
		check := checkerOf(t, s.migrateOne(company.Zone, storeOf(samples)), samples)
		for _, sample := range samples {
			t.Run(sample.name, func(t *testing.T) { check(t, sample) })
		}
	})
}

func TestFaults(t *testing.T) {
	samples := loadFaults(t)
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

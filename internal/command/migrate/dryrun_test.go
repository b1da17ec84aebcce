package migrate_test

import (
	"math"
	"testing"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/command/migrate"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestFilteredItemsAddNothingToTheEstimate(t *testing.T) {
	rig := testrig.Of(t, company.UsualStore(company.Anna, 1, 3000))
	rig.Config = func(cfg *config.Config) { cfg.Filter.Kinds = []finding.Kind{finding.Contact} }
	start := time.Now()
	result, err := migrate.DryRun(t.Context(), rig.Setup())
	assert.NoError(t, err)
	assert.Equal(t, "no longer than the dry run", result.EstimateSeconds <= math.Ceil(time.Since(start).Seconds()), true)
}

func TestSourcesOfOneAccountAddUpInTheEstimate(t *testing.T) {
	rig := testrig.WithoutServer(t, "anna")
	for _, name := range []string{"one", "two", "three"} {
		rig.AddFile(name+".pst", company.MixedFor(company.User(name), 1, 200), "anna", name)
	}
	result, err := migrate.DryRun(t.Context(), rig.Setup())
	assert.NoError(t, err)
	assert.Equal(t, "600 items at 7 ms each", result.EstimateSeconds >= 4, true)
}

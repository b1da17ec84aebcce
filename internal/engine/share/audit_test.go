package share_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// auditor is a sink that audits Anna's shares, and finds her folders by their paths.
type auditor struct {
	sink.Immediate
	owner share.Owner
	job   *sink.Job
	lines []string
}

func (a *auditor) Open(ctx context.Context, job *sink.Job) (_ sink.Mailbox, err error) {
	a.job = job
	var claim account.Claim
	a.owner.Zimbra, claim, err = a.owner.Server.Visit(ctx, job.Mailbox)
	a.owner.Cut = claim.Cut
	return a, err
}

func (a *auditor) Put(_ context.Context, mapped *sink.MappedItem) { mapped.Release() }

func (a *auditor) Prepare(ctx context.Context, plan *folders.Plan) error {
	tree, err := a.owner.Zimbra.Tree(ctx)
	if err != nil {
		return err
	}
	ids := map[string]zimbraclient.ID{}
	for id := range tree {
		ids[tree.Path(id)] = id
	}
	statuses, err := a.owner.Audit(ctx, a.job, plan, func(folder *folders.Folder) (zimbraclient.ID, bool) {
		id, exists := ids[folder.Path().String()]
		return id, exists
	})
	for _, status := range statuses {
		what := map[bool]string{false: "grant", true: "mountpoint"}[status.Mountpoint]
		a.lines = append(a.lines, fmt.Sprintf("%s %s %s: %s", what, status.Path, strings.TrimSuffix(status.Grantee, "@example.org"), status.State))
	}
	return err
}

func audit(t *testing.T, rig *testrig.Rig, withCheckpoint bool) []string {
	t.Helper()
	rig.Zimbra.Intercept(func(call zimbrasim.Call) (none zimbrasim.Failure) {
		if call.Writes {
			t.Errorf("the audit writes: %v", call.Requests)
		}
		return none
	})
	defer rig.Zimbra.Intercept(nil)
	setup := rig.Setup()
	server, err := account.Connect(t.Context(), setup.Config, setup.Patience)
	assert.NoError(t, err)
	to := &auditor{owner: share.Owner{Server: server, Rows: setup.Config.Mailboxes}}
	if withCheckpoint {
		file, err := checkpoint.Open(rig.State(), "test")
		assert.NoError(t, err)
		defer func() { assert.NoError(t, file.Close()) }()
		to.owner.Records = file.Mailbox("anna")
	}
	run, err := pipeline.Connect(t.Context(), setup)
	assert.NoError(t, err)
	recorder := report.NewRecorder(setup.Report(report.DryRun))
	result, err := recorder.Finish(run.Run(t.Context(), recorder, to))
	assert.NoError(t, err)
	if !result.Clean() {
		t.Fatalf("the audit failed: %+v", result.Mailboxes)
	}
	slices.Sort(to.lines)
	return to.lines
}

func TestAuditAgreesWithMigrate(t *testing.T) {
	type scene struct {
		*testing.T
		store       *swapsim.Store
		team        string
		anna, bernd *zimbrasim.Mailbox
	}
	const grant, mountpoint = "grant Team bernd: ", "mountpoint Team bernd: "
	inPlace := []string{grant + "in place", mountpoint + "in place"}
	setRights := func(rights uint32) func(scene) {
		return func(s scene) { s.store.SetACL(s.team, map[string]uint32{"bernd": rights}) }
	}
	for name, c := range scale.Table(2, map[string]struct {
		change func(scene)
		// after is what the next pass leaves; nil is the same as before it.
		before, after []string
	}{
		"unchanged":    {func(scene) {}, inPlace, nil},
		"more rights":  {setRights(0x7FB), []string{grant + "missing", mountpoint + "in place"}, inPlace},
		"fewer rights": {setRights(company.Reviewer), []string{grant + "wider", mountpoint + "in place"}, inPlace},
		"revoked":      {setRights(0), []string{grant + "wider", mountpoint + "wider"}, []string{}},
		"new share": {
			func(s scene) { s.store.SetACL(swapsim.Calendar, map[string]uint32{"bernd": company.Reviewer}) },
			[]string{"grant Calendar bernd: missing", inPlace[0], "mountpoint Calendar bernd: missing", inPlace[1]},
			[]string{"grant Calendar bernd: in place", inPlace[0], "mountpoint Calendar bernd: in place", inPlace[1]},
		},
		"old mail": {func(s scene) {
			id, err := s.anna.Receive("Date: Mon, 2 Jan 2006 15:04:05 +0100\r\n\r\ntext\r\n")
			assert.NoError(s.T, err)
			assert.NoError(s.T, s.anna.Move(id, "/Team"))
		}, []string{grant + "wider", mountpoint + "wider"}, []string{grant + "withheld"}},
		"subfolder": {func(s scene) {
			_, err := s.anna.CreateFolder("/Team/Own", "")
			assert.NoError(s.T, err)
		}, []string{inPlace[0], "grant Team/Own bernd: wider", inPlace[1]}, inPlace},
		"removed by the owner": {func(s scene) { assert.NoError(s.T, s.anna.UnshareFolder("/Team", "bernd@example.org")) },
			[]string{grant + "changed by its user", mountpoint + "wider"}, []string{grant + "changed by its user"}},
		"mountpoint trashed": {func(s scene) {
			link, _ := s.bernd.Snapshot().Folder("/anna - Team")
			assert.NoError(s.T, s.bernd.Trash(link.ID))
		}, []string{inPlace[0], mountpoint + "changed by its user"}, nil},
		"shared by the owner": {func(s scene) { assert.NoError(s.T, s.anna.ShareFolder("/Tasks", "bernd@example.org", "r")) },
			append([]string{"grant Tasks bernd: added by its user"}, inPlace...), nil},
		"unknown name": {func(s scene) {
			s.store.SetACL(swapsim.Tasks, map[string]uint32{"sales": company.Reviewer, "barred": 0})
		},
			append([]string{"grant Tasks sales: unaddressed"}, inPlace...), nil},
		"mountpoint deleted": {func(s scene) { assert.NoError(s.T, s.bernd.DeleteFolder("/anna - Team")) },
			[]string{inPlace[0], mountpoint + "changed by its user"}, nil},
	}) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := swapsim.NewMailbox("anna", swapsim.English)
			rig := testrig.Of(t, store, swapsim.NewMailbox("bernd", swapsim.English))
			rig.Only = []string{"anna"}
			s := scene{t, store, store.AddFolder(swapsim.Top, "Team", ""), rig.Mailbox("anna"), rig.Mailbox("bernd")}
			store.Add(s.team, company.NewBuilder(7, company.Anna).Mail())
			setRights(company.Editor)(s)
			rig.Migrate()
			c.change(s)
			expect := func(when string, want []string) {
				for _, withCheckpoint := range []bool{true, false} {
					if diff := cmp.Diff(strings.Join(want, "\n"), strings.Join(audit(t, rig, withCheckpoint), "\n")); diff != "" {
						t.Errorf("%s the pass, checkpoint %t (-want +got):\n%s", when, withCheckpoint, diff)
					}
				}
			}
			expect("before", c.before)
			rig.Migrate()
			if c.after == nil {
				c.after = c.before
			}
			expect("after", c.after)
		})
	}
}

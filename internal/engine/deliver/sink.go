package deliver

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/internal/engine/itemstate"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
)

// Options are the choices of one run.
type Options struct {
	// Pass numbers the pass. A run that resumes one has the same number.
	Pass int
	// RecheckSince keeps older mail from being read again for its flags and categories.
	RecheckSince time.Time
	// AcceptDeletions follows deletions however many there are.
	AcceptDeletions bool
	// TrustListings takes what the source no longer lists for deleted, without its word for that.
	TrustListings bool
	// ResendDifferent replaces delivered mail that would arrive otherwise today.
	ResendDifferent bool
	// ResendRemoved delivers again what has been deleted in Zimbra.
	ResendRemoved bool
	// Trace is told every step of every item.
	Trace func(finding.Key, itemstate.Step)
}

// Sink delivers to Zimbra.
type Sink struct {
	options Options
	config  *config.Config
	server  *account.Server
	file    *checkpoint.File
	run     *run
	// sourceHash stands for the source's address in a claim.
	sourceHash string
}

// run names attempts and fences, so that no two runs share a name.
type run struct {
	started time.Time
	prefix  string
	names   atomic.Int64
}

func (r *run) uniqueName() string { return r.prefix + strconv.FormatInt(r.names.Add(1), 36) }

func (r *run) hasDelivered(item *checkpoint.Item) bool {
	return strings.HasPrefix(item.Attempt, r.prefix) && !item.IsIncomplete()
}

// New makes sure that the checkpoint belongs to this Zimbra, and fixes the cut date.
func New(ctx context.Context, cfg *config.Config, server *account.Server, file *checkpoint.File, options Options) (*Sink, error) {
	err := server.RefuseOtherZimbra(ctx, file, cfg.Mailboxes, func(row config.Mailbox, recorded *checkpoint.Account) (config.Mailbox, bool) {
		return row, !recorded.Withdrawn
	})
	if err != nil {
		return nil, err
	}
	migration, err := file.Migration()
	if err != nil {
		return nil, err
	}
	s := &Sink{
		options: options, config: cfg, server: server, file: file, sourceHash: stamp.OfAccount(migration.Source),
		run: &run{started: time.Now(), prefix: strings.ToLower(rand.Text()[:10])},
	}
	if !migration.Cut.IsZero() {
		return s, nil
	}
	if migration.Cut, err = s.findCut(ctx); err != nil {
		return nil, err
	}
	return s, file.SetMigration(migration)
}

// findCut takes the date from a mailbox that a lost checkpoint had begun, and
// else today's.
func (s *Sink) findCut(ctx context.Context) (time.Time, error) {
	var found atomic.Pointer[time.Time]
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.config.Limits.ParallelMailboxes)
	for _, row := range s.config.Mailboxes {
		group.Go(func() error {
			if found.Load() != nil || ctx.Err() != nil {
				return ctx.Err()
			}
			// A mailbox that cannot be opened says so when its turn comes.
			_, claim, err := s.server.Impatient().Visit(ctx, row)
			if err != nil && triage.Sort(err).Class == triage.RunStops {
				return err
			}
			if claim.IsBegun() {
				found.Store(&claim.Cut)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return time.Time{}, err
	}
	if cut := found.Load(); cut != nil {
		return *cut, nil
	}
	return sink.Today(s.config.Source.Zone), nil
}

// visit opens the job's account, unless the store must be kept out of it.
func (s *Sink) visit(ctx context.Context, job *sink.Job) (*account.Account, account.Claim, error) {
	zimbra, claim, err := s.server.Visit(ctx, job.Mailbox)
	if err != nil {
		return nil, claim, err
	}
	if err := zimbra.RefuseHazards(ctx, s.config); err != nil {
		return nil, claim, err
	}
	claim, notes, err := zimbra.Admit(ctx, account.Row{Mailbox: job.Mailbox, Opened: job.Replaceable, List: s.config.Mailboxes, Checkpoint: s.file}, claim)
	if err != nil {
		return nil, claim, err
	}
	if refusal := claim.Refusal(job.Mailbox); refusal != nil {
		return nil, claim, triage.Fatal(triage.MailboxStops, triage.Sort(refusal).Finding)
	}
	for _, note := range notes {
		job.Report.Note("", note)
	}
	job.Inventory.Salt = claim.Salt
	return zimbra, claim, s.refuseOtherStamps(ctx, job, zimbra, claim)
}

// sourceHashOf keeps the server's address out of a file's claim.
func (s *Sink) sourceHashOf(job *sink.Job) string {
	if job.File != "" {
		return stamp.OfAccount("")
	}
	return s.sourceHash
}

// refuseOtherStamps tells a lost checkpoint from a second store where the claim
// cannot. A stamp's key is made of the store's name, so the store must list at
// least one item that the account has.
func (s *Sink) refuseOtherStamps(ctx context.Context, job *sink.Job, zimbra *account.Account, claim account.Claim) error {
	if !claim.IsBegun() || claim.Undone || claim.Server == s.sourceHashOf(job) {
		return nil
	}
	recorded, err := s.file.Mailbox(job.Store()).Account()
	if err != nil || !zimbra.IsNewTo(recorded) {
		return err
	}
	keys, err := zimbra.StampedKeys(ctx, claim.Floor)
	if len(keys) == 0 || err != nil {
		return err
	}
	listed, err := job.Inventory.ListsAny(ctx, func(key finding.Key) bool { return keys[key] })
	if listed || err != nil {
		return err
	}
	return triage.Fatal(triage.MailboxStops, account.OtherStore.With("of the %d migrated items in %s, this store has none", len(keys), zimbra.Address()))
}

package spin_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
)

var owner = company.User("anna")

var kinds = map[string]struct {
	folder string
	build  func(*company.Builder) *bag.Bag
}{
	"mail":        {swapsim.Inbox, (*company.Builder).Mail},
	"draft":       {swapsim.Drafts, (*company.Builder).Draft},
	"contact":     {swapsim.Contacts, (*company.Builder).Contact},
	"appointment": {swapsim.Calendar, (*company.Builder).Appointment},
}

const (
	everyKind = "mail draft contact appointment"
	// Zimbra has one appointment for each UID, so only these can be stored twice.
	doubling = "mail draft contact"

	itemID  = "the-item"
	tagBody = 0x1000001F
)

var (
	lostAnswer  = always(zimbrasim.LoseAnswer())
	lostRequest = always(zimbrasim.LoseRequest())
)

func (m *migration) editAtSource() {
	m.store.Edit(itemID, func(item *bag.Bag) { item.Set(tagBody, "A second version.") })
}

func (m *migration) message(index int) zimbrasim.Message {
	return m.Mailbox(owner.User).Snapshot().Messages[index]
}

// scenario is about one item. A bar in its events marks a lost checkpoint.
type scenario struct {
	name, kinds, events string
	usersCopies         int
	act                 func(*migration)
}

var scenarios = []scenario{
	{name: "two clean passes", kinds: everyKind, events: "Intend Ack",
		act: func(m *migration) { m.run(); m.run() }},
	{name: "lost answer", kinds: everyKind, events: "Intend Lose Find",
		act: func(m *migration) { m.run(lostAnswer) }},
	{name: "lost request", kinds: everyKind, events: "Intend Lose Absent Intend Ack",
		act: func(m *migration) { m.run(lostRequest) }},
	{name: "failure that did store", kinds: everyKind, events: "Intend Lose Find",
		act: func(m *migration) { m.run(fails(true)) }},
	{name: "failure that did not store", kinds: everyKind, events: "Intend Lose Absent Intend Ack",
		act: func(m *migration) { m.run(fails(false)) }},
	{name: "refused until the next run", kinds: "mail", events: "Intend NotRun Refuse Intend Ack",
		act: func(m *migration) {
			m.Zimbra.Poison([]byte("AddMsgRequest"))
			m.run()
			m.Zimbra.Poison(nil)
			m.run()
		}},
	{name: "interrupted", kinds: everyKind, events: "Intend Lose Find",
		act: func(m *migration) { m.run(m.interrupted(lostAnswer)); m.run() }},
	{name: "killed", kinds: everyKind, events: "Intend Lose Find",
		act: func(m *migration) { m.run(m.killed(lostAnswer)); m.run() }},
	{name: "batch that arrives after the run", kinds: everyKind, events: "Intend Lose Absent Intend Ack",
		act: func(m *migration) { m.run(m.killed(m.late)); m.run(); m.commitLate() }},
	{name: "lost checkpoint's batch arrives after the run", kinds: everyKind, events: "Intend | Intend Ack",
		act: func(m *migration) { m.run(m.killed(m.late)); m.loseCheckpoint(); m.run(); m.commitLate() }},
	{name: "commit during the next run", kinds: doubling, events: "Intend Lose GiveUp Intend Ack Sweep",
		act: func(m *migration) { m.run(m.killed(m.stalled)); m.run(m.afterLate(succeeds)) }},
	{name: "commit after the closing sweep", kinds: doubling, events: "Intend Lose GiveUp Intend Ack Sweep",
		act: func(m *migration) { m.run(m.stalled); m.commitLate(); m.run() }},
	{name: "late commit and its resend found together", kinds: doubling, events: "Intend Lose GiveUp Intend Lose Find Sweep",
		act: func(m *migration) { m.run(m.stalled, m.killed(m.afterLate(lostAnswer))); m.run() }},
	{name: "user copies a late commit", kinds: "mail", events: "Intend Lose GiveUp Intend Ack Sweep", usersCopies: 1,
		act: func(m *migration) {
			m.run(m.stalled)
			m.commitLate()
			m.must(m.Mailbox(owner.User).Copy(m.message(1).ID, "/Inbox"))
			m.run()
			m.run()
		}},
	{name: "user deletes the recorded one of two", kinds: "mail", events: "Intend Lose GiveUp Intend Ack",
		act: func(m *migration) {
			m.run(m.stalled)
			m.commitLate()
			m.must(m.Mailbox(owner.User).Delete(m.message(0).ID))
			m.run()
		}},
	{name: "lost checkpoint", kinds: everyKind, events: "Intend Ack | Find",
		act: func(m *migration) { m.run(); m.loseCheckpoint(); m.run() }},
	{name: "lost checkpoint's batch commits a run later", kinds: doubling, events: "Intend | Intend Ack Sweep",
		act: func(m *migration) {
			m.run(m.killed(m.stalled))
			m.loseCheckpoint()
			m.run()
			m.commitLate()
			m.run()
		}},
	{name: "update", kinds: "draft contact appointment", events: "Intend Ack Revise Intend Ack",
		act: func(m *migration) { m.run(); m.editAtSource(); m.run() }},
	{name: "update is lost", kinds: "draft contact", events: "Intend Ack Revise Intend Lose Absent Revise Intend Ack",
		act: func(m *migration) { m.run(); m.editAtSource(); m.run(lostRequest) }},
	{name: "update with no marker is lost", kinds: "appointment", events: "Intend Ack Revise Intend Lose GiveUp Revise Intend Ack",
		act: func(m *migration) { m.run(); m.editAtSource(); m.run(lostRequest) }},
	{name: "late commit beside an update that was stored", kinds: "draft", events: "Intend Lose GiveUp Intend Ack Revise Intend Lose Find Sweep",
		act: func(m *migration) {
			m.run(m.stalled)
			m.editAtSource()
			m.run(m.killed(m.afterLate(lostAnswer)))
			m.run()
		}},
	{name: "late commit beside an update in doubt", kinds: "draft contact",
		events: "Intend Lose GiveUp Intend Ack Revise Intend Lose Absent Revise Intend Ack",
		act: func(m *migration) {
			m.run(m.stalled)
			m.editAtSource()
			m.run(m.killed(m.afterLate(lostRequest)))
			m.run()
		}},
}

func (s scenario) check(t *testing.T, kind string) []chain {
	store := swapsim.NewMailbox(owner.User, swapsim.English)
	store.Put(kinds[kind].folder, itemID, kinds[kind].build(company.NewBuilder(1, owner)))
	m := newMigration(t, store)
	s.act(m)

	var events []string
	for _, steps := range m.allChains() {
		events = append(events, steps.String())
	}
	if got := strings.Join(events, " | "); got != s.events {
		t.Errorf("events: %s\nwant:   %s", got, s.events)
	}
	m.checkTrace()
	m.checkResult(s.usersCopies)
	return m.allChains()
}

func TestScenariosTakeEveryStepOfTheModel(t *testing.T) {
	var (
		mu       sync.Mutex
		seen     = stepSet{}
		planned  int
		finished int
		// Scenarios mostly wait, so more run at once than t.Parallel would allow.
		group errgroup.Group
	)
	group.SetLimit(8)
	for _, scenario := range scenarios {
		for _, kind := range scale.Cases(1, strings.Fields(scenario.kinds)) {
			planned++
			group.Go(func() error {
				t.Run(scenario.name+"/"+kind, func(t *testing.T) {
					chains := scenario.check(t, kind)
					mu.Lock()
					defer mu.Unlock()
					for _, step := range slices.Concat(chains...) {
						seen[step] = true
					}
					finished++
				})
				return nil
			})
		}
	}
	_ = group.Wait()
	// With -run, only some of the steps are to be expected.
	if diff := cmp.Diff(modelSteps(t), seen); diff != "" && finished == planned {
		t.Errorf("-model +traces:\n%s", diff)
	}
}

func TestRandomFaultsKeepToTheModel(t *testing.T) {
	scale.FullOnly(t)
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMigration(t, swapsim.NewMailbox(owner.User, swapsim.English))
			builder := company.NewBuilder(seed, owner)
			outcomes := []outcome{
				lostAnswer, lostRequest, m.late, m.interrupted(m.late), m.interrupted(lostAnswer), m.stalled,
				fails(true), fails(false),
				always(zimbrasim.StatusAfterRunning(http.StatusGatewayTimeout)),
			}
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(outcomes), func(i, j int) { outcomes[i], outcomes[j] = outcomes[j], outcomes[i] })
			for two := range slices.Chunk(outcomes, 2) {
				// Each run has new items for two batches.
				for _, kind := range slices.Repeat(strings.Fields(everyKind), 15) {
					m.store.Add(kinds[kind].folder, kinds[kind].build(builder))
				}
				m.run(two...)
			}
			m.run()
			m.commitLate()
			m.run()

			if len(m.chains) != m.store.Len() {
				t.Errorf("%d of %d items were traced", len(m.chains), m.store.Len())
			}
			m.checkTrace()
			m.checkResult(0)
		})
	}
}

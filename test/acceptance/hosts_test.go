package acceptance_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/command/undo"
	"e4l2zimbra/internal/command/verify"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

func TestEveryCommandOnSeveralMailboxServers(t *testing.T) {
	for _, movedAt := range scale.Cases(1, []string{"Upload", "start", "AddMsgRequest", "ModifyContactRequest"}) {
		t.Run(movedAt, func(t *testing.T) {
			t.Parallel()
			build := company.NewBuilder(1, company.Anna)
			store := swapsim.NewMailbox("anna", swapsim.English)
			project := store.AddFolder("", "Project", "IPF.Note")
			store.SetACL(project, map[string]uint32{"bernd": company.Reviewer})
			store.Add(project, build.MailWithAttachment(3<<20))
			contact := store.Add(swapsim.Contacts, build.Contact())
			rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{store, swapsim.NewMailbox("bernd", swapsim.English)}},
				zimbrasim.Options{MessageLimit: 2 << 20})
			fresh := rig.Contents("anna")
			second := rig.AddHost()
			move := sync.OnceFunc(func() { rig.Zimbra.MoveAccount(testrig.Address("anna"), second) })
			rig.Zimbra.Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
				if movedAt == "start" || slices.Contains(call.Requests, movedAt) {
					move()
				}
				return zimbrasim.Failure{}
			})

			rig.Migrate()
			store.Edit(contact, func(item *bag.Bag) { item.Set(scene.JobTitleTag, "Director") })
			if result := rig.Migrate(); result.Updated != 1 {
				t.Errorf("the later pass: %+v", result.Counts)
			}
			if rig.Zimbra.Requests()[movedAt] == 0 && movedAt != "start" {
				t.Error("the account was not moved")
			}
			if result, err := verify.Run(t.Context(), rig.Setup(), verify.Options{Deep: true}); err != nil || !result.Clean {
				t.Errorf("verify: %+v, %v", result, err)
			}
			if result, err := undo.Run(t.Context(), rig.Setup(), func(*undo.Result) bool { return true }); err != nil || !result.Clean {
				t.Errorf("undo: %+v, %v", result, err)
			}
			if diff := cmp.Diff(fresh, rig.Contents("anna")); diff != "" {
				t.Errorf("after undo (-want +got):\n%s", diff)
			}
		})
	}
}

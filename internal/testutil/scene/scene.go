// Package scene gives tests one user, Anna, with a mailbox on both simulators.
// It has what they do to the source (source.go), what they do to Zimbra and read
// there (zimbra.go), and the commands that they run (commands.go).
package scene

import (
	"testing"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
)

// Scene is Anna's mailbox on both servers.
type Scene struct {
	*testrig.Rig
	T *testing.T
	// Store is her mailbox at the source, and Make builds items for it.
	Store *swapsim.Store
	Make  *company.Builder
	// Anna is her mailbox in Zimbra.
	Anna *zimbrasim.Mailbox
}

// New gives an empty mailbox on servers that behave as usual. The test runs in parallel.
func New(t *testing.T) *Scene { return NewWith(t, swapsim.Form{}, zimbrasim.Options{}) }

// NewWith is New with a choice of servers, and with other users' stores.
func NewWith(t *testing.T, form swapsim.Form, zimbra zimbrasim.Options, others ...*swapsim.Store) *Scene {
	t.Parallel()
	store := swapsim.NewMailbox("anna", swapsim.English)
	rig := testrig.New(t, swapsim.Options{Stores: append(others, store), Form: form}, zimbra)
	return &Scene{rig, t, store, company.NewBuilder(7, company.Anna), rig.Mailbox("anna")}
}

// InFile is New at a site with no server: her mailbox is a file, in which changes to Store show after its Write.
func InFile(t *testing.T) (*Scene, *testrig.File) {
	t.Parallel()
	store := swapsim.NewMailbox("anna", swapsim.English)
	rig := testrig.WithoutServer(t, "anna")
	return &Scene{rig, t, store, company.NewBuilder(7, company.Anna), rig.Mailbox("anna")}, rig.AddFile("anna.pst", store, "anna", "")
}

// WithBernd is New with a second user, to share with.
func WithBernd(t *testing.T) *Scene {
	return NewWith(t, swapsim.Form{}, zimbrasim.Options{}, swapsim.NewMailbox("bernd", swapsim.English))
}

// WithSharedFolder has migrated Anna's folder Projects, with one mail, and shared it with Bernd.
func WithSharedFolder(t *testing.T) (s *Scene, projects string) {
	s = WithBernd(t)
	projects = s.Store.AddFolder(swapsim.Top, "Projects", "IPF.Note")
	s.Store.SetACL(projects, map[string]uint32{"bernd": company.Reviewer})
	s.AddMail(projects, "old")
	s.AddMail(swapsim.Inbox, "bystander")
	s.Migrate()
	return s, projects
}

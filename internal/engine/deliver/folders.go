package deliver

import (
	"context"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/placement"
	"e4l2zimbra/internal/engine/share"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// folderSet makes Zimbra's folders and their shares what the plan says, and records them.
type folderSet struct {
	job     *sink.Job
	zimbra  *account.Account
	records *checkpoint.Mailbox
	account *checkpoint.Account
	owner   share.Owner
	// recreates brings back the folders that their user has deleted.
	recreates bool
	plan      *folders.Plan
	// unlisted has the known folders that the source's tree lacks, until they are taken for deleted.
	unlisted map[string]string

	mu sync.Mutex
	*placement.Folders
	failed map[string]error
	stale  bool
}

func loadFolders(job *sink.Job, owner share.Owner, account *checkpoint.Account, recreates bool) (*folderSet, error) {
	records, err := owner.Records.Folders.Load()
	return &folderSet{
		job: job, zimbra: owner.Zimbra, records: owner.Records, account: account, owner: owner, recreates: recreates,
		Folders: placement.NewFolders(records), failed: map[string]error{}, stale: true,
	}, err
}

func (s *folderSet) readTree(ctx context.Context) error {
	if !s.stale {
		return nil
	}
	tree, err := s.zimbra.Tree(ctx)
	if err != nil {
		return err
	}
	s.SetTree(tree)
	s.stale = false
	return nil
}

// markStale has the tree read again, because a folder has been deleted.
func (s *folderSet) markStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
}

func (s *folderSet) isTrashed(now, placed zimbraclient.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.IsTrashed(now, placed)
}

func (s *folderSet) refreshIfUnknown(ctx context.Context, id zimbraclient.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.Tree[id]; !known {
		s.stale = true
	}
	return s.readTree(ctx)
}

// liveID gives a folder's id if it exists in Zimbra.
func (s *folderSet) liveID(folder *folders.Folder) (zimbraclient.ID, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.LiveID(folder)
}

// recordedID is for callers that must not wait for the lock. It gives zero if there is no record.
func (s *folderSet) recordedID(folder *folders.Folder) (zimbraclient.ID, error) {
	record, err := s.records.Folders.Get(folder.ID())
	if record == nil || folder.System != 0 {
		return folder.System, err
	}
	return record.ID, nil
}

// locateForShares goes by name only for a folder that has no record because the
// filter has left it out since the checkpoint was lost. Any other of that name is the user's own.
func (s *folderSet) locateForShares(folder *folders.Folder) (zimbraclient.ID, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id, exists := s.LiveID(folder); id != 0 || !folder.Excluded {
		return id, exists
	}
	return s.Locate(folder)
}

func (s *folderSet) isDeletedInPlace(folder *folders.Folder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.IsDeletedInPlace(folder)
}

func (s *folderSet) applyShares(ctx context.Context) error {
	return s.owner.Apply(ctx, s.job, s.plan, s.locateForShares)
}

// wasEmpty tells of the time when the tree was read.
func (s *folderSet) wasEmpty(id zimbraclient.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Tree[id].Count == 0
}

// ensureID gives a folder's id, and creates the folder if need be.
func (s *folderSet) ensureID(ctx context.Context, folder *folders.Folder) (zimbraclient.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.readTree(ctx); err != nil {
		return 0, err
	}
	return s.ensureIDLocked(ctx, folder)
}

func (s *folderSet) ensureIDLocked(ctx context.Context, folder *folders.Folder) (zimbraclient.ID, error) {
	if id, ok := s.LiveID(folder); ok {
		return id, nil
	}
	if err := s.create(ctx, []*folders.Folder{folder}); err != nil {
		return 0, err
	}
	id, _ := s.LiveID(folder)
	return id, s.failed[folder.ID()]
}

// failFolder lets an error fail one folder, unless it is graver than that.
func (s *folderSet) failFolder(folder *folders.Folder, err error) error {
	if triage.Stops(err) {
		return err
	}
	s.failed[folder.ID()] = triage.Sort(err).Finding
	return nil
}

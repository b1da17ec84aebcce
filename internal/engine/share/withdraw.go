package share

import (
	"context"
)

// Count gives the number of grants and mountpoints that Withdraw would look at.
func (o Owner) Count(ctx context.Context) (grants, mountpoints int, _ error) {
	a, err := o.loadACLs(ctx)
	if err != nil {
		return 0, 0, err
	}
	for id := range a.recorded {
		grants += len(a.ourGrants(id))
	}
	for _, record := range a.mounts {
		if a.wasMounted(mountpoint{id: record.Folder, account: record.Account}) {
			mountpoints++
		}
	}
	return grants, mountpoints, nil
}

// Withdraw revokes the grants and removes the mountpoints that the migration
// has made, where they are still as it made them, and forgets all others.
func (o Owner) Withdraw(ctx context.Context) (grants, mountpoints int, _ error) {
	a, err := o.loadACLs(ctx)
	if err == nil {
		err = a.takeOver(ctx)
	}
	if err != nil {
		return 0, 0, err
	}
	for _, id := range a.recordedFolders() {
		if err := a.signMounts(ctx, id, nil); err != nil {
			return 0, 0, err
		}
	}
	visited := guests{}
	for _, record := range a.mounts {
		removed, err := a.unmount(ctx, visited, record)
		if err != nil {
			return 0, mountpoints, err
		}
		if removed {
			mountpoints++
		}
	}
	for _, id := range a.recordedFolders() {
		revoked, err := a.set(ctx, id, nil)
		grants += revoked
		if err == nil {
			delete(a.recorded, id)
			err = a.save(ctx, id)
		}
		if err != nil {
			return grants, mountpoints, err
		}
	}
	return grants, mountpoints, nil
}

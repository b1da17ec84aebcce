package share

import "context"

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
		if a.wasMounted(record.Folder, record.Account) {
			mountpoints++
		}
	}
	return grants, mountpoints, nil
}

// Withdraw revokes the grants and removes the mountpoints that the migration
// has made, where they are still as it made them, and forgets all others.
func (o Owner) Withdraw(ctx context.Context) (grants, mountpoints int, _ error) {
	a, err := o.loadACLs(ctx)
	if err != nil {
		return 0, 0, err
	}
	if err := a.prepareWrites(ctx); err != nil {
		return 0, 0, err
	}
	for _, id := range a.recordedFolders() {
		if err := a.signMounts(ctx, id, nil); err != nil {
			return 0, 0, err
		}
	}
	for _, record := range a.mounts {
		removed, err := a.unmount(ctx, record)
		if err != nil {
			return 0, mountpoints, err
		}
		if removed {
			mountpoints++
		}
	}
	for _, id := range a.recordedFolders() {
		had := a.ourGrants(id)
		if err := a.setGrants(ctx, id, nil); err != nil {
			return grants, mountpoints, err
		}
		for _, grant := range had {
			if a.current(id, grant.Grantee).Rights == "" {
				grants++
			}
		}
		delete(a.recorded, id)
		if err := a.save(ctx, id); err != nil {
			return grants, mountpoints, err
		}
	}
	return grants, mountpoints, nil
}

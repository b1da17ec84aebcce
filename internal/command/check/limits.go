package check

import (
	"context"
	"slices"
	"strconv"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/zimbraclient"
)

const (
	uploadSetting = "zimbraFileUploadMaxSize"
	mebibyte      = 1 << 20
)

// checkLimits compares each account's limits with the last dry run's sizes of all its sources.
func (c *checker) checkLimits(ctx context.Context) {
	status, err := report.ReadStatus(c.Config.State)
	if err != nil {
		status = &report.Status{} // nothing is known to be delivered
	}
	for _, a := range c.open {
		var toCome report.Size
		isMeasured := false
		for _, row := range c.Config.InAccount(a.row.Target) {
			size := c.Sizes.Of(row.Store())
			part := stillToCome(size, status.Of(row.Store()), a)
			toCome.Bytes += part.Bytes
			toCome.Contacts += part.Contacts
			isMeasured = isMeasured || !size.Measured.IsZero()
		}
		causes := c.checkRoom(a, toCome)
		largest := c.largestItem(c.Config.InAccount(a.row.Target))
		switch limit := a.UploadLimit; {
		case limit < 0:
			c.Log.Note(a.row.Source, uploadLimitUnknown.With(""))
		case limit == 0:
			causes = append(causes, zeroUploadLimit.With(""))
		case largest > zimbraclient.LargestAccepted(limit):
			causes = append(causes, smallUploadLimit.With("%s, the limit is %s", human.Bytes(largest), human.Bytes(limit)))
		}
		if len(causes) > 0 || isMeasured {
			c.Log.Try(limitsProbe, a.row.Source, "", causes...)
		}
	}
	for _, row := range c.Mailboxes {
		if c.Sizes.Of(row.Store()).Measured.IsZero() {
			c.Log.Note(row.Source, probe.SizesUnknown.With(""))
		}
	}
	c.raiseUploadLimit(ctx)
}

func (c *checker) largestItem(rows []config.Mailbox) (largest int64) {
	for _, row := range rows {
		largest = max(largest, c.Sizes.Of(row.Store()).Largest)
	}
	return largest
}

// raiseUploadLimit makes room for the largest item of any mailbox, whichever are
// checked, as they all share the setting. It never lowers one that it can see.
func (c *checker) raiseUploadLimit(ctx context.Context) {
	largest := c.largestItem(c.Config.Mailboxes)
	var highestLimit int64
	for _, a := range c.open {
		highestLimit = max(highestLimit, a.UploadLimit)
	}
	seen := map[string]bool{}
	for _, a := range c.open {
		limit := a.UploadLimit
		// A check of some mailboxes also answers for the others.
		toFit := c.largestItem(c.Config.InAccount(a.row.Target))
		if len(c.Only) > 0 {
			toFit = largest
		}
		isTooSmall := limit == 0 || limit > 0 && toFit > zimbraclient.LargestAccepted(limit)
		if !isTooSmall || seen[a.Server] {
			continue
		}
		seen[a.Server] = true
		needed := largest
		if limit == 0 {
			needed = max(needed, report.DefaultUploadLimit)
		}
		value := strconv.FormatInt(max(withRoom(needed, mebibyte), highestLimit), 10)
		raise := command{"modifyConfig", uploadSetting, value}
		if host := c.serverWithOwnLimit(ctx, a); host != "" {
			raise = command{"modifyServer", host, uploadSetting, value}
		}
		if !slices.ContainsFunc(c.commands, raise.hasSameSubject) {
			c.commands = append(c.commands, raise)
		}
	}
}

// serverWithOwnLimit names the account's server if an administrator can see that it overrides the global limit.
func (c *checker) serverWithOwnLimit(ctx context.Context, a probedAccount) string {
	host, _ := c.Await(ctx, "Zimbra's global settings", func(ctx context.Context) (string, error) {
		global, err := c.client.GlobalSetting(ctx, uploadSetting)
		if global == "" || global == strconv.FormatInt(a.UploadLimit, 10) {
			return "", err
		}
		settings, err := a.account.AdminSettings(ctx, "zimbraMailHost")
		return settings["zimbraMailHost"], err
	})
	return host
}

// stillToCome does not count twice what a migration has delivered already.
func stillToCome(size report.Size, done report.MailboxStatus, account probedAccount) report.Size {
	// An account that was made anew has lost what was delivered. Half allows for how Zimbra counts.
	if account.Used < done.Delivered.Bytes/2 {
		done = report.MailboxStatus{Delivered: report.Delivered{Contacts: min(done.Delivered.Contacts, int(account.contacts))}}
	}
	if done.State == report.Finished && done.Failed == 0 && done.Moved()+done.Earlier() >= size.Items {
		return report.Size{}
	}
	return report.Size{Bytes: max(0, size.Bytes-done.Delivered.Bytes), Contacts: max(0, size.Contacts-done.Delivered.Contacts)}
}

// checkRoom gives the account's own limits that are too small, and adds the commands that raise them.
func (c *checker) checkRoom(a probedAccount, toCome report.Size) (causes []error) {
	raise := func(setting string, needed, step int64) {
		c.addCommand("modifyAccount", a.row.Target, setting, strconv.FormatInt(withRoom(needed, step), 10))
	}
	bytes, contacts := a.Used+toCome.Bytes, a.contacts+int64(toCome.Contacts)
	if quota := a.Quota; quota > 0 && quota < bytes {
		causes = append(causes, smallQuota.With("it needs %s, the quota is %s", human.Bytes(bytes), human.Bytes(quota)))
		raise("zimbraMailQuota", bytes, 100*mebibyte)
	}
	if limit := a.ContactLimit; limit > 0 && limit < contacts {
		causes = append(causes, smallContactLimit.With("it needs %s, the limit is %s", human.Count(int(contacts)), human.Count(int(limit))))
		raise("zimbraContactMaxNumEntries", contacts, 1000)
	}
	return causes
}

// withRoom adds a quarter, as mailboxes grow until the cutover, and rounds up.
func withRoom(needed, step int64) int64 { return (needed + needed/4 + step - 1) / step * step }

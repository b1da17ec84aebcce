package check

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/probe"
	"e4l2zimbra/internal/report"
)

const (
	uploadSetting = "zimbraFileUploadMaxSize"
	mebibyte      = 1 << 20
	// usualUploadLimit is zimbraFileUploadMaxSize as Zimbra ships.
	usualUploadLimit = 10 * mebibyte
)

// compareLimits holds each account's limits against the last dry run's sizes.
func (t *targetCheck) compareLimits(ctx context.Context) (commands []command) {
	progress := t.progress()
	for _, v := range t.open {
		size := t.Sizes.Of(v.row.Source)
		causes, raise := accountLimits(v, stillToCome(size, progress[strings.ToLower(v.row.Source)], v.state))
		commands = append(commands, raise...)
		switch limit := v.state.UploadLimit; {
		case limit < 0:
			t.Log.Note(v.row.Source, uploadLimitUnknown.With(""))
		case limit == 0:
			causes = append(causes, zeroUploadLimit.With(""))
		case limit < size.Largest:
			causes = append(causes, smallUploadLimit.With("%s, the limit is %s", human.Bytes(size.Largest), human.Bytes(limit)))
		}
		if len(causes) > 0 || !size.Measured.IsZero() {
			t.Log.Try(limitsProbe, v.row.Source, "", causes...)
		}
	}
	for _, row := range t.Mailboxes {
		if t.Sizes.Of(row.Source).Measured.IsZero() {
			t.Log.Note(row.Source, probe.SizesUnknown.With(""))
		}
	}
	return append(commands, t.raiseUploadLimit(ctx)...)
}

// raiseUploadLimit makes room for the largest item of any mailbox, whichever are
// checked, as they all share the setting. It never lowers one that it can see.
func (t *targetCheck) raiseUploadLimit(ctx context.Context) (commands []command) {
	var largest, highestLimit int64
	for _, row := range t.Config.Mailboxes {
		largest = max(largest, t.Sizes.Of(row.Source).Largest)
	}
	for _, v := range t.open {
		highestLimit = max(highestLimit, v.state.UploadLimit)
	}
	seen := map[string]bool{}
	for _, v := range t.open {
		limit, needed := v.state.UploadLimit, largest
		if limit == 0 {
			needed = max(needed, usualUploadLimit)
		}
		concerned := len(t.Only) > 0 || limit == 0 || limit < t.Sizes.Of(v.row.Source).Largest
		if limit < 0 || limit >= needed || !concerned || seen[v.state.Server] {
			continue
		}
		seen[v.state.Server] = true
		raise := command{"modifyConfig", uploadSetting, strconv.FormatInt(max(withRoom(needed, mebibyte), highestLimit), 10)}
		if host := t.serverWithOwnLimit(ctx, v); host != "" {
			raise = command{"modifyServer", host, uploadSetting, raise[2]}
		}
		if !slices.ContainsFunc(commands, raise.hasSameSubject) {
			commands = append(commands, raise)
		}
	}
	return commands
}

// serverWithOwnLimit names the account's server if an administrator can see that it overrides the global limit.
func (t *targetCheck) serverWithOwnLimit(ctx context.Context, v visit) string {
	host, _ := t.Await(ctx, "Zimbra's global settings", func(ctx context.Context) (string, error) {
		global, err := t.client.GlobalSetting(ctx, uploadSetting)
		if global == "" || global == strconv.FormatInt(v.state.UploadLimit, 10) {
			return "", err
		}
		settings, err := v.account.AdminSettings(ctx, "zimbraMailHost")
		return settings["zimbraMailHost"], err
	})
	return host
}

// progress tells how far earlier migrations got, by store name in lower case.
func (t *targetCheck) progress() map[string]report.MailboxStatus {
	progress := map[string]report.MailboxStatus{}
	if status, err := report.ReadStatus(t.Config.State); err == nil {
		for _, m := range status.Mailboxes {
			progress[strings.ToLower(m.Source)] = m
		}
	}
	return progress
}

// stillToCome does not count twice what a migration has delivered already.
func stillToCome(size report.Size, done report.MailboxStatus, account accountState) report.Size {
	// An account that was made anew has lost what was delivered. Half allows for how Zimbra counts.
	if account.Used < done.Delivered.Bytes/2 {
		done = report.MailboxStatus{Delivered: report.Delivered{Contacts: min(done.Delivered.Contacts, int(account.contacts))}}
	}
	if done.State == report.Finished && done.Failed == 0 && done.Moved()+done.Earlier() >= size.Items {
		return report.Size{}
	}
	return report.Size{Bytes: max(0, size.Bytes-done.Delivered.Bytes), Contacts: max(0, size.Contacts-done.Delivered.Contacts)}
}

func accountLimits(v visit, toCome report.Size) (causes []error, commands []command) {
	raise := func(setting string, needed, step int64) {
		commands = append(commands, command{"modifyAccount", v.row.Target, setting, strconv.FormatInt(withRoom(needed, step), 10)})
	}
	bytes, contacts := v.state.Used+toCome.Bytes, v.state.contacts+int64(toCome.Contacts)
	if quota := v.state.Quota; quota > 0 && quota < bytes {
		causes = append(causes, smallQuota.With("it needs %s, the quota is %s", human.Bytes(bytes), human.Bytes(quota)))
		raise("zimbraMailQuota", bytes, 100*mebibyte)
	}
	if limit := v.state.ContactLimit; limit > 0 && limit < contacts {
		causes = append(causes, smallContactLimit.With("it needs %s, the limit is %s", human.Count(int(contacts)), human.Count(int(limit))))
		raise("zimbraContactMaxNumEntries", contacts, 1000)
	}
	return causes, commands
}

// withRoom adds a quarter, as mailboxes grow until the cutover, and rounds up.
func withRoom(needed, step int64) int64 { return (needed + needed/4 + step - 1) / step * step }

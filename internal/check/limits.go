package check

import (
	"strconv"
	"strings"

	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/report"
)

const (
	mebibyte = 1 << 20
	// usualUploadLimit is zimbraFileUploadMaxSize as Zimbra ships.
	usualUploadLimit = 10 * mebibyte
)

// compareLimits holds each account's limits against the last dry run's sizes.
func (t *targetCheck) compareLimits(open []visit) (commands []command) {
	delivered := t.deliveredItems()
	var uploadLimit int64
	for _, v := range open {
		size := t.sizes.Of(v.row.Source)
		causes, raise := accountLimits(v, size, delivered[strings.ToLower(v.row.Source)])
		commands = append(commands, raise...)
		switch limit := v.state.UploadLimit; {
		case limit < 0:
			t.log.note(v.row.Source, uploadLimitUnknown.With(""))
		case limit == 0:
			causes = append(causes, zeroUploadLimit.With(""))
			uploadLimit = max(uploadLimit, usualUploadLimit, size.Largest)
		case limit < size.Largest:
			causes = append(causes, smallUploadLimit.With("%s, the limit is %s", human.Bytes(size.Largest), human.Bytes(limit)))
			uploadLimit = max(uploadLimit, size.Largest)
		}
		if len(causes) > 0 || !size.Measured.IsZero() {
			t.log.try(limitsProbe, v.row.Source, "", causes...)
		}
	}
	for _, row := range t.mailboxes {
		if t.sizes.Of(row.Source).Measured.IsZero() {
			t.log.note(row.Source, sizesUnknown.With(""))
		}
	}
	if uploadLimit > 0 {
		commands = append(commands, command{"modifyConfig", "zimbraFileUploadMaxSize", withRoom(uploadLimit, mebibyte)})
	}
	return commands
}

// deliveredItems tells how far earlier migrations got, by store name in lower case.
func (t *targetCheck) deliveredItems() map[string]int {
	delivered := map[string]int{}
	if status, err := report.ReadStatus(t.Config.State); err == nil {
		for _, m := range status.Mailboxes {
			delivered[strings.ToLower(m.Source)] = m.Migrated + m.AlreadyMigrated + m.Updated
		}
	}
	return delivered
}

// accountLimits does not count twice what a migration has delivered already.
func accountLimits(v visit, size report.Size, delivered int) (causes []error, commands []command) {
	bytes, contacts := v.state.Used+size.Bytes, v.state.contacts+int64(size.Contacts)
	if delivered > 0 {
		left := float64(max(0, size.Items-delivered)) / float64(max(1, size.Items))
		bytes, contacts = v.state.Used+int64(left*float64(size.Bytes)), max(v.state.contacts, int64(size.Contacts))
	}
	if quota := v.state.Quota; quota > 0 && quota < bytes {
		causes = append(causes, smallQuota.With("it needs %s, the quota is %s", human.Bytes(bytes), human.Bytes(quota)))
		commands = append(commands, command{"modifyAccount", v.row.Target, "zimbraMailQuota", withRoom(bytes, 100*mebibyte)})
	}
	if limit := v.state.ContactLimit; limit > 0 && limit < contacts {
		causes = append(causes, smallContactLimit.With("it needs %s, the limit is %s", human.Count(int(contacts)), human.Count(int(limit))))
		commands = append(commands, command{"modifyAccount", v.row.Target, "zimbraContactMaxNumEntries", withRoom(contacts, 1000)})
	}
	return causes, commands
}

// withRoom adds a quarter, as mailboxes grow until the cutover, and rounds up.
func withRoom(needed, step int64) string {
	return strconv.FormatInt((needed+needed/4+step-1)/step*step, 10)
}

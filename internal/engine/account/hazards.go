package account

import (
	"context"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

var (
	carbonio = finding.Rule{Code: "carbonio", Severity: finding.Failed,
		Summary: "The server is Carbonio, which is not supported: it has no tasks, and refuses the requests for calendars.",
		Remedy:  "Point target.url at a Zimbra server."}
	retention = finding.Rule{Code: "retention", Severity: finding.Failed,
		Summary: "Zimbra would purge old mail soon after it has arrived, as the account's lifetimes go by each mail's own date.",
		Remedy:  "Change the setting as shown; `e4l2zimbra check` writes the zmprov command."}
	disposal = finding.Rule{Code: "disposal-policy", Severity: finding.Failed,
		Summary: "A folder or tag has a disposal policy, by which Zimbra would purge old mail soon after it has arrived.",
		Remedy:  "Switch it off in the web client, under Disposal in the folder's or tag's properties."}
	forwardedAsRead = finding.Rule{Code: "forwarded-as-read", Severity: finding.Failed,
		Summary: "The account forwards its mail, so Zimbra would mark all that arrives as read, and may send read receipts for it.",
		Remedy:  "Change the setting as shown until the last pass is over; `e4l2zimbra check` writes the zmprov command. Or remove the forwarding address."}
)

// Hazard is something about an account by which Zimbra would lose or alter what is delivered.
type Hazard struct {
	finding.Finding
	// Setting ends it when it is given Value. It is empty where no setting does.
	Setting, Value string
}

// Mailbox.purgeMessages holds these lifetimes against a mail's date.
var lifetimesByDate = []string{
	"zimbraMailMessageLifetime", "zimbraPrefInboxReadLifetime", "zimbraPrefInboxUnreadLifetime", "zimbraPrefSentLifetime",
}

// Those of Trash and Junk run from a mail's arrival, unless they are switched.
var switchedLifetimes = []struct{ byArrival, system, own string }{
	{"zimbraMailPurgeUseChangeDateForTrash", "zimbraMailTrashLifetime", "zimbraPrefTrashLifetime"},
	{"zimbraMailPurgeUseChangeDateForSpam", "zimbraMailSpamLifetime", "zimbraPrefJunkLifetime"},
}

// RefuseHazards gives an error if nothing may be delivered to the mailbox.
func (a *Account) RefuseHazards(ctx context.Context, cfg *config.Config) error {
	hazards, err := triage.Persist(ctx, a.Patience, func() ([]Hazard, error) { return Hazards(ctx, a.Account, cfg) })
	if err != nil || len(hazards) == 0 {
		return err
	}
	if hazards[0].Rule == carbonio {
		return triage.Fatal(triage.RunStops, hazards[0].Finding)
	}
	details := make([]string, len(hazards))
	for i, hazard := range hazards {
		details[i] = hazard.Detail
	}
	return triage.Fatal(triage.MailboxStops, hazards[0].With("%s", strings.Join(details, "; ")))
}

// reachesOldMail goes back to 1970, the date of a mail that has none. filter.since
// is no bound, as such mail passes it, and so do notes and journal entries.
func reachesOldMail(lifetime time.Duration) bool {
	return lifetime > 0 && time.Now().Add(-lifetime).Unix() > 0
}

// Hazards looks for them, and repeats no call.
func Hazards(ctx context.Context, account *zimbraclient.Account, cfg *config.Config) ([]Hazard, error) {
	info := account.Opened()
	isCarbonio, err := account.IsCarbonio(ctx)
	if err != nil {
		return nil, err
	}
	if isCarbonio {
		return []Hazard{{Finding: carbonio.With("version %s", info.Version)}}, nil
	}
	usesTrashOrJunk := slices.ContainsFunc(cfg.Overrides.Folders, func(o config.Override) bool { return folders.InTrashOrJunk(o.To) })
	hazards, err := lifetimeHazards(ctx, account, usesTrashOrJunk)
	if err != nil {
		return nil, err
	}
	// Mailbox.addMessage takes every mail for one that was forwarded.
	const markAsRead = "zimbraFeatureMarkMailForwardedAsRead"
	if s := info.Settings; s[markAsRead] == "TRUE" && s["zimbraFeatureMailForwardingEnabled"] != "FALSE" && s["zimbraPrefMailForwardingAddress"] != "" {
		hazards = append(hazards, mustChange(forwardedAsRead, markAsRead, "TRUE", "FALSE"))
	}
	policies, err := policyHazards(ctx, account, usesTrashOrJunk)
	return append(hazards, policies...), err
}

func mustChange(rule finding.Rule, setting, from, to string) Hazard {
	return Hazard{rule.With("%s is %s and must be %s", setting, from, to), setting, to}
}

func lifetimeHazards(ctx context.Context, account *zimbraclient.Account, usesTrashOrJunk bool) (hazards []Hazard, err error) {
	settings := account.Opened().Settings
	purges := func(name string) bool { return reachesOldMail(zimbraclient.ParseLifetime(settings[name])) }
	for _, name := range lifetimesByDate {
		if purges(name) {
			hazards = append(hazards, mustChange(retention, name, settings[name], "0"))
		}
	}
	if !usesTrashOrJunk {
		return hazards, nil
	}
	switches, err := account.AdminSettings(ctx, switchedLifetimes[0].byArrival, switchedLifetimes[1].byArrival)
	for _, l := range switchedLifetimes {
		if switches[l.byArrival] == "FALSE" && (purges(l.system) || purges(l.own)) {
			hazards = append(hazards, mustChange(retention, l.byArrival, "FALSE", "TRUE"))
		}
	}
	return hazards, err
}

func policyHazards(ctx context.Context, account *zimbraclient.Account, usesTrashOrJunk bool) (hazards []Hazard, err error) {
	addIfOld := func(what string, lifetime time.Duration) {
		if reachesOldMail(lifetime) {
			hazards = append(hazards, Hazard{Finding: disposal.With("%s is purged after %.0f days", what, lifetime.Hours()/24)})
		}
	}
	listed, err := account.Folders(ctx)
	if err != nil {
		return nil, err
	}
	tree := treeOf(listed)
	for _, folder := range listed {
		if folder.PurgeAfter > 0 && (usesTrashOrJunk || !tree.InTrash(folder.ID) && folder.ID != zimbraclient.JunkFolder) {
			addIfOld("the folder /"+tree.Path(folder.ID), folder.PurgeAfter)
		}
	}
	tags, err := account.Tags(ctx)
	for _, tag := range tags {
		addIfOld("the tag "+tag.Name, tag.PurgeAfter)
	}
	return hazards, err
}

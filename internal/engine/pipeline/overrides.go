package pipeline

import (
	"slices"
	"strings"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
)

// Directory knows everyone in the mailbox list, whoever takes part in the run.
func Directory(cfg *config.Config) *address.Directory {
	people := make([]address.Person, len(cfg.Mailboxes))
	for i, row := range cfg.Mailboxes {
		people[i] = personOf(cfg, row)
	}
	return address.NewDirectory(people, rules(cfg.Overrides.Addresses))
}

func personOf(cfg *config.Config, row config.Mailbox) address.Person {
	person := address.Person{Source: row.Source, Target: row.Target, Name: row.Name, Aliases: row.Aliases}
	if row.File != "" || row.IsArchive() && row.Source == config.PublicStore {
		person.Source = "" // which is nobody's name
	}
	if row.IsArchive() {
		person.Target, person.Archived = "", true
		// Someone's own old file may bear their name, which must go on finding them.
		if slices.ContainsFunc(cfg.Mailboxes, func(own config.Mailbox) bool {
			return own.Target == row.Target && !own.IsArchive() && strings.EqualFold(own.Name, row.Name)
		}) {
			person.Name = ""
		}
	}
	return person
}

// ArchiveOf gives a row's model.Context.Archive.
func ArchiveOf(cfg *config.Config, row config.Mailbox) *address.Mailbox {
	if !row.IsArchive() {
		return nil
	}
	person := personOf(cfg, row)
	person.Name = row.Name
	return new(person.Mailbox())
}

// Overrides gives the configuration's rules as the mapping takes them.
func Overrides(overrides []config.Override) *model.Overrides {
	return model.NewOverrides(rules(overrides))
}

func rules(overrides []config.Override) []address.Override {
	converted := make([]address.Override, len(overrides))
	for i, override := range overrides {
		converted[i] = address.Override(override)
	}
	return converted
}

// noteUnusedRules reports rules that matched nothing, where they had the chance.
func (p *Pipeline) noteUnusedRules() {
	note := func(setting string, unused []address.Override) {
		for _, rule := range unused {
			p.recorder.Load().Note(unusedRule.With("%s: %s", setting, rule.From))
		}
	}
	for _, pattern := range p.Config.Filter.Unmatched() {
		p.recorder.Load().Note(unusedRule.With("filter: %s", pattern))
	}
	note("overrides.folders", p.folderRules.Unused())
	// An item that was not fetched gave no rule the chance.
	if p.recorder.Load().Progress().AlreadyMigrated == 0 {
		note("overrides.addresses", p.directory.Unused())
		note("overrides.contact_fields", p.contactFields.Unused())
	}
}

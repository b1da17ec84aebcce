package folders

import (
	"e4l2zimbra/finding"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// planFileFolders gives each folder of contacts a mail folder for their files,
// with the same ACL. These lie below the root, where mail clients show them.
func (p *Plan) planFileFolders() {
	counters := map[string]int{}
	for _, contacts := range p.targets {
		if contacts.View != zimbraclient.ContactView || contacts.Source.ID == "" {
			continue
		}
		name := model.ContactFilesFolder
		if contacts.System == 0 {
			name, _ = names.Folder(name + " - " + contacts.Name)
		}
		files := &Folder{
			id: sidePrefix + "files " + finding.NewKey("", contacts.ID()).String() + "/", Source: contacts.Source,
			SourcePath: contacts.SourcePath, EnglishPath: contacts.EnglishPath, Discarded: contacts.Discarded, Shared: contacts.Shared,
			View: zimbraclient.MessageView, Flags: flags(zimbraclient.MessageView, contacts.Discarded),
		}
		if files.Name = p.previous[files.id]; files.Name == "" {
			files.Name = p.below("").free(name, counters)
		}
		p.below("")[names.Fold(files.Name)] = files
		contacts.files, p.fileFolders = files, append(p.fileFolders, files)
	}
}

// FileFolders lists the folders for contacts' files. They are made only when a
// contact needs one, and are shared as their contacts are.
func (p *Plan) FileFolders() []*Folder { return p.fileFolders }

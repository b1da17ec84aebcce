package folders

import (
	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// planFileFolders gives each folder of contacts a mail folder for their files,
// with the same ACL. These lie below the root, where mail clients show them.
func (p *Plan) planFileFolders() {
	top := p.below(p.root)
	counters := map[string]int{}
	for _, contacts := range p.folders {
		if contacts.View != zimbraclient.ContactView || contacts.IsAdded() {
			continue
		}
		name := model.ContactFilesFolder
		if contacts.System == 0 && (p.root == nil || contacts.Source.Role != mapi.RoleContacts) {
			name, _ = names.Folder(name + " - " + contacts.Name)
		}
		files := &Folder{
			id: onDemandPrefix + "files " + finding.NewKey("", contacts.ID()).String() + "/" + p.root.ID(), Source: contacts.Source,
			SourcePath: contacts.SourcePath, EnglishPath: contacts.EnglishPath, Discarded: contacts.Discarded, Shared: contacts.Shared,
			Parent: p.root, View: zimbraclient.MessageView,
		}
		files.Name = keptName(p.previous[files.id], name, top.has(name))
		if files.Name == "" {
			files.Name = top.free(name, counters)
		}
		top.add(files.Name, files)
		contacts.Files = files
		p.fileFolders = append(p.fileFolders, files)
	}
}

// FileFolders lists the folders for contacts' files. They are made only when a
// contact needs one, and are shared as their contacts are.
func (p *Plan) FileFolders() []*Folder { return p.fileFolders }

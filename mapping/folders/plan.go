package folders

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/address"
	"e4l2zimbra/mapping/model"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/mapping/shares"
	"e4l2zimbra/zimbraclient"
)

// Options are what a plan knows beside the folders.
type Options struct {
	// Overrides send a source path, with all below it, to a path in Zimbra.
	Overrides *model.Overrides
	// Previous gives each Folder.ID the name it got in an earlier run.
	Previous map[string]string
	// Owner is the Zimbra account. With Directory it tells the owner's own row
	// in an ACL, which otherwise makes a folder count as Shared.
	Owner     string
	Directory *address.Directory
	// Into is the folder that an archive goes below, and is empty for the account's own store.
	Into Path
	// Archives has the folders of the account's archives, which its own store keeps off.
	Archives []Path
	// Passes is the run's filter, which sees both paths of a folder. Without one, all pass.
	Passes func(paths ...[]string) bool
}

// Plan is where the folders of one mailbox go. It is safe for concurrent use.
type Plan struct {
	root        *Folder // of an archive; nil is Zimbra's root
	folders     []*Folder
	bySource    map[string]*Folder
	systems     map[zimbraclient.ID]*Folder
	fileFolders []*Folder
	used        map[string]siblings // by the parent's id

	passes        func(paths ...[]string) bool
	archives      []Path
	previous      map[string]string
	previousNames map[string]bool // folded

	mu       sync.Mutex
	onDemand map[string]*Folder
}

func NewPlan(source []mapi.Folder, options Options) *Plan {
	p := &Plan{
		bySource: map[string]*Folder{}, systems: map[zimbraclient.ID]*Folder{}, used: map[string]siblings{},
		passes: options.Passes, previous: options.Previous, previousNames: map[string]bool{}, onDemand: map[string]*Folder{},
	}
	var top mapi.Folder
	at := slices.IndexFunc(source, func(f mapi.Folder) bool { return f.Role == mapi.RoleTop })
	if at >= 0 {
		top = source[at]
	}
	p.planRoot(options.Into)
	p.reserveNames(top.ID)
	isShared := func(folder mapi.Folder) bool {
		return p.root == nil && shares.Possible(folder.ACL, options.Owner, options.Directory)
	}
	nodes := sourceTree(source, top.ID)
	for _, n := range nodes {
		n.View = viewOfFolder(n.Source)
		n.Shared = isShared(n.Source)
		n.lookUpOverride(options.Overrides)
		p.bySource[n.id] = n.Folder
	}
	if p.root == nil {
		p.archives = options.Archives
		p.assignSystemFolders(nodes)
	}
	p.placeAll(nodes)
	if at >= 0 {
		p.bySource[top.ID] = p.topFolder(top, isShared(top))
	}
	p.planFileFolders()
	for _, folder := range slices.Concat(p.folders, p.fileFolders, slices.Collect(p.Sources()), slices.Collect(maps.Values(p.systems))) {
		p.complete(folder)
	}
	return p
}

// complete sets the fields that follow from the others.
func (p *Plan) complete(folder *Folder) {
	folder.Archived = p.root != nil
	folder.setFlags()
	folder.Excluded = p.passes != nil && !p.passes(folder.SourcePath, folder.EnglishPath)
}

// Folders lists the folders to create, parents first, with the parents that
// overrides need. Those that Home and Holding add are not among them.
func (p *Plan) Folders() []*Folder { return p.folders }

// Sources lists the planned folder of every source folder, in no order.
func (p *Plan) Sources() iter.Seq[*Folder] { return maps.Values(p.bySource) }

// Of gives a source folder's planned folder, or nil for an unknown id.
func (p *Plan) Of(sourceFolderID string) *Folder { return p.bySource[sourceFolderID] }

// below gives the names in use below a folder that has its place.
func (p *Plan) below(parent *Folder) siblings {
	used := p.belowID(parent.ID())
	for _, name := range p.archivesIn(parent) {
		if !used.has(name) {
			used.add(name, nil)
		}
	}
	return used
}

func (p *Plan) belowID(parentID string) siblings {
	if p.used[parentID] == nil {
		p.used[parentID] = siblings{}
	}
	return p.used[parentID]
}

// reserveNames keeps source folders off the names of Zimbra's own folders, and
// off those of the on-demand folders that an earlier run made.
func (p *Plan) reserveNames(topID string) {
	for id, name := range p.previous {
		p.previousNames[names.Fold(name)] = true
		if rest, isOnDemand := strings.CutPrefix(id, onDemandPrefix); isOnDemand {
			_, parentID, _ := strings.Cut(rest, "/") // see onDemandFolder
			p.belowID(parentID).add(name, nil)
		} else if id == topID {
			p.belowID(p.root.ID()).add(name, nil)
		}
	}
	for _, system := range systemFolders {
		p.below(nil).add(system.name, nil)
	}
}

func (n *node) lookUpOverride(overrides *model.Overrides) {
	if overrides.Len() == 0 {
		return
	}
	to, found := overrides.Lookup(n.SourcePath.String())
	if !found {
		to, _ = overrides.Lookup(n.EnglishPath.String())
	}
	for name := range strings.SplitSeq(to, "/") {
		if name = strings.TrimSpace(name); name != "" {
			n.override = append(n.override, name)
		}
	}
	if n.override != nil {
		n.Findings.Add(overridden, "")
	}
}

// assignSystemFolders hands out the system folders, first by role and then by override.
func (p *Plan) assignSystemFolders(nodes []*node) {
	assign := func(n *node, system *systemFolder) {
		if system != nil && p.systems[system.id] == nil {
			n.Name, n.System, n.View = system.name, system.id, system.view
			p.systems[system.id] = n.Folder
			p.below(nil).add(n.Name, n.Folder)
		}
	}
	for _, n := range nodes {
		if n.override == nil {
			assign(n, systemByRole[n.Source.Role])
		}
	}
	for _, n := range nodes {
		if len(n.override) == 1 {
			assign(n, systemByName[names.Fold(n.override[0])])
		}
	}
	for _, system := range systemByName {
		assign(&node{Folder: &Folder{id: addedPrefix + "system/" + system.name}}, system)
	}
}

package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/console/human"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/shares"
)

// Tree is a store's folders, each followed by those below it.
type Tree struct {
	Store   string   `json:"store"`
	Folders []Folder `json:"folders"`
}

// Folder is a source folder, and where it goes.
type Folder struct {
	ID       string       `json:"id"`
	Path     []string     `json:"path"`
	Class    string       `json:"class,omitempty"`
	Role     mapi.Role    `json:"role,omitempty"`
	Target   string       `json:"target"` // empty where the filter leaves it out
	ACL      []Permission `json:"acl,omitempty"`
	Findings finding.List `json:"findings,omitempty"`
}

// Permission is a row of an ACL, with the grant that it becomes, if any.
type Permission struct {
	User    string `json:"user"`
	Mask    uint32 `json:"mask"`
	Grantee string `json:"grantee,omitempty"`
	Rights  string `json:"rights,omitempty"`
}

// Tree reads the folders, and plans them as a first migration would.
func (s *Store) Tree(ctx context.Context) (*Tree, error) {
	defer s.waitingFor("the listing of the Inbox, which names the special folders")()
	listed, err := s.source.Backend().Folders(ctx, func(ctx context.Context, id string) (*mapi.Listing, error) {
		return s.source.Backend().List(ctx, id, mapi.UnknownRows)
	})
	if err != nil {
		return nil, withOwnRemedy(err)
	}
	directory := pipeline.Directory(s.config)
	plan := folders.NewPlan(listed, folders.Options{
		Overrides: pipeline.Overrides(s.config.Overrides.Folders), Owner: s.row.Target, Directory: directory,
		Into: s.row.Into, Archives: s.config.ArchivesIn(s.row.Target),
	})
	tree := &Tree{Store: s.row.Source}
	for _, source := range listed {
		target := plan.Of(source.ID)
		folder := Folder{ID: source.ID, Class: source.Class, Role: source.Role, Path: []string{}, Findings: source.Findings}
		if source.Role != mapi.RoleTop {
			folder.Path = target.SourcePath
			folder.Findings = slices.Concat(source.Findings, target.Findings)
		}
		if s.config.Filter.Folder(target.SourcePath, target.EnglishPath) {
			folder.Target = target.Path().String()
		}
		folder.ACL = permissions(source.ACL, shares.Map(source.ACL, s.row.Target, directory, &folder.Findings))
		tree.Folders = append(tree.Folders, folder)
	}
	tree.Folders = depthFirst(tree.Folders, listed)
	return tree, nil
}

// depthFirst goes by ids, since two folders can have one path.
func depthFirst(all []Folder, listed []mapi.Folder) []Folder {
	children := map[string][]Folder{}
	for i := 1; i < len(all); i++ {
		children[listed[i].ParentID] = append(children[listed[i].ParentID], all[i])
	}
	ordered := []Folder{all[0]}
	var walk func(parent string)
	walk = func(parent string) {
		slices.SortStableFunc(children[parent], func(a, b Folder) int { return strings.Compare(a.name(), b.name()) })
		for _, folder := range children[parent] {
			ordered = append(ordered, folder)
			walk(folder.ID)
		}
	}
	walk("")
	return ordered
}

func (f Folder) name() string {
	if len(f.Path) == 0 {
		return "(top)"
	}
	return f.Path[len(f.Path)-1]
}

func permissions(acl []mapi.Permission, grants []shares.Grant) (all []Permission) {
	for _, row := range acl {
		permission := Permission{User: row.User, Mask: row.Rights}
		if i := slices.IndexFunc(grants, func(g shares.Grant) bool { return g.SourceUser == row.User }); i >= 0 {
			permission.Grantee, permission.Rights = grants[i].Grantee, grants[i].Rights
		}
		all = append(all, permission)
	}
	return all
}

// WriteText prints the tree for a person.
func (t *Tree) WriteText(w io.Writer) {
	writeRow(w, fmt.Sprintf("%s has %s.", t.Store, human.Plural(len(t.Folders)-1, "folder")))
	fmt.Fprintln(w)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	writeRow(table, "FOLDER", "ID", "CLASS", "ROLE", "IN ZIMBRA")
	for _, f := range t.Folders {
		name := strings.Repeat("  ", min(len(f.Path), 20)) + human.Clip(f.name(), 40)
		writeRow(table, name, f.ID, human.Clip(f.Class, 30), string(f.Role), cmp.Or(f.Target, "(left out by the filter)"))
	}
	_ = table.Flush()
	for _, f := range t.Folders {
		f.writeDetails(w)
	}
}

func (f Folder) writeDetails(w io.Writer) {
	if len(f.ACL)+len(f.Findings) == 0 {
		return
	}
	fmt.Fprintln(w)
	writeRow(w, cmp.Or(folders.Path(f.Path).String(), f.name())+" ("+f.ID+")")
	for _, p := range f.ACL {
		grant := "no grant"
		if p.Grantee != "" {
			grant = p.Rights + " for " + p.Grantee
		}
		writeRow(w, fmt.Sprintf("  ACL: %s has 0x%04X, in Zimbra %s", p.User, p.Mask, grant))
	}
	for _, found := range f.Findings {
		writeRow(w, "  "+found.Error())
	}
}

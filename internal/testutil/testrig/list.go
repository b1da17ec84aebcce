package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
)

// row is a line of the mailbox list.
type row struct{ source, target, into string }

// SetRow sends a source to a user's account, below the folder into if there is one.
// It replaces the source's row, or adds one.
func (r *Rig) SetRow(source, user, into string) {
	if r.rowOf(source) < 0 {
		r.rows = append(r.rows, row{source: source})
	}
	r.rows[r.rowOf(source)] = row{source, Address(user), into}
	r.writeList()
}

// RemoveRow takes a source off the list.
func (r *Rig) RemoveRow(source string) {
	r.rows = slices.DeleteFunc(r.rows, func(listed row) bool { return listed.source == source })
	r.writeList()
}

func (r *Rig) rowOf(source string) int {
	return slices.IndexFunc(r.rows, func(listed row) bool { return listed.source == source })
}

func (r *Rig) writeList() {
	list := "source,target,into"
	for _, listed := range r.rows {
		list += fmt.Sprintf("\n%s,%s,%s", listed.source, listed.target, listed.into)
	}
	r.WriteFile("users.csv", list)
}

// File is a .pst file in the list.
type File struct {
	// Name is the file as the list and --mailbox give it.
	Name string
	// Store is what Write writes. Its name makes the file's identity.
	Store *swapsim.Store
	// Written says where the store's folders and items lie, by their ids.
	Written *pstsim.Result

	rig *Rig
}

// AddFile writes a store as a file, and gives it a row as SetRow does.
func (r *Rig) AddFile(name string, store *swapsim.Store, user, into string) *File {
	f := &File{Name: name, Store: store, rig: r}
	f.Write()
	r.SetRow(name, user, into)
	return f
}

// Path gives the file's place on disk.
func (f *File) Path() string { return filepath.Join(f.rig.Dir, f.Name) }

// Write replaces the file with a newer copy, which holds what Store does now.
func (f *File) Write() {
	content := pstsim.FromStore(f.Store)
	content.Earlier = f.Written
	assert.NoError(f.rig.t, os.MkdirAll(filepath.Dir(f.Path()), 0o700))
	written, err := content.Write(f.Path())
	assert.NoError(f.rig.t, err)
	f.Written = written
}

// Rename renames the file on disk and in the list.
func (f *File) Rename(name string) {
	before := f.Path()
	f.rig.rows[f.rig.rowOf(f.Name)].source = name
	f.Name = name
	assert.NoError(f.rig.t, os.Rename(before, f.Path()))
	f.rig.writeList()
}

// Damage spoils one of the store's items until the next Write.
func (f *File) Damage(item string) {
	assert.NoError(f.rig.t, f.Written.Items[item].Blocks[0].Damage(f.Path()))
}

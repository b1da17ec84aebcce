package probe

import (
	"context"
	"errors"
	"slices"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/mapi"
	"e4l2zimbra/pst"
)

// FileServer is the Server of the files' steps.
const FileServer = "files"

// The names of the probes of files.
const (
	fileProbe        = "file"
	fileFoldersProbe = "file's folders"
	fileItemsProbe   = "file's items"
)

func fileSteps() []Step {
	return []Step{
		{Server: FileServer, Name: fileProbe},
		{Server: FileServer, Name: fileFoldersProbe, DependsOn: fileProbe},
		{Server: FileServer, Name: fileItemsProbe, DependsOn: fileFoldersProbe},
	}
}

// File is what a file holds. One that was refused has no Format.
type File struct {
	Source  string `json:"source"`
	Format  string `json:"format,omitempty"`
	Folders int    `json:"folders"`
	Items   int    `json:"items"`
}

// fileSample is what is read of one file.
type fileSample struct {
	File
	identity string
	log      Log
}

// ProbeFiles probes those of the Mailboxes that are files, a few at a time.
func (r *Runner) ProbeFiles(ctx context.Context) {
	rows := slices.DeleteFunc(slices.Clone(r.Mailboxes), func(row config.Mailbox) bool { return row.File == "" })
	samples := InParallel(rows, r.Config.Limits.ParallelMailboxes, func(row config.Mailbox) *fileSample {
		defer r.WaitingFor("the file " + row.Source)()
		sample := &fileSample{Source: row.Source}
		sample.log.Try(fileProbe, row.Source, "", r.withFile(row, func(file *pst.File) error { return sample.read(ctx, file) }))
		return sample
	})
	for i, sample := range samples {
		r.result.Files = append(r.result.Files, sample.File)
		r.Log = append(r.Log, sample.log...)
		for j, other := range samples[:i] {
			if rows[j].Target == rows[i].Target && sample.Items > 0 && other.Items > 0 {
				r.compareFiles(rows[j], rows[i], other.identity, sample.identity)
			}
		}
	}
}

func (r *Runner) withFile(row config.Mailbox, use func(*pst.File) error) (err error) {
	defer triage.Contain(&err)
	file, err := pst.Open(row.File, r.Config.Source.CodePage)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// compareFiles finds two rows that would bring the same items into one account.
func (r *Runner) compareFiles(a, b config.Mailbox, identityOfA, identityOfB string) {
	continues := func(row config.Mailbox, identity string) bool {
		return r.withFile(row, func(file *pst.File) error { return file.Continues(identity) }) == nil
	}
	switch {
	case identityOfA == identityOfB:
		r.Log.Note("", listedTwice.With("%s is the same as %s", a.Source, b.Source))
	case continues(a, identityOfB):
		r.Log.Note("", listedTwice.With("%s is older than %s", b.Source, a.Source))
	case continues(b, identityOfA):
		r.Log.Note("", listedTwice.With("%s is older than %s", a.Source, b.Source))
	}
}

// read lists every folder, which is quick in a file, and reads a few items.
func (s *fileSample) read(ctx context.Context, file *pst.File) (err error) {
	if s.identity, err = file.Identity(ctx); err != nil {
		return err
	}
	list := func(ctx context.Context, id string) (*mapi.Listing, error) {
		return file.List(ctx, id, mapi.UnknownRows)
	}
	tree, err := file.Folders(ctx, list)
	if err != nil {
		return err
	}
	s.Format, s.Folders = file.Format(), len(tree)-1
	var items []string
	for _, folder := range tree {
		listing, err := list(ctx, folder.ID)
		if err == nil {
			rows := slices.DeleteFunc(listing.Rows, func(row mapi.Row) bool { return row.Flags&mapi.FlagAssociated != 0 })
			s.Items += len(rows) + listing.Missing
			items = append(items, source.SampleItems(rows)...)
		}
		if err == nil && listing.Shortfall != nil {
			err = *listing.Shortfall
		}
		s.log.Try(fileFoldersProbe, s.Source, folder.ID, err)
	}
	for _, id := range items[:min(len(items), maxItems)] {
		_, err := file.Item(ctx, id, &spool{room: spoolSize})
		if errors.Is(err, errEnough) {
			err = nil
		}
		s.log.Try(fileItemsProbe, s.Source, id, err)
	}
	return nil
}

// Package export is the command that writes each item as a file, with all of its
// source properties beside it.
package export

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/stream"
)

// Run saves every item below dir. The report is nil if the run could not begin.
func Run(ctx context.Context, setup pipeline.Setup, dir string) (*report.Report, error) {
	run, err := pipeline.Connect(ctx, setup)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	recorder, err := report.NewRecorder(setup.Report(report.Export))
	if err != nil {
		return nil, err
	}
	return recorder.Finish(run.Run(ctx, recorder, directory{root}))
}

// directory is the sink. No name can lead out of it.
type directory struct{ root *os.Root }

// Open implements sink.Sink.
func (d directory) Open(_ context.Context, job *sink.Job) (sink.Mailbox, error) {
	return &mailbox{root: d.root, job: job}, nil
}

type mailbox struct {
	sink.Immediate
	root *os.Root
	job  *sink.Job
	// dirs has each source folder's directory, by the folder's id.
	dirs map[string]string
	// taken holds the paths in use, as macOS and Windows compare them.
	taken map[string]bool
	// twins are the items whose id alone would be the name of another's files.
	twins sync.Map
}

// Prepare makes the folders, the empty ones too.
func (m *mailbox) Prepare(_ context.Context, plan *folders.Plan) error {
	m.dirs, m.taken = map[string]string{"": fileName(m.job.Source)}, map[string]bool{}
	sources := slices.DeleteFunc(slices.Clone(plan.Folders()), func(folder *folders.Folder) bool { return folder.ID() != folder.Source.ID })
	slices.SortFunc(sources, func(a, b *folders.Folder) int {
		return cmp.Or(cmp.Compare(len(a.SourcePath), len(b.SourcePath)), cmp.Compare(a.ID(), b.ID()))
	})
	for _, folder := range sources {
		dir := path.Join(m.dirOf(folder.Source.ParentID), folderName(folder.Source.Name))
		if !m.claim(dir) {
			dir += "~" + finding.NewKey(m.job.Source, folder.ID()).String()
		}
		if m.dirs[folder.ID()] = dir; !folder.Excluded {
			if err := m.root.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
	}
	return m.root.MkdirAll(m.dirs[""], 0o700)
}

func (m *mailbox) dirOf(folderID string) string { return cmp.Or(m.dirs[folderID], m.dirs[""]) }

func (m *mailbox) claim(name string) (free bool) {
	folded := norm.NFC.String(strings.ToLower(name))
	free, m.taken[folded] = !m.taken[folded], true
	return free
}

// Wants settles names in the listing's order, which is the same on every run.
func (m *mailbox) Wants(_ context.Context, ref sink.Ref) sink.Need {
	if ref.FilesOf != "" {
		return sink.Nothing // they lie beside their contact
	}
	if !m.claim(path.Join(m.dirOf(ref.Folder.Source.ID), fileName(ref.Row.ID)+".json")) {
		m.twins.Store(ref.Key, nil)
	}
	return sink.Content
}

// Put implements sink.Mailbox.
func (m *mailbox) Put(_ context.Context, parcel *sink.Parcel) {
	defer parcel.Release()
	err := m.write(parcel)
	if err == nil {
		m.job.Report.Item(parcel.Line(report.Migrated))
		return
	}
	verdict := triage.Sort(err)
	if m.job.Report.Item(parcel.Line(report.Failed, verdict.Finding)); verdict.Class > triage.ItemFails {
		m.job.Stop(err)
	}
}

func (m *mailbox) write(parcel *sink.Parcel) (err error) {
	defer triage.Contain(&err)
	stem := fileName(parcel.Row.ID)
	if _, isTwin := m.twins.Load(parcel.Key); isTwin {
		stem += "~" + parcel.Key.String()
	}
	dir, err := m.root.OpenRoot(m.dirOf(parcel.Folder.Source.ID))
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, file := range filesOf(parcel, stem) {
		if err := writeFile(dir, file); err != nil {
			return err
		}
	}
	return nil
}

type file struct {
	name  string
	write func(io.Writer) error
}

func filesOf(parcel *sink.Parcel, stem string) []file {
	files := []file{{stem + ".json", func(w io.Writer) error { return mail.WriteProperties(w, parcel.Source) }}}
	var attached []string
	attach := func(name string, content stream.Content) {
		attached = append(attached, fmt.Sprintf("%s.files/%d-%s", stem, len(attached)+1, fileName(name)))
		files = append(files, file{attached[len(attached)-1], content.Write})
	}
	switch {
	case parcel.Message != nil:
		return append(files, file{stem + ".eml", parcel.Message.MIME.Write})
	case parcel.Card != nil:
		if photo := parcel.Card.Photo(); photo != nil {
			attach(photo.Name, photo.Content)
		}
		for _, held := range parcel.Card.Files() {
			attach(held.Name, held.Content)
		}
		return append(files, file{stem + ".vcf", parcel.Card.WriteVCard})
	default:
		entry := parcel.Entry
		for _, held := range entry.Files() {
			attach(held.Name, held.Content)
		}
		return append(files, file{stem + ".ics", func(w io.Writer) error {
			return entry.WriteICS(w, cmp.Or(entry.SharedUID, entry.OwnUID), func(i int) string { return attached[i] })
		}})
	}
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// writeFile gives a file its name only once it is whole.
func writeFile(dir *os.Root, f file) error {
	if parent := path.Dir(f.name); parent != "." {
		if err := dir.MkdirAll(parent, 0o700); err != nil {
			return err
		}
	}
	partial := f.name + ".part"
	out, err := dir.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(out)
	if err := cmp.Or(f.write(buffer), buffer.Flush(), out.Close()); err != nil {
		return errors.Join(err, dir.Remove(partial))
	}
	return dir.Rename(partial, f.name)
}

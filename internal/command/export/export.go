// Package export is the command that writes each item as a file, with all of its
// source properties beside it.
package export

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"sync"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/engine/pipeline"
	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/internal/engine/triage"
	"e4l2zimbra/internal/report"
	"e4l2zimbra/mapping/folders"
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
	recorder, err := report.NewWriter(setup.Report(report.Export))
	if err != nil {
		return nil, err
	}
	return recorder.Finish(run.Run(ctx, recorder.Recorder, directory{root, setup.Config.Mailboxes}))
}

// directory is the sink. No name can lead out of it.
type directory struct {
	root *os.Root
	rows []config.Mailbox
}

// Open implements sink.Sink.
func (d directory) Open(_ context.Context, job *sink.Job) (sink.Mailbox, error) {
	return &mailbox{root: d.root, job: job, dirs: map[string]string{"": storeName(job.Mailbox, d.rows)}, taken: map[string]bool{}}, nil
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
	sources := slices.DeleteFunc(slices.Clone(plan.Folders()), (*folders.Folder).IsAdded)
	slices.SortFunc(sources, func(a, b *folders.Folder) int {
		return cmp.Or(cmp.Compare(len(a.SourcePath), len(b.SourcePath)), cmp.Compare(a.ID(), b.ID()))
	})
	for _, folder := range sources {
		dir := path.Join(m.dirOf(folder.Source.ParentID), folderName(folder.Source.Name))
		if !m.claim(dir) {
			dir += "~" + finding.NewKey(m.job.Store(), folder.ID()).String()
		}
		m.dirs[folder.ID()] = dir
		if !folder.Excluded {
			if err := m.root.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
	}
	return m.root.MkdirAll(m.dirs[""], 0o700)
}

func (m *mailbox) dirOf(folderID string) string { return cmp.Or(m.dirs[folderID], m.dirs[""]) }

func (m *mailbox) claim(name string) (free bool) {
	folded := fold(name)
	free = !m.taken[folded]
	m.taken[folded] = true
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
func (m *mailbox) Put(_ context.Context, mapped *sink.MappedItem) {
	defer mapped.Release()
	err := m.write(mapped)
	if err == nil {
		m.job.Report.Item(mapped.ReportItem(report.Migrated))
		return
	}
	verdict := triage.Sort(err)
	m.job.Report.Item(mapped.ReportItem(report.Failed, verdict.Finding))
	if triage.Stops(err) {
		m.job.Stop(err)
	}
}

func (m *mailbox) write(mapped *sink.MappedItem) (err error) {
	defer triage.Contain(&err)
	stem := fileName(mapped.Row.ID)
	if _, isTwin := m.twins.Load(mapped.Key); isTwin {
		stem += "~" + mapped.Key.String()
	}
	dir, err := m.root.OpenRoot(m.dirOf(mapped.Folder.Source.ID))
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, file := range filesOf(mapped, stem) {
		if err := writeFile(dir, file); err != nil {
			return err
		}
	}
	return nil
}

package export

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"sync"

	"e4l2zimbra/internal/engine/sink"
	"e4l2zimbra/mapping/mail"
	"e4l2zimbra/stream"
)

type file struct {
	name  string
	write func(io.Writer) error
}

func filesOf(mapped *sink.MappedItem, stem string) []file {
	files := []file{{stem + ".json", func(w io.Writer) error { return mail.WriteProperties(w, mapped.Source) }}}
	var attached []string
	attach := func(name string, content stream.Content) {
		attached = append(attached, fmt.Sprintf("%s.files/%d-%s", stem, len(attached)+1, fileName(name)))
		files = append(files, file{attached[len(attached)-1], content.Write})
	}
	switch {
	case mapped.Message != nil:
		return append(files, file{stem + ".eml", mapped.Message.MIME.Write})
	case mapped.Card != nil:
		if photo := mapped.Card.Photo; photo != nil {
			attach(photo.Name, photo.Content)
		}
		for _, held := range mapped.Card.Files {
			attach(held.Name, held.Content)
		}
		return append(files, file{stem + ".vcf", mapped.Card.WriteVCard})
	default:
		entry := mapped.Entry
		for _, held := range entry.Files {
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

package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// member is a file in an archive. It has no owner and no date of its own.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// fixedDate is that of every member: the earliest that a zip file can hold in any zone.
var fixedDate = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

// readManuals gives what ships beside the program, in a fixed order.
func readManuals(repository fs.FS) (manuals []member, _ error) {
	for _, top := range []string{"README.md", "CHANGELOG.md", "config.example.yaml", "docs"} {
		err := fs.WalkDir(repository, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(repository, name)
			manuals = append(manuals, member{name, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return manuals, nil
}

func writeTarGz(out io.Writer, top string, members []member) error {
	compressor := gzip.NewWriter(out)
	archive := tar.NewWriter(compressor)
	for _, m := range members {
		header := &tar.Header{Name: path.Join(top, m.name), Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: fixedDate}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(m.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

func writeZip(out io.Writer, top string, members []member) error {
	archive := zip.NewWriter(out)
	for _, m := range members {
		header := &zip.FileHeader{Name: path.Join(top, m.name), Method: zip.Deflate, Modified: fixedDate}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(m.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

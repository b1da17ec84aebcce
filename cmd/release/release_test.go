package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"e4l2zimbra/internal/testutil/assert"
)

// repository has the product's layout around a program that compiles in a moment.
var repository = fstest.MapFS{
	"go.mod":                 {Data: []byte("module e4l2zimbra\n")},
	"cmd/e4l2zimbra/main.go": {Data: []byte("package main\nvar version string\nfunc main() { print(version) }\n")},
	"README.md":              {Data: []byte("readme")},
	"CHANGELOG.md":           {Data: []byte("changes")},
	"config.example.yaml":    {Data: []byte("example")},
	"config.yaml":            {Data: []byte("the builder's own passwords")},
	"docs/runbook.md":        {Data: []byte("runbook")},
}

func TestArchiveOfThisPlatform(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the archive is a zip file")
	}
	build := func() (out, sums string) {
		r := release{t.TempDir(), t.TempDir(), "v1.2.3", []string{runtime.GOOS + "/" + runtime.GOARCH}}
		assert.NoError(t, os.CopyFS(r.root, repository))
		_, err := r.build()
		assert.NoError(t, err)
		text, err := os.ReadFile(filepath.Join(r.out, "SHA256SUMS"))
		assert.NoError(t, err)
		return r.out, string(text)
	}
	out, sums := build()
	if _, again := build(); again != sums {
		t.Errorf("a build in another folder gives %q, not %q", again, sums)
	}
	top := fmt.Sprintf("e4l2zimbra_v1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	archive, err := os.ReadFile(filepath.Join(out, top+".tar.gz"))
	assert.NoError(t, err)
	if want := fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), top); sums != want {
		t.Errorf("SHA256SUMS is %q, want %q", sums, want)
	}

	assert.NoError(t, exec.Command("tar", "-C", out, "-xzf", filepath.Join(out, top+".tar.gz")).Run())
	checkManuals(t, os.DirFS(out), top)
	if version, err := exec.Command(filepath.Join(out, top, product)).CombinedOutput(); string(version) != "v1.2.3" {
		t.Errorf("the program says %q (%v), want its version", version, err)
	}
}

func TestZip(t *testing.T) {
	manuals, err := readManuals(repository)
	assert.NoError(t, err)
	var packed bytes.Buffer
	assert.NoError(t, writeZip(&packed, "top", manuals))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	assert.NoError(t, err)
	checkManuals(t, archive, "top")
}

func checkManuals(t *testing.T, unpacked fs.FS, top string) {
	t.Helper()
	for name, want := range map[string]string{
		"README.md": "readme", "CHANGELOG.md": "changes", "config.example.yaml": "example", "docs/runbook.md": "runbook", "config.yaml": "", "go.mod": "",
	} {
		if got, _ := fs.ReadFile(unpacked, top+"/"+name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for cause, r := range map[string]release{
		"no version": {version: "v1 -X main.other=2", platforms: allPlatforms},
		"plan9/386":  {version: "v1", platforms: []string{"plan9/386"}},
		"README.md":  {version: "v1", platforms: allPlatforms},
	} {
		r.root, r.out = t.TempDir(), t.TempDir()
		if _, err := r.build(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v, want %q named", r, err, cause)
		}
	}
}

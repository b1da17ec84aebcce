// Command release builds the archives of a release, and their checksums.
// The same sources and Go version always give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const product = "e4l2zimbra"

var allPlatforms = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

// A version goes into file names and linker flags as it is.
var versionForm = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+-]*$`)

type release struct {
	root, out, version string
	platforms          []string
}

func main() {
	platforms := flag.String("platforms", strings.Join(allPlatforms, ","), "build only for this `LIST`")
	out := flag.String("out", "dist", "write into `DIR`")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage, at the top of the repository: go run ./cmd/release [flags] VERSION")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	sums, err := release{".", *out, flag.Arg(0), strings.Split(*platforms, ",")}.build()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
	fmt.Print(sums)
}

// build writes an archive for each platform, and gives the text of SHA256SUMS.
func (r release) build() (string, error) {
	if err := r.validate(); err != nil {
		return "", err
	}
	manuals, err := readManuals(os.DirFS(r.root))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return "", err
	}
	var sums strings.Builder
	for _, platform := range r.platforms {
		name, archive, err := r.pack(platform, manuals)
		if err != nil {
			return "", fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(r.out, name), archive, 0o644); err != nil {
			return "", err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return sums.String(), os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

func (r release) validate() error {
	if !versionForm.MatchString(r.version) {
		return fmt.Errorf("%q is no version such as v1.2.0", r.version)
	}
	for _, platform := range r.platforms {
		if !slices.Contains(allPlatforms, platform) {
			return fmt.Errorf("%q is not one of %s", platform, strings.Join(allPlatforms, ", "))
		}
	}
	return nil
}

func (r release) pack(platform string, manuals []member) (name string, archive []byte, err error) {
	system, architecture, _ := strings.Cut(platform, "/")
	program := member{name: product, mode: 0o755}
	extension := ".tar.gz"
	write := writeTarGz
	if system == "windows" {
		program.name = product + ".exe"
		extension = ".zip"
		write = writeZip
	}
	program.data, err = r.compile(system, architecture)
	if err != nil {
		return "", nil, err
	}
	top := strings.Join([]string{product, r.version, system, architecture}, "_")
	var packed bytes.Buffer
	err = write(&packed, top, append([]member{program}, manuals...))
	return top + extension, packed.Bytes(), err
}

func (r release) compile(system, architecture string) ([]byte, error) {
	dir, err := os.MkdirTemp("", product+"-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, product)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X main.version="+r.version, "-o", program, "./cmd/"+product)
	// The oldest instruction sets, whatever the builder's own settings are.
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0")
	build.Dir = r.root
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return os.ReadFile(program)
}

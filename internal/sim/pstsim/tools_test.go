package pstsim_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	netmail "net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/testutil/scale"
)

// run runs one of the two independent readers in a new directory, and gives that.
func run(t *testing.T, tool string, args ...string) (dir string) {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		if scale.Full() {
			t.Fatalf("install the packages pff-tools and pst-utils: %v", err)
		}
		t.Skip(err)
	}
	command := exec.CommandContext(t.Context(), tool, args...)
	command.Dir = t.TempDir()
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return command.Dir
}

// contents is what a reader found, in no order.
type contents struct{ Subjects, Attachments []string }

func (c *contents) addAttachment(content io.Reader) {
	digest := sha256.New()
	must(io.Copy(digest, content))
	c.Attachments = append(c.Attachments, fmt.Sprintf("%x", digest.Sum(nil)))
}

func (c *contents) addBag(item *bag.Bag) {
	c.Subjects = append(c.Subjects, item.Text(tagSubject))
	for _, a := range item.Attachments {
		if a.Embedded != nil {
			c.addBag(a.Embedded)
		} else {
			c.addAttachment(a.Get(tagAttachData).(bag.Stream).Reader())
		}
	}
}

func (c *contents) addFolder(f *pstsim.Folder, hidden bool) {
	for _, item := range f.Items {
		if hidden || item.Bag.Int(tagFlags)&0x40 == 0 {
			c.addBag(item.Bag)
		}
	}
	for _, child := range f.Folders {
		c.addFolder(child, hidden)
	}
}

func eachFile(dir string, visit func(path string, content []byte)) {
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, must(os.ReadFile(path)))
		}
		return err
	}))
}

var subjectLine = regexp.MustCompile(`(?m)^Subject:\t+(.*)$`)

func pffexport(t *testing.T, path string, args ...string) (found contents) {
	t.Helper()
	dir := run(t, "pffexport", append(args, "-q", "-t", "out", path)...)
	eachFile(dir, func(path string, content []byte) {
		if strings.HasSuffix(path, "data.bin") {
			found.addAttachment(bytes.NewReader(content))
		} else if match := subjectLine.FindSubmatch(content); match != nil {
			found.Subjects = append(found.Subjects, string(match[1]))
		}
	})
	return found
}

func readpst(t *testing.T, path string) (found contents) {
	t.Helper()
	dir := run(t, "readpst", "-j", "0", "-e", "-q", path)
	eachFile(dir, func(_ string, content []byte) { found.addMessage(bytes.NewReader(content)) })
	return found
}

func (c *contents) addMessage(content io.Reader) {
	message := must(netmail.ReadMessage(content))
	c.Subjects = append(c.Subjects, must(new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))))
	_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	parts := multipart.NewReader(message.Body, params["boundary"])
	for {
		part, err := parts.NextPart()
		switch {
		case err != nil:
			return
		case part.FileName() == "data.bin":
			c.addAttachment(base64.NewDecoder(base64.StdEncoding, part))
		case part.Header.Get("Content-Type") == "message/rfc822":
			c.addMessage(part)
		}
	}
}

func compare(t *testing.T, file *pstsim.File, tool string, found contents) {
	t.Helper()
	var want contents
	want.addFolder(&file.Top, tool == "readpst") // which does not tell hidden items from others
	for _, list := range [][]string{want.Subjects, want.Attachments, found.Subjects, found.Attachments} {
		slices.Sort(list)
	}
	if diff := cmp.Diff(want, found); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", tool, diff)
	}
}

func readWithBoth(t *testing.T, file *pstsim.File) *pstsim.Result {
	t.Helper()
	path, result := write(t, file)
	compare(t, file, "pffexport", pffexport(t, path))
	compare(t, file, "readpst", readpst(t, path))
	return result
}

// sample has values on both sides of each limit of size.
func sample() *pstsim.File {
	file := withInbox(
		mail("RE: Offer", attachment(1), attachment(3580), attachment(3581)),
		mail("Blocks", attachment(8176), attachment(8177), attachment(8180), attachment(8181), attachment(300_000)),
		mail("FW: Outer", &bag.Bag{Embedded: mail("Inner", attachment(9000))}),
		mail("Hidden").Set(tagFlags, 0x40),
	)
	file.Top.AddFolder("Projects", "IPF.Note").AddFolder("North", "IPF.Note").Add(mail("Plan"))
	file.Outside = []*pstsim.Folder{{Name: "Reminders", Search: true, Finds: []string{"/Inbox#0"}}}
	return file
}

func eachFormat(t *testing.T, test func(t *testing.T, ansi bool)) {
	t.Run("Unicode", func(t *testing.T) { test(t, false) })
	t.Run("ANSI", func(t *testing.T) { test(t, true) })
}

func TestToolsReadEachEncoding(t *testing.T) {
	eachFormat(t, func(t *testing.T, ansi bool) {
		for _, encoding := range []pstsim.Encoding{pstsim.Permute, pstsim.Cyclic, pstsim.Plain} {
			file := sample()
			file.ANSI = ansi
			file.Encoding = encoding
			file.Password = "secret"
			readWithBoth(t, file)
		}
	})
}

func TestToolsReadOST(t *testing.T) {
	file := sample()
	file.OST = true
	readWithBoth(t, file)
}

func TestToolsReadAboveFourGiB(t *testing.T) {
	file := sample()
	file.Hole = 4 << 30
	result := readWithBoth(t, file)
	if offset := result.Items["/Inbox#0"].Blocks[0].Offset; offset < file.Hole {
		t.Errorf("the first item lies at %d", offset)
	}
}

func TestToolsReadLargeValue(t *testing.T) {
	scale.FullOnly(t)
	eachFormat(t, func(t *testing.T, ansi bool) {
		file := withInbox(mail("Large", attachment(33<<20))) // past the first free map, too
		file.ANSI = ansi
		readWithBoth(t, file)
	})
}

func TestToolsReadLongTable(t *testing.T) {
	eachFormat(t, func(t *testing.T, ansi bool) {
		file := withInbox()
		file.ANSI = ansi
		for i := range scale.Count(80, 3000) {
			file.Top.Folders[0].Add(mail(fmt.Sprint("Mail ", i, strings.Repeat(" long", 100))))
		}
		readWithBoth(t, file)
	})
}

// Recipients make a longer table than items could without the tool's writing a directory for each.
func TestPffexportReadsEveryRow(t *testing.T) {
	item := mail("To all")
	var want []string
	for i := range scale.Count(1000, 100_000) {
		want = append(want, fmt.Sprint("Person ", i))
		item.Recipients = append(item.Recipients, bag.New().Set(tagName, want[i]).Set(0x0C150003, 1))
	}
	path, _ := write(t, withInbox(item))
	dir := run(t, "pffexport", "-q", "-t", "out", path)
	text := must(os.ReadFile(filepath.Join(dir, "out.export/Top of Personal Folders/Inbox/Message00001/Recipients.txt")))
	var got []string
	for _, match := range regexp.MustCompile(`(?m)^Display name:\t+(.*)$`).FindAllSubmatch(text, -1) {
		got = append(got, string(match[1]))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %d recipients, want %d in their order", len(got), len(want))
	}
}

// readpst cannot follow a list of subnodes that has two levels.
func TestPffexportReadsManySubnodes(t *testing.T) {
	eachFormat(t, func(t *testing.T, ansi bool) {
		item := mail("Many")
		for size := range int64(700) {
			item.Attachments = append(item.Attachments, attachment(size+1))
		}
		file := withInbox(item)
		file.ANSI = ansi
		path, _ := write(t, file)
		compare(t, file, "pffexport", pffexport(t, path))
	})
}

func TestPffexportReadsCodePages(t *testing.T) {
	for page, subject := range map[int]string{1251: "Привет", 1252: "Grüße für 5 €", 932: "見積書"} {
		file := withInbox(mail(subject))
		file.ANSI = true
		file.CodePage = page
		path, _ := write(t, file)
		compare(t, file, "pffexport", pffexport(t, path, "-c", fmt.Sprint("windows-", page)))
	}
}

func TestPffexportReadsNamedProperties(t *testing.T) {
	item := mail("Named").SetNamed(bag.Task, 0x8101, bag.Int32, 2).
		Put(bag.Key{Set: bag.PublicStrings, Name: "Odd", Type: bag.Bool}, true).
		Put(bag.Key{Set: bag.Common, Name: "Colour", Type: bag.Unicode}, "red")
	path, _ := write(t, withInbox(item))
	dir := run(t, "pffexport", "-q", "-d", "-t", "out", path)
	values := string(must(os.ReadFile(filepath.Join(dir, "out.export/Top of Personal Folders/Inbox/Message00001/ItemValues.txt"))))
	for _, name := range []string{"0x00008101", "Odd", "Colour"} {
		if !regexp.MustCompile(`Maps to entry.*\t` + name + `\n`).MatchString(values) {
			t.Errorf("no property is named %s:\n%s", name, values)
		}
	}
}

func TestPffexportReadsStore(t *testing.T) {
	store := company.Mixed(1, 40)
	path, result := write(t, pstsim.FromStore(store))
	dir := run(t, "pffexport", "-q", "-t", "out", path)
	exported := must(filepath.Glob(filepath.Join(dir, "out.export/Top of Personal Folders/*/*[0-9]")))
	if len(exported) != store.Len() || len(result.Items) != store.Len() {
		t.Errorf("%d items were written and %d exported, want %d", len(result.Items), len(exported), store.Len())
	}
}

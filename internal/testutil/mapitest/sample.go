package mapitest

import (
	"path/filepath"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

// Sample is one recorded item.
type Sample struct {
	Name     string // such as "mail/NAME"
	Path     string // of the bag, for Load
	WantPath string
	Want     Want
}

// Samples lists the recorded items of the given kinds (mail, post, meeting,
// appointment, task, contact, distlist, note, journal), or of all kinds.
func Samples(t testing.TB, kinds ...string) []Sample {
	t.Helper()
	return samplesIn(t, shareddata.Dir(t, "outlook"), kinds)
}

// Faults lists small mails, each of a kind that converters get wrong.
func Faults(t testing.TB) []Sample {
	t.Helper()
	return samplesIn(t, shareddata.Dir(t, "faults"), nil)
}

func samplesIn(t testing.TB, dir string, kinds []string) []Sample {
	t.Helper()
	if len(kinds) == 0 {
		kinds = []string{"*"}
	}
	var samples []Sample
	for _, kind := range kinds {
		wants, err := filepath.Glob(filepath.Join(dir, kind, "*.want.json"))
		if err != nil || len(wants) == 0 {
			t.Fatalf("no samples of kind %q in %s (%v)", kind, dir, err)
		}
		for _, want := range wants {
			path := strings.TrimSuffix(want, ".want.json") + ".json"
			sample := Sample{Name: filepath.Base(filepath.Dir(path)) + "/" + baseName(path), Path: path, WantPath: want}
			readJSON(t, want, &sample.Want)
			samples = append(samples, sample)
		}
	}
	return samples
}

// Each runs check as a subtest on every sample of the given kinds, or of all.
func Each(t *testing.T, check func(t *testing.T, item *mapi.Item, want Want), kinds ...string) {
	t.Helper()
	for _, sample := range Samples(t, kinds...) {
		t.Run(sample.Name, func(t *testing.T) { check(t, Load(t, sample.Path), sample.Want) })
	}
}

// WithBodyForm gives a copy of the item that has only one of Want.BodyForms.
func WithBodyForm(item *mapi.Item, form string) *mapi.Item {
	forms := map[pid.ID]bool{
		pid.Body:          form == "text",
		pid.HTML:          form == "html",
		pid.RTFCompressed: strings.HasSuffix(form, "rtf"),
	}
	reduced := *item
	reduced.Props = mapi.Props{}
	for id, value := range item.Props {
		if keep, isBody := forms[id]; keep || !isBody {
			reduced.Props[id] = value
		}
	}
	return &reduced
}

// HasPhrase reports whether plain text holds one of Want.BodyPhrases, whatever
// the white space in either.
func HasPhrase(text, phrase string) bool {
	return strings.Contains(collapse(text), collapse(phrase))
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

func baseName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".json") }

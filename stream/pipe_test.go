package stream

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestPipeGivesOnlyTheWritersOwnError(t *testing.T) {
	for name, test := range map[string]struct {
		finish func(io.Writer) error
		want   string
	}{
		"finished": {func(io.Writer) error { return nil }, "<nil>"},
		"failed":   {func(io.Writer) error { return errors.New("disk") }, "disk"},
		"panicked": {func(io.Writer) error { panic("bug") }, "internal error: bug"},
		"stopped": {func(w io.Writer) error {
			_, err := io.WriteString(w, "more than is read")
			return fmt.Errorf("writing: %s", err.Error())
		}, "<nil>"},
	} {
		reader := Pipe(func(w io.Writer) error {
			_, _ = io.WriteString(w, "abc")
			return test.finish(w)
		})
		read, readErr := io.ReadAll(io.LimitReader(reader, 5))
		for _, err := range []error{readErr, reader.Close(), reader.Close()} {
			if fmt.Sprint(err) != test.want || string(read[:3]) != "abc" {
				t.Errorf("%s: read %q with error %v, want %s", name, read, err, test.want)
			}
		}
	}
}

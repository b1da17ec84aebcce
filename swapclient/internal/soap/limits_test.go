package soap

import (
	"errors"
	"strings"
	"testing"
)

func TestWhatIsHeldIsBounded(t *testing.T) {
	for _, content := range []string{"<v><i>a</i></v>", `<v id="a">a</v>`, `<v href="#later"/>`} {
		r := newReader(strings.NewReader(envelope(content)))
		r.held = MaxHeld
		if err := r.envelope(func() error { _, err := r.value(); return err }); !errors.As(err, new(LimitError)) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestRepeatedChunksCannotPassTheLargestValue(t *testing.T) {
	half := piece{size: MaxLargeValue / 2}
	if err := new(largeDecoder).expand([]piece{half, half}, 0); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := new(largeDecoder).expand([]piece{half, half, {size: 1}}, 0); !errors.Is(err, ErrLargeValue) {
		t.Errorf("past it: %v", err)
	}
}

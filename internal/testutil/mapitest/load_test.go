package mapitest

import (
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestSamplesLoadInTheirCodePage(t *testing.T) {
	Each(t, func(t *testing.T, item *mapi.Item, want Want) {
		if got := item.Props.Text(pid.MessageClass); want.Class != "" && got != want.Class {
			t.Errorf("class %q, want %q", got, want.Class)
		}
		if want.CodePage != 0 && item.CodePage != want.CodePage {
			t.Errorf("code page %d, want %d", item.CodePage, want.CodePage)
		}
	})
}

package mapping

import (
	"fmt"
	"strings"
	"testing"

	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestEveryKindOfItemUnpacksItsObjects(t *testing.T) {
	dropped := mapitest.CompoundFile(t, map[string][]byte{"\x01Ole10Native": mapitest.Counted(mapitest.Package("list.txt", "list.txt", "a", ""))})
	for _, class := range []string{"IPM.StickyNote", "IPM.Contact", "IPM.Appointment", "IPM.Task"} {
		got, err := Map(&mapi.Item{
			Props: mapi.Props{
				pid.MessageClass: class, pid.Subject: "S", pid.CreationTime: noon, pid.AppointmentStartWhole: noon,
				pid.RTFCompressed: mapi.BlobOf(fmt.Appendf(nil, `{\rtf1 See {\pict\dibitmap0 %x}}`, mapitest.RedOverBlue())),
			},
			Attachments: []mapi.Attachment{{Props: mapi.Props{pid.AttachMethod: int64(mapi.AttachOLE), pid.AttachData: mapi.BlobOf(dropped)}}},
		}, testContext)
		if err != nil {
			t.Fatal(err)
		}
		var written strings.Builder
		switch {
		case got.Card != nil:
			err = got.Card.WriteVCard(&written)
		case got.Entry != nil:
			err = got.Entry.Parts("uid", "")[0].Default.MIME.Write(&written)
		default:
			err = got.Message.MIME.Write(&written)
		}
		text := strings.ReplaceAll(written.String(), "\r\n ", "")
		if err != nil || !strings.Contains(text, "list.txt") || !strings.Contains(text, "picture-1.png") || got.Card == nil && !strings.Contains(text, `<img src="cid:picture-1-`) {
			t.Errorf("%s gives %s (%v)", class, text, err)
		}
	}
}

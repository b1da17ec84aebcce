package mail_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"io"
	"regexp"
	"strings"
	"testing"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/testutil/mapitest"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mail"
)

func richText(content string) mapi.Blob { return blob(`{\rtf1\ansi ` + content + "}") }

func object(t *testing.T, position int64, stream string, data []byte) mapi.Attachment {
	return mapi.Attachment{Props: mapi.Props{
		pid.AttachMethod: int64(mapi.AttachOLE), pid.DisplayName: "Object", pid.RenderingPosition: position,
		pid.AttachData: mapi.BlobOf(mapitest.CompoundFile(t, map[string][]byte{stream: data})),
	}}
}

var (
	imageTag = regexp.MustCompile(`<img src="cid:([^"]*)"[^>]*>`)
	otherTag = regexp.MustCompile(`<[^>]*>|\r\n`)
)

// shown gives the text of the HTML, with a bar after each paragraph and the name of each picture in braces.
func shown(got converted) string {
	html := imageTag.ReplaceAllStringFunc(got.HTML, func(tag string) string {
		for _, file := range got.Files {
			if file.Related && file.ContentID == imageTag.FindStringSubmatch(tag)[1] {
				return "{" + file.Name + "}"
			}
		}
		return "{broken}"
	})
	return otherTag.ReplaceAllString(strings.ReplaceAll(html, "</div>", "|"), "")
}

func TestPicturesAndObjectsWithinRichText(t *testing.T) {
	const jpeg, pngFile = "\xFF\xD8\xFFjpeg", "\x89PNG\r\n\x1A\n}{\\"
	dib := mapitest.RedOverBlue()
	line := mapitest.WMFRecord(0x0213, 0)
	wmf, drawing := mapitest.WMF(mapitest.WMFBitmap(dib, 0, 2)), mapitest.WMF(line)
	pict := func(format string, data any) string {
		return fmt.Sprintf("{\\pict{\\*\\picprop{\\sp 00}}\\%s\r\n%x\r\n}", format, data)
	}
	embedded := func(class string, native []byte, result string) string {
		return fmt.Sprintf(`{\object\objemb{\*\objclass %s}{\*\objdata %x}{\result %s}}`, class, mapitest.OLE1(class, native), result)
	}
	sheet := mapitest.CompoundFile(t, map[string][]byte{"Workbook": {1}})
	for name, c := range map[string]struct {
		content, shown, files string
		rule                  *finding.Rule
	}{
		"JPEG":           {pict("jpegblip", jpeg), "{picture-1.jpg}", "picture-1.jpg", nil},
		"binary":         {`{\pict\pngblip\bin11 ` + pngFile + "}", "{picture-1.png}", "picture-1.png", nil},
		"DIB":            {pict("dibitmap0", dib), "{picture-1.png}", "picture-1.png", nil},
		"device bitmap":  {pict(`wbitmap0\picw1\pich2\wbmbitspixel24\wbmwidthbytes4`, "\x00\x00\xFF\x00\xFF\x00\x00\x00"), "{picture-1.png}", "picture-1.png", nil},
		"metafiles":      {pict("wmetafile8", wmf) + "-" + pict("emfblip", mapitest.EMF(dib)), "{picture-1.png}-{picture-2.png}", "picture-1.png|picture-2.png", nil},
		"Word's pair":    {`{\*\shppict` + pict("jpegblip", jpeg) + `}{\nonshppict` + pict("wmetafile8", wmf) + "}", "{picture-1.jpg}", "picture-1.jpg", nil},
		"floating":       {`{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\sp{\sn pib}{\sv ` + pict("jpegblip", jpeg) + `}}}{\shprslt x}}`, "{picture-1.jpg}", "picture-1.jpg", nil},
		"a drawing":      {pict("wmetafile8", drawing), "[picture-1.wmf]", "picture-1.wmf", &mail.PictureAsFile},
		"drawn upon":     {pict("wmetafile8", mapitest.WMF(mapitest.WMFBitmap(dib, 0, 2), line)), "{picture-1.png}", "picture-1.png|picture-1.wmf", &mail.PictureAsFile},
		"a dropped file": {embedded("Package", mapitest.Package("a.txt", `C:\a.txt`, "a", ""), pict("jpegblip", jpeg)), "[a.txt]", "a.txt", nil},
		"Paint":          {embedded("PBrush", mapitest.BMP(dib), pict("wmetafile8", wmf)), "{object-1.png}", "object-1.png", nil},
		"a sheet":        {embedded("Excel.Sheet.8", sheet, pict("wmetafile8", drawing)), "[object-1.xls]", "object-1.xls|body.rtf", nil},
		"unknown":        {embedded("Photo", []byte("own"), pict("wmetafile8", wmf)), "[object-1]{picture-2.png}", "picture-2.png|object-1", &mail.OLEObject},
		"damaged":        {embedded("Excel.Sheet.8", sheet[:600], ""), "[object-1]", "object-1", &mail.DamagedObject},
	} {
		t.Run(name, func(t *testing.T) {
			got := convert(t, itemWith(mapi.Props{pid.Body: "ab", pid.RTFCompressed: richText("a" + c.content + "b")}))
			wantEqual(t, "the HTML", shown(got), "a"+c.shown+"b|")
			wantEqual(t, "files", names(got.Files), c.files)
			if c.rule == nil && len(got.found) > 0 || c.rule != nil && !got.found.Has(*c.rule) {
				t.Errorf("findings %v", got.found)
			}
			if data := got.Files[0].Data; got.Files[0].Related && string(data) != jpeg && string(data) != pngFile {
				decoded, err := png.Decode(bytes.NewReader(data))
				if err != nil {
					t.Fatal(err)
				}
				wantEqual(t, "pixels", fmt.Sprint(decoded.At(0, 0), decoded.At(0, 1)), "{255 0 0 255} {0 0 255 255}")
			}
		})
	}
}

func TestPictureKeepsItsWidthInALongText(t *testing.T) {
	long := strings.Repeat("word ", 60_000)
	got := convert(t, itemWith(mapi.Props{pid.RTFCompressed: richText(long + `{\pict\picscalex50\picwgoal3000\jpegblip ffd8ff}`)}))
	wantEqual(t, "shown last", strings.HasSuffix(shown(got), "word {picture-1.jpg}|"), true)
	wantEqual(t, "width", strings.Contains(got.HTML, ` width="100">`), true)
	wantEqual(t, "files", names(got.Files), "picture-1.jpg")
}

func TestAttachedObjectsStandWhereTheyStood(t *testing.T) {
	attachments := []mapi.Attachment{
		object(t, 7, "CONTENTS", mapitest.BMP(mapitest.RedOverBlue())),
		file("nowhere.txt", "x", mapi.Props{pid.RenderingPosition: int64(-1)}),
		object(t, 3, "\x01Ole10Native", mapitest.Counted(mapitest.Package("<a>.txt", "<a>.txt", "a", ""))),
	}
	const inPlace = "öne[&lt;a&gt;.txt] |to{Object.png} end|"
	for name, c := range map[string]struct {
		props mapi.Props
		want  string
	}{
		"placeholders":    {mapi.Props{pid.RTFCompressed: richText(`\'f6ne\objattph\'20\par to\objattph\'20end`)}, inPlace},
		"wrapped text":    {mapi.Props{pid.RTFCompressed: richText(`\fromtext \'f6ne\objattph\'20\par to\objattph\'20end`)}, inPlace},
		"positions":       {mapi.Props{pid.RTFCompressed: richText(`\'f6ne \par to end`)}, inPlace},
		"plain text":      {mapi.Props{pid.Body: "öne \r\nto end"}, inPlace},
		"offsets in text": {mapi.Props{pid.Body: "öne \r\nt end"}, "öne[&lt;a&gt;.txt] |t{Object.png} end|"},
		"one placeholder": {mapi.Props{pid.RTFCompressed: richText(`a\objattph\par`)}, "a[&lt;a&gt;.txt]|{Object.png}|"},
		"HTML":            {mapi.Props{pid.HTML: "<div>a</div>"}, "a|{Object.png}|"},
		"HTML made of it": {mapi.Props{pid.HTML: "a", pid.RTFInSync: true, pid.RTFCompressed: richText(`\objattph a\objattph`)}, "[&lt;a&gt;.txt]a{Object.png}|"},
		"no body":         {mapi.Props{pid.Body: nil}, "{Object.png}|"},
	} {
		got := convert(t, itemWith(c.props, attachments...))
		wantEqual(t, name, shown(got), c.want)
		wantEqual(t, name+": files", names(got.Files), "Object.png|nowhere.txt|<a>.txt")
		wantEqual(t, name+": findings", len(got.found), 0)
	}
}

func TestDamagedObjectKeepsItsBytes(t *testing.T) {
	attachment := object(t, 0, "CONTENTS", []byte("%PDF-"))
	cut := attachment.Props.Bytes(pid.AttachData)[:700]
	attachment.Props[pid.AttachData] = mapi.BlobOf(cut)
	got := convert(t, itemWith(nil, attachment))
	wantEqual(t, "bytes", string(got.Files[0].Data), string(cut))
	wantEqual(t, "reported", got.found.Has(mail.DamagedObject), true)
}

type fullDisk struct{}

func (fullDisk) Keep(func(io.Writer) error) (mapi.Blob, error) { return mapi.Blob{}, io.ErrShortWrite }

func TestFullDiskFailsTheItem(t *testing.T) {
	for _, item := range []*mapi.Item{
		itemWith(nil, object(t, 0, "CONTENTS", []byte("%PDF-"))), itemWith(mapi.Props{pid.RTFCompressed: richText(`{\pict ffd8ff}`)}),
	} {
		item.Spool = fullDisk{}
		if _, err := mail.Map(item, contextOf(item), new(finding.List)); err == nil {
			t.Error("it was mapped without its file")
		}
	}
}

func TestAttachmentIsCompletedFromItsOtherProperties(t *testing.T) {
	const gif = "GIF89a"
	for _, c := range []struct {
		data  string
		props mapi.Props
		want  string
	}{
		{"\x78\x9F\x3E\x22", mapi.Props{pid.AttachLongFilename: "ATT1.dat"}, "ATT1.dat application/ms-tnef"},
		{"other", mapi.Props{pid.AttachLongFilename: "winmail.dat"}, "winmail.dat application/octet-stream"},
		{"a", mapi.Props{pid.DisplayName: "Offer 1.5.2006", pid.AttachExtension: "pdf"}, "Offer 1.5.2006.pdf application/pdf"},
		{"a", mapi.Props{pid.AttachLongFilename: "Offer", pid.AttachFilename: "OFFER.DOC"}, "Offer.DOC application/msword"},
		{"a", mapi.Props{pid.AttachLongFilename: "README", pid.AttachMIMETag: "text/plain"}, "README text/plain"},
		{"a", mapi.Props{pid.AttachMIMETag: "image/jpeg"}, "attachment-1.jpg image/jpeg"},
		{"a", mapi.Props{pid.DisplayName: "Offer v.Smith", pid.AttachExtension: ".pdf"}, "Offer v.Smith.pdf application/pdf"},
		{"a", mapi.Props{pid.AttachLongFilename: "Book.xlsm", pid.AttachFilename: "BOOK~1.XLS"}, "Book.xlsm application/octet-stream"},
		{"a", mapi.Props{pid.AttachLongFilename: "part.12345", pid.AttachExtension: ".123"}, "part.12345 application/octet-stream"},
		{"%PDF-", mapi.Props{pid.AttachLongFilename: "logo.ai"}, "logo.ai application/octet-stream"},
		{"%PDF-", mapi.Props{pid.AttachLongFilename: "scan"}, "scan application/pdf"},
		{gif, nil, "attachment-1.gif image/gif"},
		{"a", mapi.Props{pid.AttachContentID: "<image001.png@01C6>"}, "image001.png image/png"},
		{"a", mapi.Props{pid.AttachContentLocation: "http://a.example/my%20logo.gif?x"}, "my logo.gif image/gif"},
	} {
		got := convert(t, itemWith(nil, file("", c.data, c.props))).Files[0]
		wantEqual(t, "name and type", got.Name+" "+got.MediaType, c.want)
	}
	wantIn(t, string(convert(t, itemWith(nil, file("a", "a", mapi.Props{pid.AttachMIMETag: "text/plain; charset=koi8-r"}))).raw), `charset="koi8-r"`)
}

func TestHTMLFindsAFileAsOutlookDoes(t *testing.T) {
	for link, c := range map[string]struct {
		props mapi.Props
		field string // empty where the file is not shown
	}{
		"cid:Logo.png":                   {nil, "Content-ID: <Logo.png>"},
		"cid:logo.png@01C6":              {nil, "Content-ID: <logo.png@01C6>"},
		"cid:LOGO~1.PNG":                 {mapi.Props{pid.AttachFilename: "LOGO~1.PNG", pid.AttachContentID: "unused"}, "Content-ID: <LOGO~1.PNG>"},
		"cid:part1":                      {mapi.Props{pid.AttachContentLocation: "part1"}, "Content-ID: <part1>"},
		"cid:ID@a":                       {mapi.Props{pid.AttachContentID: "cid:id@a"}, "Content-ID: <ID@a>"},
		"logo.png":                       {nil, "Content-Location: logo.png"},
		"https://a.example/web/logo.png": {nil, ""},
	} {
		got := convert(t, itemWith(mapi.Props{pid.HTML: `<img src="` + link + `">`}, file("logo.png", "a", c.props)))
		wantEqual(t, link+" is shown", got.Files[0].Related, c.field != "")
		wantIn(t, string(got.raw), c.field)
	}
}

func TestHTMLWithNoDecoderKeepsItsBytesAndCharset(t *testing.T) {
	item := itemWith(mapi.Props{pid.Body: "??", pid.HTML: blob("<p>\xD0\x65\x8B\x69\x00"), pid.InternetCodePage: int64(1361)})
	message, err := mail.Map(item, contextOf(item), new(finding.List))
	if err != nil {
		t.Fatal(err)
	}
	var raw strings.Builder
	if err := message.MIME.Write(&raw); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\r\n??", `text/html; charset="Johab"`, base64.StdEncoding.EncodeToString([]byte("<p>\xD0\x65\x8B\x69"))} {
		wantIn(t, raw.String(), want)
	}
}

package swapsim

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"e4l2zimbra/internal/sim/bag"
)

// ansiPages maps a code page to the one in which Windows keeps 8-bit text of the same script.
var ansiPages = map[int64]encoding.Encoding{
	874: charmap.Windows874, 1250: charmap.Windows1250, 1251: charmap.Windows1251, 1252: charmap.Windows1252,
	1253: charmap.Windows1253, 1254: charmap.Windows1254, 1255: charmap.Windows1255, 1256: charmap.Windows1256,
	1257: charmap.Windows1257, 1258: charmap.Windows1258, 932: japanese.ShiftJIS, 936: simplifiedchinese.GBK,
	949: korean.EUCKR, 950: traditionalchinese.Big5,
	20866: charmap.Windows1251, 21866: charmap.Windows1251, 28591: charmap.Windows1252, 28592: charmap.Windows1250,
	28594: charmap.Windows1257, 28595: charmap.Windows1251, 28596: charmap.Windows1256, 28597: charmap.Windows1253,
	28598: charmap.Windows1255, 28599: charmap.Windows1254, 28605: charmap.Windows1252,
	50220: japanese.ShiftJIS, 50221: japanese.ShiftJIS, 51932: japanese.ShiftJIS,
	50225: korean.EUCKR, 51949: korean.EUCKR, 52936: simplifiedchinese.GBK, 54936: simplifiedchinese.GBK,
}

// languagePages maps a locale's primary language to its code page.
var languagePages = map[int64]int64{
	0x02: 1251, 0x05: 1250, 0x07: 1252, 0x08: 1253, 0x0E: 1250, 0x11: 932, 0x12: 949, 0x15: 1250, 0x19: 1251, 0x22: 1251,
}

// codePage gives the encoding of an object's 8-bit text: its own, or its nearest ancestor's.
func (it *item) codePage(index int) encoding.Encoding {
	for ; index >= 0; index = it.objects[index].parent {
		o := it.objects[index]
		for _, page := range []int64{o.Int(tagCodePage), languagePages[o.Int(tagLocale)&0x3FF], o.Int(tagInternetPage)} {
			if known := ansiPages[page]; known != nil {
				return known
			}
		}
	}
	return charmap.Windows1252
}

// folderText gives a folder's text as an 8-bit value where the form and its characters allow that.
func (f *Form) folderText(tag uint32, text string) bag.Prop {
	if f.Text != TextUTF8 {
		if narrow, err := charmap.Windows1252.NewEncoder().Bytes([]byte(text)); err == nil {
			return bag.Prop{Key: bag.Key{ID: tag >> 16, Type: bag.String8}, Value: narrow}
		}
	}
	return bag.Prop{Key: bag.Tag(tag), Value: text}
}

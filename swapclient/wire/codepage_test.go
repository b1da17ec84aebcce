package wire

import (
	"testing"

	"e4l2zimbra/mapi"
)

func TestWhichCodePageAppliesToWhichText(t *testing.T) {
	const western, cyrillic = "Gr\xfc\xdfe", "\xc4\xe0"
	for name, c := range map[string]struct {
		site        int
		labels      map[string]string
		key         string
		raw, want   string
		mislabelled bool
	}{
		"the locale before the Internet code page": {0, map[string]string{"PR_INTERNET_CPID": "1251", "PR_MESSAGE_LOCALE_ID": "1031"}, "PR_SUBJECT", western, "Grüße", false},
		"the other way round":                      {0, map[string]string{"PR_INTERNET_CPID": "28591", "PR_MESSAGE_LOCALE_ID": "1049"}, "PR_SUBJECT", cyrillic, "Да", false},
		"an English Outlook at a Russian site":     {1251, map[string]string{"PR_INTERNET_CPID": "20866", "PR_MESSAGE_LOCALE_ID": "1033"}, "PR_SUBJECT", cyrillic, "Да", false},
		"a lone body is as it was sent":            {0, map[string]string{"PR_INTERNET_CPID": "1251", "PR_MESSAGE_LOCALE_ID": "1031"}, "PR_BODY", cyrillic, "Да", false},
		"a body that was made from HTML":           {0, map[string]string{"PR_INTERNET_CPID": "1251", "PR_MESSAGE_LOCALE_ID": "1031", "PR_HTML": "<p>"}, "PR_BODY", western, "Grüße", false},
		"not UTF-8":                                {1251, map[string]string{"PR_MESSAGE_CODEPAGE": "65001"}, "PR_SUBJECT", cyrillic, "Да", true},
		"not Shift JIS":                            {0, map[string]string{"PR_MESSAGE_LOCALE_ID": "1041"}, "PR_SUBJECT", "Caf\xe9 1", "Café 1", true},
		"Shift JIS under the name of ISO-2022-JP":  {0, map[string]string{"PR_MESSAGE_CODEPAGE": "50220"}, "PR_SUBJECT", "\x82\xa0", "あ", true},
	} {
		for _, raw := range []Value{plain(c.raw), stored(c.raw)} {
			entries := []Entry{entry(c.key, raw)}
			for key, value := range c.labels {
				entries = append(entries, entry(key, plain(value)))
			}
			item, err := (&Builder{CodePage: c.site}).Item("m", entries)
			got := item.Props.Text(ParseKey(c.key).ID)
			if err != nil || got != c.want || item.Findings.Has(mapi.WrongCodePage) != c.mislabelled {
				t.Errorf("%s: %q with %v (%v), want %q", name, got, item.Findings, err, c.want)
			}
		}
	}
}

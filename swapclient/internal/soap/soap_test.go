package soap

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"e4l2zimbra/mapi"
)

func envelope(body string) string { return "<s:Envelope><s:Body>" + body + "</s:Body></s:Envelope>" }

func response(content string) string {
	return envelope("<n:AnyResponse>" + content + "</n:AnyResponse>")
}

func failureOf(result Result) error {
	if IsZero(result.Key) {
		return nil
	}
	return &Fault{Code: result.Key, Reason: result.Message}
}

func large(answer string) (string, error) {
	var written bytes.Buffer
	got, err := DecodeLarge(iotest.OneByteReader(strings.NewReader(answer)), &written, Asked{Key: "PR_BODY", UntypedIsBase64: true})
	if err = cmp.Or(err, failureOf(got.Result), got.Problem); err != nil {
		return "", err
	}
	value := got.Layout.Of(mapi.BlobOf(written.Bytes()))
	if !got.HasData || got.More || got.Size > value.Size() {
		return "", FormError("not the whole value")
	}
	data, err := io.ReadAll(value.Open())
	return string(data), err
}

func TestOneEntryInManyForms(t *testing.T) {
	const entry = "<e><key>k</key><value>ü &lt; &</value></e>"
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(response(entry))
	for _, answer := range []string{
		response(entry),
		utf16,
		"\uFEFF<?xml version='1.0'?>\n<!-- <a> -->" + response("\n "+entry+"\n"),
		"<?xml version='1.0' encoding='ISO-8859-1'?>" + response(strings.Replace(entry, "ü", "\xfc", 1)),
		response("<n:E><n:Value>&#252; <![CDATA[< &]]></n:Value ><extra>1</extra><n:Key> k </n:Key><status/></n:E>"),
		response("<return><message>fine</message><key>0</key></return><e><key>k</key><value>&#xFC; < &amp;</value></e>"),
		response("<options><key>o</key><value/><status/></options>" + entry),
		response("<options>" + entry + "</options>"),
		response("<result><key>k</key><value>ü &lt; &</value></result>"),
		envelope(`<r><e href="#a"/></r><multiRef id="a"><key href="#b"/><value href="#a-rather-long-identifier"/></multiRef><m id="b">k</m><m id="a-rather-long-identifier">ü &lt; &</m>`),
		envelope(`<multiRef id="a"><key>k</key><value>ü &lt; &</value></multiRef><r><e enc:ref="a"/></r>`),
		envelope(`<AnyResponse id="r">` + entry + `</AnyResponse>`),
	} {
		var got rows
		if _, err := Decode(strings.NewReader(answer), &got); err != nil || len(got.done) != 1 || len(got.done[0]) != 1 ||
			got.done[0][0].Key != "k" || got.done[0][0].Value.Text != "ü < &" {
			t.Errorf("%q: %+v, %v", answer, got.done, err)
		}
	}
}

func TestFailuresAreFaults(t *testing.T) {
	for _, answer := range []string{
		response("<result><message>why</message><key>17</key></result><data/>"),
		response(`<data>not base64</data><result><key xsi:type="xsd:int">17</key><message>why</message></result>`),
		envelope(`<AnyResponse><result href="#r"/></AnyResponse><multiRef id="r"><key>17</key><message>why</message></multiRef>`),
		envelope("<s:Fault><s:Code><s:Value>17</s:Value></s:Code><s:Reason><s:Text>why</s:Text></s:Reason></s:Fault>"),
	} {
		summary, objectErr := Decode(strings.NewReader(answer), &rows{})
		_, largeErr := large(answer)
		for _, err := range []error{cmp.Or(objectErr, failureOf(summary.Result)), largeErr} {
			if fault, ok := errors.AsType[*Fault](err); !ok || fault.Code != "17" || fault.Reason != "why" {
				t.Errorf("%s: %v", answer, err)
			}
		}
	}
}

func TestLargeValueForms(t *testing.T) {
	for content, want := range map[string]string{
		"<data>\r\n QU\tJD&#xD;\nRA==\n</data>":                                          "ABCD",
		"<data>QQ==QkM=RA==</data>":                                                      "ABCD",
		"<size>0004</size><chunks><Eo1f>QUI=</Eo1f><Eo2c>Q0Q=</Eo2c></chunks>":           "ABCD",
		"<c><seq>1000</seq><data>QUI=</data></c><c><seq>1001</seq><data>Q0Q=</data></c>": "ABCD",
		"<e><key>PR_BODY</key><value>QUJDRA==</value><status>1</status></e>":             "ABCD",
		"<result><key>0</key><message>Done</message><value>QUJDRA==</value></result>":    "ABCD",
		`<result xsi:type="xsd:base64Binary">QUJDRA==</result>`:                          "ABCD",
		`<data xsi:type="xsd:hexBinary">4142 4344</data>`:                                "ABCD",
		`<c id="a">QUI=</c><c>Qw==</c><c href="#a"/><c href="#a"/>`:                      "ABCABAB",
		`<c href="#b"/><c href="#a"/><m id="a">Q0Q=</m><m id="b">QUI=</m>`:               "ABCD",
		"<c><data>QUI=</data><more>1</more></c><c><data>Q0Q=</data><more>0</more></c>":   "ABCD",
		"<data/>":                       "",
		"<property>QUJDRA==</property>": "ABCD",
		"<property>PR_BODY</property><largeProperty>QUJDRA==</largeProperty>":                            "ABCD",
		`<options><key>offset</key><value>2048</value><status/></options><bytes>QUJDRA==</bytes>`:        "ABCD",
		"<e>\n <value xsi:type='xsd:string'> a\n</value>\n <value xsi:type='xsd:string'>b</value>\n</e>": " a\nb",
	} {
		if got, err := large(response(content)); err != nil || got != want {
			t.Errorf("%s: %q, %v", content, got, err)
		}
	}
}

func TestDoubtfulLargeValuesAreRefused(t *testing.T) {
	for _, content := range []string{
		"", "<result><key/></result>", `<data xsi:nil="1"/>`, "<data>QUJDR</data>", "<data>plain text!</data>",
		"<size>5000</size><data>QQ==</data>", "<data>QQ==</data><more>true</more>", `<data>QQ==</data><EOF xsi:type="xsd:int">0</EOF>`,
		"<e><key>k</key><value>QQ==</value><status>MORE</status></e>", "<mystery>1234</mystery><data>QQ==</data>", `<c href="#a"/>`, `<c href="#a"/><m id="a"><c href="#a"/></m>`,
	} {
		got, err := large(response(content))
		if !errors.As(err, new(FormError)) && !errors.As(err, new(LimitError)) {
			t.Errorf("%s: %q, %v", content, got, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestAnEndlessValueIsRefused(t *testing.T) {
	_, err := Decode(io.MultiReader(strings.NewReader("<Envelope><Body><e><value>"), endless('a')), &rows{})
	if !errors.As(err, new(LimitError)) {
		t.Errorf("got %v", err)
	}
}

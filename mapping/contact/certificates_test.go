package contact

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"math/big"
	"slices"
	"strings"
	"testing"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
)

func TestCertificates(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	certificate := func(serial int64) []byte {
		template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
		der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
		if err != nil {
			t.Fatal(err)
		}
		return der
	}
	setting := func(tag byte, data []byte) []byte {
		return append(binary.LittleEndian.AppendUint16([]byte{tag, 0}, uint16(len(data)+4)), data...)
	}
	encrypting, signing := certificate(1), certificate(2)
	settings := slices.Concat(setting(1, []byte{1, 0, 0, 0}), setting(8, signing), setting(3, encrypting))
	card, _ := mapped(t, &mapi.Item{Props: mapi.Props{
		pid.UserX509Certificate: []any{mapi.BlobOf(settings), mapi.BlobOf(settings[:20])},
		pid.UserCertificate:     mapi.BlobOf(encrypting),
	}}, testContext())

	contact, want := card.Zimbra(noLinks), base64.StdEncoding.EncodeToString(encrypting)
	if got := attrsOf(t, contact)["userCertificate"]; got != want {
		t.Errorf("userCertificate is %q", got)
	}
	if files := card.Files; len(files) != 2 || files[0].Name != "certificate-2.cer" ||
		!bytes.Equal(bytesOf(t, files[0].Content), signing) || !bytes.Equal(bytesOf(t, files[1].Content), settings[:20]) {
		t.Errorf("files are %+v", files)
	}
	if text := strings.ReplaceAll(vCardOf(t, card), "\r\n ", ""); !strings.Contains(text, "KEY;ENCODING=b;TYPE=X509:"+want+"\r\n") {
		t.Errorf("no key in %s", text)
	}
}

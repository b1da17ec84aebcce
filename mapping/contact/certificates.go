package contact

import (
	"crypto/x509"
	"encoding/base64"
	"fmt"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
	"e4l2zimbra/mapping/mimewrite"
)

// certificateAttr holds one X.509 certificate, in base64.
const certificateAttr = "userCertificate"

var certificateProperties = []pid.ID{pid.UserX509Certificate, pid.UserCertificate}

// mapCertificates gives Zimbra the first certificate. Any others become files,
// and so does a value in which none is found.
func (b *builder) mapCertificates() {
	var values []string
	for _, id := range certificateProperties {
		for _, stored := range b.props.BytesList(id) {
			values = append(values, certificatesIn(stored)...)
		}
	}
	seen := map[string]bool{"": true}
	for _, value := range values {
		if seen[value] {
			continue
		}
		seen[value] = true
		name := fmt.Sprint("certificate-", len(seen)-1)
		switch _, err := x509.ParseCertificate([]byte(value)); {
		case err != nil:
			b.attach(name+".bin", mimewrite.OctetStream, mimewrite.String(value))
		case b.attr(certificateAttr) != "":
			b.attach(name+".cer", "application/pkix-cert", mimewrite.String(value))
		default:
			b.set(certificateAttr, "Certificate", base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
}

// certificatesIn reads Outlook's security settings ([MS-OXOABK] 2.2.4.36), and
// puts the certificate for encrypting first. Any other value stays whole.
func certificatesIn(stored []byte) []string {
	const headerSize, forEncrypting, forSigning = 4, 3, 8
	settings := map[int]string{}
	in := structure.Reader{Rest: stored}
	for len(in.Rest) > 0 {
		tag := in.Uint16()
		settings[tag] = string(in.Bytes(in.Uint16() - headerSize))
	}
	if in.Err != nil || settings[forEncrypting]+settings[forSigning] == "" {
		return []string{string(stored)}
	}
	return []string{settings[forEncrypting], settings[forSigning]}
}

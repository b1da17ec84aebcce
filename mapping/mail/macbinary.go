package mail

import (
	"encoding/binary"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/mimewrite"
)

// macBinary is the pid.AttachEncoding of a file from a Macintosh ([MS-OXCMSG] 2.2.2.20).
const macBinary = "\x2A\x86\x48\x86\xF7\x14\x03\x0B\x01"

// unwrapMacFile takes a document out of its MacBinary wrapper, in which no
// program would open it. The wrapper follows where it also holds a resource fork.
func unwrapMacFile(file File, props mapi.Props, found *finding.List) []File {
	const headerSize, dataSizeAt, resourceSizeAt = 128, 83, 87
	if string(props.Bytes(pid.AttachEncoding)) != macBinary {
		return []File{file}
	}
	stored, _ := props.Blob(pid.AttachData)
	var header [headerSize]byte
	_, err := stored.Open().ReadAt(header[:], 0)
	size := int64(binary.BigEndian.Uint32(header[dataSizeAt:]))
	// Every version has these three zeros, and a name.
	if err != nil || header[0]|header[74]|header[82] != 0 || header[1] == 0 || size == 0 || headerSize+size > stored.Size() {
		return []File{file}
	}
	found.Add(MacFile, "")
	wrapper := File{Name: file.Name + ".bin", MediaType: "application/macbinary", Content: file.Content}
	document := stored.From(headerSize).To(size)
	file.Content = mimewrite.Blob(document)
	if file.MediaType == "application/applefile" || file.MediaType == "application/mac-binhex40" {
		file.MediaType = mediaType("", document, file.Name)
	}
	if binary.BigEndian.Uint32(header[resourceSizeAt:]) == 0 {
		return []File{file}
	}
	return []File{file, wrapper}
}

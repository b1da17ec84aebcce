package mail

import (
	"encoding/binary"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/address"
)

// formatVotingButtons reads [MS-OXOMSG] 2.2.1.74. The stream also holds the
// standard verbs, such as Reply.
func formatVotingButtons(m *message, props mapi.Props, id pid.ID) string {
	const headerSize, voteType, trailerSize = 6, 4, 29
	data := props.Bytes(id)
	if len(data) < headerSize {
		return ""
	}
	var names []string
	var buttons []int // indexes in names
	count, data := binary.LittleEndian.Uint32(data[2:]), data[headerSize:]
	for range count {
		name, size := readVerb(data)
		if size == 0 || size+trailerSize > len(data) {
			m.found.Add(DamagedOption, "%s", id)
			break
		}
		if binary.LittleEndian.Uint32(data) == voteType {
			buttons = append(buttons, len(names))
		}
		names, data = append(names, address.Decode(name, m.item.CodePage)), data[size+trailerSize:]
	}
	if wide := readWideNames(data, len(names)); wide != nil {
		names = wide
	}
	shown := make([]string, len(buttons))
	for i, verb := range buttons {
		shown[i] = names[verb]
	}
	return strings.Join(shown, "; ")
}

// readVerb reads a verb's type and its four counted strings, of which the
// first is its name. The size is 0 where they are cut short.
func readVerb(data []byte) (name string, size int) {
	size = 4
	for i := range 4 {
		if size >= len(data) || size+1+int(data[size]) > len(data) {
			return "", 0
		}
		end := size + 1 + int(data[size])
		if i == 0 {
			name = string(data[size+1 : end])
		}
		size = end
	}
	return name, size
}

// readWideNames reads the part that has each name twice more, in Unicode. It
// gives nil where that is absent or cut short.
func readWideNames(data []byte, count int) (names []string) {
	const version = "\x04\x01"
	rest, ok := strings.CutPrefix(string(data), version)
	for i := range 2 * count {
		if !ok || rest == "" || 1+2*int(rest[0]) > len(rest) {
			return nil
		}
		end := 1 + 2*int(rest[0])
		if i%2 == 0 {
			names = append(names, address.Decode(rest[1:end], codepage.UTF16LE))
		}
		rest = rest[end:]
	}
	return names
}

package mail

import (
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapi/structure"
)

// formatVotingButtons reads [MS-OXOMSG] 2.2.1.74. The stream also holds the
// standard verbs, such as Reply.
func formatVotingButtons(m *message, props mapi.Props, id pid.ID) string {
	const voteType, trailerSize = 4, 29
	in := structure.Reader{Rest: props.Bytes(id)}
	in.Uint16() // the version
	var names []string
	var buttons []int // indexes in names
	for range in.Uint32() {
		next := in
		verbType := next.Uint32()
		name := next.Bytes(next.Uint8())
		for range 3 { // further strings
			next.Bytes(next.Uint8())
		}
		next.Bytes(trailerSize)
		if next.Err != nil {
			m.found.Add(DamagedOption, "%s", id)
			break
		}
		in = next
		if verbType == voteType {
			buttons = append(buttons, len(names))
		}
		names = append(names, codepage.Decode(string(name), m.item.CodePage))
	}
	if wide := readWideNames(in, len(names)); wide != nil {
		names = wide
	}
	shown := make([]string, len(buttons))
	for i, verb := range buttons {
		shown[i] = names[verb]
	}
	return strings.Join(shown, "; ")
}

// readWideNames reads the part that has each name twice more, in Unicode. It
// gives nil where that is absent or cut short.
func readWideNames(in structure.Reader, count int) (names []string) {
	const wideVersion = 0x0104
	version := in.Uint16()
	for range count {
		names = append(names, codepage.Decode(string(in.Bytes(2*in.Uint8())), codepage.UTF16LE))
		in.Bytes(2 * in.Uint8())
	}
	if version != wideVersion || in.Err != nil {
		return nil
	}
	return names
}

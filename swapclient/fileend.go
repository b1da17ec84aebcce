package swapclient

import (
	"strings"

	"e4l2zimbra/mapi"
)

// fileEnds are the formats whose start promises a mark near their end.
var fileEnds = map[string]string{
	"%PDF-":        "%%EOF",
	"PK\x03\x04":   "PK\x05\x06",
	"\x89PNG":      "IEND",
	"\xff\xd8\xff": "\xff\xd9",
}

// lacksEndMark shows a cut where the server states no size to hold a file against.
func lacksEndMark(file mapi.Blob) bool {
	const startSize, endSize = 8, 1024
	head := headOf(file, startSize)
	for start, end := range fileEnds {
		if strings.HasPrefix(head, start) {
			return !strings.Contains(headOf(file.From(file.Size()-endSize), endSize), end)
		}
	}
	return false
}

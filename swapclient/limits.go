package swapclient

import "time"

// The stated limits, all far above real use. Package soap has those that hold
// for any response.
const (
	maxWSDLSize      = 4 << 20
	maxObjectAnswer  = 512 << 20 // bytes of the response for one object
	maxLongAnswer    = 16 << 30  // bytes of a listing, or of an encoded large value
	maxInlineSize    = 256 << 20 // bytes that one item's entries take, with all its parts
	maxEntries       = 100_000   // of one object or row
	maxLargeValues   = 1000      // of one object
	maxParts         = 4_000_000 // of one large value
	maxRows          = 2_000_000 // of one listing
	maxFolderID      = 1024      // bytes; the server's own column holds 64
	maxFolders       = 200_000
	maxSpareRepeats  = 10_000  // repeated rows, beyond ten for each distinct one
	maxPropertyNames = 1 << 20 // bytes of PROPNames
)

// listingTimeout grows as ZSI's time does, which needs half a minute for 8,000
// rows on today's hardware and is silent until it has them all.
func listingTimeout(rows int) time.Duration {
	const unknownSize, longest = 24, 192 // 6 and 48 hours
	factor := float64(unknownSize)
	if rows >= 0 {
		size := float64(rows) / 8000
		factor = min(1+size*size, longest)
	}
	return time.Duration(float64(15*time.Minute) * factor)
}

package codepage

// Decode reads the text of a binary structure, as Windows-1252 if the code page is unknown.
func Decode(text string, codePage int) string {
	decoded, _ := EncodingOrWestern(codePage).NewDecoder().String(text) // decoders replace what they cannot read
	return decoded
}

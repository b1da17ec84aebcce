package zimbraclient

// SetMetadata replaces a section of an item's custom metadata, or with no
// values removes it. A section's name has at most 36 characters, and all
// sections of an item share 10,000.
type SetMetadata struct {
	Item    ID
	Section string
	Values  []Attr
}

func (r SetMetadata) encode(w *requestWriter) decoder {
	w.begin("SetCustomMetadata", number("id", r.Item))
	w.open("meta", attr{"section", r.Section})
	for _, value := range r.Values {
		w.text("a", value.Value, attr{"n", value.Name})
	}
	return emptyResult
}

// GetMetadata reads a section into Result.Metadata. An absent one is empty.
type GetMetadata struct {
	Item    ID
	Section string
}

func (r GetMetadata) encode(w *requestWriter) decoder {
	w.begin("GetCustomMetadata", number("id", r.Item))
	w.leaf("meta", attr{"section", r.Section})
	return func(response *memberResponse) (Result, bool) {
		return Result{Metadata: response.Metadata.toMap()}, true
	}
}

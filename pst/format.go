package pst

// Format names the file's format for a person.
func (f *File) Format() string {
	if f.nodes.Unicode {
		return "Unicode"
	}
	return "ANSI"
}

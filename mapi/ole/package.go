package ole

import (
	"path"
	"strings"

	"e4l2zimbra/mapi"
)

const packageSignature = "\x02\x00"

// readPackage reads what the Object Packager makes of a dropped file. Microsoft
// has not published the layout, so this follows what Windows writes.
func (r Reader) readPackage(native mapi.Blob) (Object, error) {
	const linked, embedded = 1, 3
	in := &fields{rest: native.From(int64(len(packageSignature))), codePage: r.CodePage}
	label, source := in.terminated(), in.terminated()
	in.number(2) // which icon of that file
	switch in.number(2) {
	case linked:
		in.number(2)
		location := in.terminated()
		return Object{Kind: Link, Name: location}, in.err
	case embedded:
	default:
		return Object{Kind: Opaque}, in.err
	}
	temporary := in.text(in.counted())
	data := in.counted()
	if in.err != nil {
		return Object{}, in.err
	}
	// Since Windows XP the three names may follow in Unicode.
	wideTemporary, wideLabel, wideSource := in.wide(), in.wide(), in.wide()
	if in.err == nil && wideLabel+wideSource != "" {
		temporary, label, source = wideTemporary, wideLabel, wideSource
	} else if in.err != nil && !IsDamage(in.err) {
		return Object{}, in.err
	}
	return Object{Kind: File, Name: packageName(label, source, temporary), Data: data}, nil
}

// packageName prefers the label, which the user saw, where it is the file's name.
// The paths may be in the short form of DOS, and the source may be that of an icon.
func packageName(label, source, temporary string) string {
	label, source, temporary = baseName(label), baseName(source), baseName(temporary)
	for _, name := range []string{source, temporary} {
		if path.Ext(label) != "" && strings.EqualFold(path.Ext(label), path.Ext(name)) {
			return label
		}
	}
	switch {
	case source != "" && (path.Ext(temporary) == "" || strings.EqualFold(path.Ext(source), path.Ext(temporary))):
		return source
	case temporary != "":
		return temporary
	}
	return label
}

func baseName(location string) string {
	return strings.TrimSpace(location[strings.LastIndexAny(location, `/\`)+1:])
}

package mail

import (
	"net/url"
	"slices"
	"strings"

	"e4l2zimbra/mapping/body"
)

// linkFiles marks the files that the HTML shows. Outlook finds one by its name
// too, and in any letter case; other clients need the very id or location.
func linkFiles(content body.Body, files []File) error {
	dropRepeatedIDs(files)
	mayShow := func(file File) bool {
		return file.ContentID != "" || file.location != "" || strings.HasPrefix(file.MediaType, "image/")
	}
	if content.HTML.Write == nil || !slices.ContainsFunc(files, mayShow) {
		return nil
	}
	references, err := content.References()
	if err != nil {
		return err
	}
	byID, byLocation, byName := map[string]*File{}, map[string]*File{}, map[string]*File{}
	for i := range slices.Backward(files) {
		file := &files[i]
		file.isShown = file.ContentID != "" && references.HasContentID(file.ContentID) ||
			file.location != "" && references.HasLocation(file.location)
		byID[folded(file.ContentID)], byLocation[folded(file.location)] = file, file
		if !file.isShown && mayShow(*file) {
			byName[folded(file.Name)], byName[folded(file.shortName)], byName[folded(file.location)] = file, file, file
		}
	}
	delete(byID, "")
	delete(byName, "")
	for _, link := range references.URLs() {
		id, isID := cutScheme(link)
		if owner := byID[folded(id)]; isID && owner != nil {
			if !strings.EqualFold(owner.ContentID, id) {
				id = unescaped(id)
			}
			owner.ContentID = id
		} else if isID || byLocation[folded(link)] == nil {
			linkByName(link, byName)
		}
	}
	return nil
}

// linkByName passes over a picture on the web, of which a file may have only the name.
func linkByName(link string, byName map[string]*File) {
	id, isID := cutScheme(link)
	file := byName[folded(id)]
	if file == nil && isID {
		file = byName[folded(nameInURL(id))]
	}
	switch {
	case file == nil || file.isShown:
	case isID:
		file.ContentID, file.isShown = unescaped(id), true
	default:
		file.location, file.isShown = link, true
	}
}

func cutScheme(link string) (id string, isID bool) {
	const scheme = "cid:"
	if len(link) > len(scheme) && strings.EqualFold(link[:len(scheme)], scheme) {
		return link[len(scheme):], true
	}
	return link, false
}

func unescaped(link string) string {
	if plain, err := url.PathUnescape(link); err == nil {
		return plain
	}
	return link
}

func folded(link string) string { return strings.ToLower(unescaped(link)) }

// dropRepeatedIDs leaves each id and location to its first file. HTML can show
// only that one, and the others would be neither shown nor listed.
func dropRepeatedIDs(files []File) {
	taken := map[string]bool{}
	claim := func(scheme string, name *string) {
		key := scheme + strings.ToLower(*name)
		if taken[key] {
			*name = ""
		}
		taken[key] = true
	}
	for i := range files {
		claim("cid:", &files[i].ContentID)
		claim("", &files[i].location)
	}
}

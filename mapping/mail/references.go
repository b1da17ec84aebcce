package mail

import (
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
		byID[body.FoldURL(file.ContentID)] = file
		byLocation[body.FoldURL(file.location)] = file
		if !file.isShown && mayShow(*file) {
			for _, name := range []string{file.Name, file.shortName, file.location} {
				byName[body.FoldURL(name)] = file
			}
		}
	}
	delete(byID, "")
	delete(byName, "")
	for _, link := range references.URLs {
		id, isID := cutScheme(link)
		if owner := byID[body.FoldURL(id)]; isID && owner != nil {
			if !strings.EqualFold(owner.ContentID, id) {
				id = body.UnescapeURL(id)
			}
			owner.ContentID = id
		} else if isID || byLocation[body.FoldURL(link)] == nil {
			linkByName(link, byName)
		}
	}
	return nil
}

// linkByName passes over a picture on the web, of which a file may have only the name.
func linkByName(link string, byName map[string]*File) {
	id, isID := cutScheme(link)
	file := byName[body.FoldURL(id)]
	if file == nil && isID {
		file = byName[body.FoldURL(nameInURL(id))]
	}
	switch {
	case file == nil || file.isShown:
	case isID:
		file.ContentID, file.isShown = body.UnescapeURL(id), true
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

package mail

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/picture"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/mimewrite"
)

// fileName completes a name from the attachment's other properties, and from its type.
func fileName(props mapi.Props, number int, mediaType string) string {
	name := firstText(props, pid.AttachLongFilename, pid.AttachFilename)
	short, shown := props.Text(pid.AttachFilename), props.Text(pid.DisplayName)
	if strings.Contains(short, "~") && strings.EqualFold(path.Ext(short), path.Ext(shown)) {
		name = cmp.Or(firstText(props, pid.AttachLongFilename, pid.DisplayName), short) // rather than "REPORT~1.XLS"
	}
	extension := statedExtension(props)
	if name == "" {
		name = cmp.Or(firstText(props, pid.DisplayName), baseName(firstText(props, pid.AttachLongPathname, pid.AttachPathname)),
			nameInURL(props.Text(pid.AttachContentLocation)), nameInURL(contentID(props)), fmt.Sprintf("attachment-%d", number))
		extension = cmp.Or(extension, extensions[mediaType])
	}
	if lacksExtension(name, strings.ToLower(extension)) {
		return name + extension
	}
	return name
}

// lacksExtension allows for an extension that Outlook has cut to three letters, and for a name such as "Offer v.Smith".
func lacksExtension(name, extension string) bool {
	own := strings.ToLower(path.Ext(name))
	if strings.HasPrefix(own, extension) || strings.HasSuffix(strings.ToLower(name), extension) {
		return false
	}
	return !hasExtension.MatchString(name) || mediaTypes[own] == "" && mediaTypes[extension] != ""
}

// hasExtension does not take "Minutes 1.5.2006" for a name with one.
var hasExtension = regexp.MustCompile(`\.\d?[[:alpha:]][[:alnum:]]*$`)

func statedExtension(props mapi.Props) string {
	if stated := strings.Trim(props.Text(pid.AttachExtension), ". "); stated != "" {
		return "." + stated
	}
	return hasExtension.FindString(props.Text(pid.AttachFilename))
}

func contentID(props mapi.Props) string {
	id, _ := cutScheme(strings.Trim(props.Text(pid.AttachContentID), "<> \t\r\n"))
	return id
}

// nameInURL finds a file's name in a location, or in an id such as Word's image001.png@01C66D2A.
func nameInURL(location string) string {
	if end := strings.IndexAny(location, "@?#"); end >= 0 {
		location = location[:end]
	}
	if name := body.UnescapeURL(baseName(location)); mediaTypes[strings.ToLower(path.Ext(name))] != "" {
		return name
	}
	return ""
}

func baseName(location string) string { return location[strings.LastIndexAny(location, `/\`)+1:] }

const tnefType = "application/ms-tnef"

// mediaType takes the stated type, else that of the name, else what the bytes say.
func mediaType(stated string, data mapi.Blob, name string) string {
	stated = mimewrite.MediaType(stated)
	switch {
	case stated == mimewrite.OctetStream:
	// These describe a MIME structure that a stored file no longer has.
	case strings.HasPrefix(stated, "multipart/"), stated == "message/partial", stated == "message/external-body":
	default:
		return stated
	}
	extension := strings.ToLower(path.Ext(name))
	if known := mediaTypes[extension]; known != "" {
		return known
	}
	if hasExtension.MatchString(name) && !slices.Contains([]string{".dat", ".bin", ".tmp", ".att", ".tnef"}, extension) {
		return mimewrite.OctetStream // another program's, even if it starts as a PDF does
	}
	head, _ := data.Head(picture.HeadSize) // a failure shows when the file is written
	switch format := picture.Detect(head); {
	case bytes.HasPrefix(head, []byte("\x78\x9F\x3E\x22")):
		return tnefType // which Zimbra unpacks
	case bytes.HasPrefix(head, []byte("%PDF-")):
		return mediaTypes[".pdf"]
	case format == picture.PNG, format == picture.JPEG, format == picture.GIF, format == picture.BMP:
		return mediaTypes[string(format)]
	}
	return mimewrite.OctetStream
}

// extensions has the shortest extension of each type.
var extensions = func() map[string]string {
	shortest := map[string]string{tnefType: ".dat"}
	for extension, mediaType := range mediaTypes {
		if known := shortest[mediaType]; known == "" || len(extension) < len(known) {
			shortest[mediaType] = extension
		}
	}
	return shortest
}()

// mediaTypes stands in for package mime's table, which differs between machines.
var mediaTypes = map[string]string{
	".bmp":  "image/bmp",
	".csv":  "text/csv",
	".doc":  "application/msword",
	".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".eml":  "message/rfc822",
	".gif":  "image/gif",
	".htm":  "text/html",
	".html": "text/html",
	".ics":  "text/calendar",
	".jpeg": "image/jpeg",
	".jpg":  "image/jpeg",
	".mp3":  "audio/mpeg",
	".msg":  "application/vnd.ms-outlook",
	".ods":  "application/vnd.oasis.opendocument.spreadsheet",
	".odt":  "application/vnd.oasis.opendocument.text",
	".pdf":  "application/pdf",
	".png":  "image/png",
	".ppt":  "application/vnd.ms-powerpoint",
	".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
	".rtf":  "application/rtf",
	".tif":  "image/tiff",
	".tiff": "image/tiff",
	".txt":  "text/plain",
	".vcf":  "text/vcard",
	".wav":  "audio/wav",
	".xls":  "application/vnd.ms-excel",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".xml":  "application/xml",
	".zip":  "application/zip",
}

// unpackedTypes serve only what comes out of an object. A new entry in mediaTypes
// would change the bytes of items that have been delivered.
var unpackedTypes = map[string]string{
	".docm": "application/vnd.ms-word.document.macroenabled.12",
	".emf":  "image/x-emf",
	".odg":  "application/vnd.oasis.opendocument.graphics",
	".odp":  "application/vnd.oasis.opendocument.presentation",
	".pptm": "application/vnd.ms-powerpoint.presentation.macroenabled.12",
	".vsd":  "application/vnd.visio",
	".wmf":  "image/x-wmf",
	".xlsb": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
	".xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
}

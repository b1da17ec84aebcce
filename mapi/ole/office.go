package ole

import (
	"archive/zip"
	"io"
	"slices"

	"e4l2zimbra/mapi"
)

// documentKind is known by an entry that only it has.
type documentKind struct{ entry, extension string }

// An object of Office 97 to 2003 is a whole document as it stands.
var compoundDocuments = []documentKind{
	{"worddocument", ".doc"}, {"workbook", ".xls"}, {"book", ".xls"}, {"powerpoint document", ".ppt"},
	{"visiodocument", ".vsd"}, {"quill", ".pub"}, {"__properties_version1.0", ".msg"},
}

var zipDocuments = []documentKind{
	{"word/vbaProject.bin", ".docm"}, {"word/document.xml", ".docx"},
	{"xl/workbook.bin", ".xlsb"}, {"xl/vbaProject.bin", ".xlsm"}, {"xl/workbook.xml", ".xlsx"},
	{"ppt/vbaProject.bin", ".pptm"}, {"ppt/presentation.xml", ".pptx"}, {"visio/document.xml", ".vsdx"},
}

// openDocuments goes by the entry "mimetype".
var openDocuments = map[string]string{
	"application/vnd.oasis.opendocument.text":         ".odt",
	"application/vnd.oasis.opendocument.spreadsheet":  ".ods",
	"application/vnd.oasis.opendocument.presentation": ".odp",
	"application/vnd.oasis.opendocument.graphics":     ".odg",
}

// zipExtension tells what an archive is. One that cannot be read is just an archive.
func zipExtension(data mapi.Blob) string {
	const plain, maxType = ".zip", 64
	archive, err := zip.NewReader(&checkedReader{source: data.Open(), bytesLeft: maxDirectory}, data.Size())
	if err != nil {
		return plain
	}
	for _, document := range zipDocuments {
		if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == document.entry }) {
			return document.extension
		}
	}
	if entry, err := archive.Open("mimetype"); err == nil {
		defer entry.Close()
		if mediaType, _ := io.ReadAll(io.LimitReader(entry, maxType)); openDocuments[string(mediaType)] != "" {
			return openDocuments[string(mediaType)]
		}
	}
	return plain
}

package kb

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// extractSuffix follows an attachment's name in the name of its extracted text.
const extractSuffix = ".txt"

func (e Entry) lowerExtension() string {
	return strings.ToLower(strings.TrimPrefix(e.dottedExtension(), "."))
}

// holdsText reports whether an attachment's own bytes are worth searching.
func (e Entry) holdsText() bool {
	switch e.lowerExtension() {
	case "txt", "text", "md", "mdx", "markdown", "rst", "tex", "log", "csv", "tsv", "json", "jsonl", "yaml", "yml",
		"toml", "ini", "conf", "cfg", "properties", "xml", "html", "htm", "css", "sql", "proto", "diff", "patch",
		"sh", "py", "go", "rs", "js", "ts", "jsx", "tsx", "java", "kt", "swift", "c", "h", "cc", "cpp", "cs", "rb", "php", "lua":
		return true
	}
	return false
}

// ExpectsText reports whether the source's parser is likely to find text in an entry.
// It may in others too, such as a picture of words, but to find none there is normal.
func (e Entry) ExpectsText() bool {
	switch e.lowerExtension() {
	case "pdf", "doc", "docx", "ppt", "pptx", "xls", "xlsx", "xlsm", "wps", "et", "dps",
		"odt", "odp", "ods", "rtf", "epub", "pages", "numbers", "xmind":
		return true
	}
	return e.Kind != Attachment || e.holdsText()
}

// IsDoubled implements vfs.Doubled.
func (f *file) IsDoubled() bool {
	if fileType := f.fileType(); fileType != BytesFile && fileType != ExtractFile || f.Opaque() {
		return false
	}
	entry := f.entry()
	return entry.Type != PlainFile && entry.holdsText()
}

// Superseded implements vfs.Doubled.
func (f *file) Superseded() bool {
	if f.fileType() == BytesFile {
		extract, ok := f.sibling(f.name + extractSuffix)
		return ok && f.dir.fs.prefersExtract(f, extract)
	}
	original, ok := f.sibling(strings.TrimSuffix(f.name, extractSuffix))
	return ok && !f.dir.fs.prefersExtract(original, f)
}

func (f *file) sibling(name string) (*file, bool) {
	index, ok := f.dir.listing.Find(name)
	if !ok {
		return nil, false
	}
	found, err := f.dir.file(index, name)
	return found, err == nil
}

// prefersExtract reports whether a search does better with an attachment's extracted text than with its
// bytes, which are what an edit changes: if those may not be downloaded, or are in an encoding such as GBK.
func (f *FS) prefersExtract(original, extract *file) bool {
	data, err := f.content(original)
	switch {
	case err != nil && !errors.Is(err, errOffline):
		return errors.Is(err, fs.ErrPermission)
	case err == nil && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0:
		return false
	}
	text, _ := f.content(extract) // With no text to be had, the bytes are all there is.
	return len(text) > 0
}

// text is what the source's parser makes of a file. Until it has something for an attachment that is
// text in GBK or UTF-16, the bytes are decoded here, or a search for Chinese would miss the file in silence.
func (f *FS) text(file *file) ([]byte, error) {
	text, err := f.backend.Text(f.ctx, file.entry())
	if !errors.Is(err, ErrNotExtracted) || file.fileType() != ExtractFile || !file.IsDoubled() {
		return text, err
	}
	if original, ok := file.sibling(strings.TrimSuffix(file.name, extractSuffix)); ok {
		data, _ := f.content(original) // Without the bytes, the text is still awaited.
		if decoded, ok := decode(data); ok {
			return decoded, nil
		}
	}
	return text, err
}

// decode turns UTF-16 with a byte order mark, or GBK, into UTF-8.
func decode(data []byte) (text []byte, ok bool) {
	var charset encoding.Encoding
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		charset = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case !utf8.Valid(data) && isDoubleByte(data):
		charset = simplifiedchinese.GB18030
	default:
		return nil, false
	}
	text, err := charset.NewDecoder().Bytes(data)
	return text, err == nil
}

// isDoubleByte tells GBK from Latin-1, whose bytes beyond ASCII mostly stand alone.
func isDoubleByte(data []byte) bool {
	paired, alone := 0, 0
	for i := 0; i < len(data); i++ {
		switch {
		case data[i] < utf8.RuneSelf:
		case i+1 < len(data) && data[i+1] >= utf8.RuneSelf:
			paired++
			i++
		default:
			alone++
		}
	}
	return paired > alone
}

package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"lx/commands/internal/filter"
)

// These bounds are those of the real file.
const (
	encodingSample = 64 << 10
	markupSample   = 4 << 10
	longLine       = 300
	csvLines       = 10
)

func identifyText(data []byte) (verdict, bool) {
	text, encoding, charset := decode(data[:min(len(data), encodingSample)])
	if charset == "" {
		return verdict{}, false
	}
	switch values := countJSON(data); {
	case values == 1:
		return verdict{"JSON text data", "application/json", charset}, true
	case values > 1:
		return verdict{"New Line Delimited JSON text data", "application/x-ndjson", charset}, true
	case isCSV(data):
		return verdict{"CSV text", "text/csv", charset}, true
	}
	description, mime := encoding+" text", "text/plain"
	if kind, kindMime := script(text); kind != "" {
		description, mime = kind+" script, "+description+" executable", kindMime
	} else if kind, kindMime := markup(text); kindMime == "image/svg+xml" {
		return verdict{kind, kindMime, charset}, true
	} else if kind != "" {
		description, mime = kind+", "+description, kindMime
	}
	return verdict{description + remarks(text), mime, charset}, true
}

// decode returns the text of data with the names of its encoding, which are empty if it is not text.
func decode(data []byte) (text, encoding, charset string) {
	text = string(data)
	switch whole := filter.WholeRunes(text); {
	case strings.HasPrefix(text, "\xff\xfe"):
		text, encoding, charset = fromUTF16(text), "Unicode text, UTF-16, little-endian", "utf-16le"
	case strings.HasPrefix(text, "\xfe\xff"):
		text, encoding, charset = fromUTF16(text), "Unicode text, UTF-16, big-endian", "utf-16be"
	case !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }):
		encoding, charset = "ASCII", "us-ascii"
	case utf8.ValidString(whole) && strings.HasPrefix(text, "\ufeff"):
		text, encoding, charset = whole[len("\ufeff"):], "Unicode text, UTF-8 (with BOM)", "utf-8"
	case utf8.ValidString(whole) && utf8.RuneCountInString(whole) < len(whole):
		text, encoding, charset = whole, "Unicode text, UTF-8", "utf-8"
	case slices.ContainsFunc(data, func(b byte) bool { return 0x80 <= b && b < 0xa0 && b != 0x85 }):
		encoding, charset = "Non-ISO extended-ASCII", "unknown-8bit"
	default:
		encoding, charset = "ISO-8859", "iso-8859-1"
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < '\a' || '\r' < r && r < ' ' && r != 0x1b && r != 0x1a || r == 0x7f }) {
		return "", "", ""
	}
	return text, encoding, charset
}

func fromUTF16(text string) string {
	decoded, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().String(text) // Faults become U+FFFD.
	return decoded
}

// countJSON counts the objects and arrays that data is, up to 2.
func countJSON(data []byte) (count int) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); count < 2; count++ {
		rest := bytes.TrimSpace(data[decoder.InputOffset():])
		if len(rest) == 0 {
			break
		} else if rest[0] != '{' && rest[0] != '[' || decoder.Decode(new(json.RawMessage)) != nil {
			return 0
		}
	}
	return count
}

// isCSV reports whether three or more lines start data, all with the same number of commas outside quotes.
func isCSV(data []byte) bool {
	lines, commas, wanted, quoted := 0, 0, 0, false
	for i := 0; i < len(data) && lines < csvLines; i++ {
		switch b := data[i]; {
		case b == '"':
			quoted = !quoted
		case b == ',' && !quoted:
			commas++
		case b == '\n' && !quoted:
			if commas == 0 || lines > 0 && commas != wanted {
				return false
			}
			lines, wanted, commas = lines+1, commas, 0
		}
	}
	return lines > 2
}

func script(text string) (kind, mime string) {
	first, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(first, "#!")
	words := strings.Fields(line)
	if !ok || len(words) == 0 {
		return "", ""
	}
	viaEnv := path.Base(words[0]) == "env" && len(words) > 1
	if viaEnv {
		words = words[1:]
	}
	switch program := strings.TrimRight(path.Base(words[0]), "0123456789."); {
	case program == "bash":
		return "Bourne-Again shell", "text/x-shellscript"
	case program == "sh" && !viaEnv:
		return "POSIX shell", "text/x-shellscript"
	case program == "python":
		return "Python", "text/x-script.python"
	case program == "node":
		return "Node.js", "application/javascript"
	case program == "awk" && !viaEnv:
		return "awk", "text/x-awk"
	}
	return "a " + strings.Join(words, " "), "text/plain"
}

func markup(text string) (kind, mime string) {
	start := strings.ToLower(text[:min(len(text), markupSample)])
	holds := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(start, mark) })
	}
	version, isXML := strings.CutPrefix(start, "<?xml version=")
	switch {
	case strings.HasPrefix(start, "<svg") || isXML && holds("<svg"):
		return "SVG Scalable Vector Graphics image", "image/svg+xml"
	case isXML && len(version) > 4:
		return "XML " + version[1:4] + " document", "text/xml"
	case strings.HasPrefix(text, "--- ") && holds("\n+++ ") && holds("\n@@"):
		return "unified diff output", "text/x-diff"
	case strings.HasPrefix(text, "diff "):
		return "diff output", "text/x-diff"
	case holds("<!doctype html", "<a href=", "<html>", "<html ", "<head>", "<head ", "<title>", "<title ", "<script>", "<script ", "<style>", "<style ", "<table>", "<table "):
		return "HTML document", "text/html"
	case holds("<!--", "<!doctype"):
		return "exported SGML document", "text/plain"
	}
	return "", ""
}

// remarks tells of long lines, line ends and terminal codes.
func remarks(text string) (said string) {
	longest := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	if longest > longLine {
		said = fmt.Sprintf(", with very long lines (%d)", longest)
	}
	var ends []string
	pairs := strings.Count(text, "\r\n")
	for i, count := range [...]int{pairs, strings.Count(text, "\r") - pairs, strings.Count(text, "\n") - pairs} {
		if count > 0 {
			ends = append(ends, [...]string{"CRLF", "CR", "LF"}[i])
		}
	}
	if ends == nil {
		said += ", with no line terminators"
	} else if ends[0] != "LF" {
		said += ", with " + strings.Join(ends, ", ") + " line terminators"
	}
	if strings.Contains(text, "\x1b") {
		said += ", with escape sequences"
	}
	if strings.Contains(text, "\b") {
		said += ", with overstriking"
	}
	return said
}

package link

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/internal/search/wikitext"
)

// parseTitle takes apart the target of a link in wikitext.
func parseTitle(target string) Reference {
	title, anchor, _ := strings.Cut(html.UnescapeString(Unescape(target)), "#")
	title = strings.Join(strings.Fields(strings.ReplaceAll(title, "_", " ")), " ")
	ref := Reference{Anchor: strings.TrimSpace(anchor), ByTitle: true}
	ref.File = strings.TrimSpace(strings.TrimPrefix(title, ":"))
	if namespace, name, ok := strings.Cut(ref.File, ":"); ok && strings.HasSuffix(namespace, " ") {
		ref.File = strings.TrimSpace(namespace) + ":" + name
	}
	return ref
}

// IsSubpage reports whether a title is given from that of the page which links to it, as /Child and ../Sibling are.
func IsSubpage(title string) bool {
	return strings.HasPrefix(title, "/") || strings.HasPrefix(title, "../")
}

// Namespace returns what stands before the colon in a title such as Help:Contents or de:Berlin, or "".
func Namespace(title string) string {
	namespace, _, ok := strings.Cut(title, ":")
	if !ok || strings.Contains(namespace, "/") {
		return ""
	}
	return capitalized(strings.ToLower(namespace))
}

// FilesOf returns the paths that the page of a title may have. A wiki pays no heed to the case of a
// namespace or of the first letter, and a copy on disk may have underscores for spaces.
func FilesOf(title string) (paths []string) {
	spellings := []string{title, capitalized(title)}
	if namespace := Namespace(title); namespace != "" {
		_, name, _ := strings.Cut(title, ":")
		spellings = append(spellings, namespace+":"+capitalized(strings.TrimSpace(name)))
	}
	for _, spelling := range spellings {
		paths = append(paths, spelling+wikitext.Extension, strings.ReplaceAll(spelling, " ", "_")+wikitext.Extension)
	}
	return paths
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

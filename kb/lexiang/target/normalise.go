package target

import (
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lx/mdx"
)

// The service may store a text in a form of its own, and does not say how. A push
// must still know its own write, or it would send it again or report a conflict.

// sameWords reports whether two texts differ at most in spacing, style, and the spelling of characters and links.
func sameWords(a, b mdx.Text) bool {
	if slices.Equal(a, b) {
		return true
	}
	return slices.Equal(wordsOf(a), wordsOf(b)) && slices.EqualFunc(linksOf(a), linksOf(b), slices.Equal)
}

// mayBeStoredAs is laxer than sameWords, for a new block in the very place where a call would have put it.
// A link may have been added, dropped, cut short or wrapped in another, but may not lead elsewhere.
func mayBeStoredAs(sent, live mdx.Text) bool {
	if slices.Equal(sent, live) {
		return true
	}
	ours, theirs := slices.Concat(linksOf(sent)...), slices.Concat(linksOf(live)...)
	return strings.Join(wordsOf(sent), "") == strings.Join(wordsOf(live), "") && (isSubset(ours, theirs) || isSubset(theirs, ours))
}

func isSubset(some, all []string) bool {
	has := setOf(all)
	return !slices.ContainsFunc(some, func(s string) bool { return !has[s] })
}

func wordsOf(text mdx.Text) []string {
	var shown strings.Builder
	for _, s := range text {
		if s.Content == s.Style.Link { // An address that is its own label may be respelled with it.
			s.Content = strings.Join(addressParts(s.Content), "/")
		}
		shown.WriteString(s.Content)
	}
	return strings.Fields(strings.Map(plainRune, norm.NFKC.String(html.UnescapeString(shown.String()))))
}

// plainRune straightens quotes, and drops what shows nothing.
func plainRune(r rune) rune {
	switch {
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	case !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

// linksOf returns the parts of each link's address, and the kind of each inline that is not a run of text.
func linksOf(text mdx.Text) (links [][]string) {
	for _, s := range text {
		if s.Kind != mdx.Run {
			links = append(links, []string{string(s.Kind)})
		} else if s.Style.Link != "" {
			links = append(links, addressParts(s.Style.Link))
		}
	}
	return slices.CompactFunc(links, slices.Equal)
}

// addressParts returns the words and numbers of an address, without its scheme, escapes and default port.
func addressParts(address string) []string {
	address = html.UnescapeString(address)
	if u, err := url.Parse(address); err == nil {
		u.Scheme = ""
		u.Host = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":443"), ":80")
		address = u.String()
	}
	for range 2 { // An address inside another is escaped twice.
		if plain, err := url.PathUnescape(address); err == nil {
			address = plain
		}
	}
	return strings.FieldsFunc(norm.NFKC.String(address), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

package mdx

import "strings"

// target is where a link leads.
type target struct {
	url, title string
	definition *definition // that it comes from, if any
}

// definition is a `[label]: url "title"`.
type definition struct {
	target
	label, source string
	line          int
	used          bool
	block         *Block // the paragraph that keeps it, if one does
	inText        bool   // it is kept in an item's text
}

// definitions are a page's, by the key of their labels.
type definitions map[string]*definition

const (
	maxLabel      = 999 // bytes, as in CommonMark
	maxURLNesting = 32  // parentheses
)

// labelKey is the same for labels that differ only in case or spacing.
func labelKey(label string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(label), " ")), "ß", "ss")
}

// add keeps the first definition of a label.
func (defs definitions) add(d *definition) {
	if key := labelKey(d.label); defs[key] == nil {
		defs[key] = d
	}
}

// cutLabel reads [label].
func cutLabel(s string) (label, rest string, ok bool) {
	if !strings.HasPrefix(s, "[") {
		return "", "", false
	}
	label, _, ok = cutDelimited(s[:min(len(s), maxLabel+2)], ']')
	if !ok {
		return "", "", false
	}
	return label, s[len(label)+2:], true
}

// readDefinition reads the definition that opens a paragraph, and returns its
// size with the end of its last line, or 0. A footnote is none.
func readDefinition(s string) (d *definition, size int) {
	label, rest, ok := cutLabel(s)
	if !ok || trimLeftSpace(label) == "" || label[0] == '^' || !strings.HasPrefix(rest, ":") {
		return nil, 0
	}
	rest = trimLeftSpace(rest[1:])
	url, afterURL, ok := cutURL(rest)
	if !ok || len(afterURL) == len(rest) {
		return nil, 0
	}
	title, rest, ok := cutTitle(afterURL)
	if !ok || !endsLine(rest) {
		title, rest = "", afterURL
	}
	if !endsLine(rest) {
		return nil, 0
	}
	d = &definition{label: label, source: s[:len(s)-len(rest)]}
	d.target = target{unescape(url, true), title, d}
	_, rest, _ = strings.Cut(rest, "\n")
	return d, len(s) - len(rest)
}

func endsLine(s string) bool {
	s = trimLeft(s)
	return s == "" || s[0] == '\n'
}

// mayBeProse is true of `[Note]: important`, which has the form of a definition but no address.
func (d *definition) mayBeProse() bool {
	return d.title == "" && d.url != "" && !strings.ContainsAny(strings.TrimRight(d.url, ".:"), "/.#:")
}

// linkTail reads what follows the ] of a link with this text: a target in
// parentheses, a label, or nothing. It returns the bytes that it took.
func (defs definitions) linkTail(text, s string) (t target, size int, ok bool) {
	if strings.HasPrefix(s, "(") {
		if t, rest, ok := cutTarget(s[1:]); ok && strings.HasPrefix(rest, ")") {
			return t, len(s) - len(rest) + 1, true
		}
	}
	if len(defs) == 0 {
		return t, 0, false
	}
	label, rest, ok := cutLabel(s)
	if ok {
		size = len(s) - len(rest)
	}
	if label == "" {
		label = text
	}
	if len(label) > maxLabel {
		return t, 0, false
	}
	found := defs[labelKey(label)]
	if found == nil {
		return t, 0, false
	}
	return found.target, size, true
}

// cutTarget reads a URL, an optional title, and the white space around them.
func cutTarget(s string) (t target, rest string, ok bool) {
	url, rest, ok := cutURL(trimLeftSpace(s))
	t.url = unescape(url, true)
	if title, afterTitle, hasTitle := cutTitle(rest); ok && hasTitle {
		t.title, rest = title, afterTitle
	}
	return t, trimLeftSpace(rest), ok
}

// cutTitle reads white space, and then a title in quotes or parentheses.
func cutTitle(s string) (title, rest string, ok bool) {
	quoted := trimLeftSpace(s)
	if quoted == "" || len(quoted) == len(s) {
		return "", "", false
	}
	kind := strings.IndexByte(`"'(`, quoted[0])
	if kind < 0 {
		return "", "", false
	}
	title, rest, ok = cutDelimited(quoted, `"')`[kind])
	return unescape(title, true), rest, ok
}

// cutDelimited reads from the delimiter that s starts with to the closing one.
func cutDelimited(s string, closing byte) (inside, rest string, ok bool) {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case closing:
			return s[1:i], s[i+1:], true
		case s[0]:
			return "", "", false
		}
	}
	return "", "", false
}

func cutURL(s string) (url, rest string, ok bool) {
	if strings.HasPrefix(s, "<") {
		url, rest, ok = cutDelimited(s, '>')
		return url, rest, ok && !strings.Contains(url, "\n")
	}
	depth, i := 0, 0
	for ; i < len(s) && s[i] > ' ' && depth <= maxURLNesting && (s[i] != ')' || depth > 0); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) && isPunct(s[i+1]):
			i++
		case s[i] == '(':
			depth++
		case s[i] == ')':
			depth--
		}
	}
	return s[:i], s[i:], depth == 0
}

func escapeURL(url string) string {
	_, rest, ok := cutURL(url)
	balanced := ok && rest == "" && !strings.ContainsAny(url, `\<`)
	return withReferences(url, func(i int) bool {
		b := url[i]
		return b <= ' ' || b == '\\' || b == '<' || b == '`' || !balanced && (b == '(' || b == ')')
	})
}

// autolink reads <scheme://address>, <mailto:address> or <name@host>, and returns
// its text and its target. Only with anyScheme, as in CommonMark, is <Self::Item> one too.
func autolink(s string, anyScheme bool) (text, url string) {
	end := 1 + strings.IndexAny(s[1:], "<> \t\r\n")
	if s[end] != '>' {
		return "", ""
	}
	text = s[1:end]
	if name, host, ok := strings.Cut(text, "@"); ok && isMadeOf(name, ".!#$%&'*+/=?^_`{|}~-") && isMadeOf(host, ".-") {
		return text, "mailto:" + text
	}
	scheme, rest, ok := strings.Cut(text, ":")
	if !ok || !isMadeOf(scheme, "+.-_") {
		return "", ""
	}
	if strings.HasPrefix(rest, "//") || strings.EqualFold(scheme, "mailto") || scheme == "tel" || anyScheme && len(scheme) > 1 && isLetter(scheme[0]) {
		return text, text
	}
	return "", ""
}

// isMadeOf reports whether s is one or more ASCII letters, digits and marks.
func isMadeOf(s, marks string) bool {
	for i := range len(s) {
		if !isAlnum(s[i]) && strings.IndexByte(marks, s[i]) < 0 {
			return false
		}
	}
	return s != ""
}

package mdx

import (
	"slices"
	"strconv"
	"strings"
)

// tag is an HTML or JSX tag.
type tag struct {
	name                 string // in lower case
	attrs                attrList
	closing, selfClosing bool
	html                 bool // one of HTML's blocks, which is read but never written
	size                 int  // in bytes
}

// anchor is the name by which a link can lead to the element, if it has one.
func (t tag) anchor() string {
	if t.name == "a" && t.attrs.get("name") != "" {
		return t.attrs.get("name")
	}
	return t.attrs.get("id")
}

type attr struct{ name, value string }

type attrList []attr

// maxAttrs bounds the work on text that only looks like the start of a tag.
const maxAttrs = 16

func (l attrList) get(name string) string {
	for _, a := range l {
		if a.name == name {
			return a.value
		}
	}
	return ""
}

func (l attrList) has(name string) bool {
	return slices.ContainsFunc(l, func(a attr) bool { return a.name == name })
}

func (l attrList) count(name string) int { return l.number(name, 0) }

func (l attrList) number(name string, otherwise int) int {
	if n, err := strconv.Atoi(trim(l.get(name))); err == nil {
		return n
	}
	return otherwise
}

// style returns, in lower case, the first word of a property in the style attribute, of HTML or of JSX.
func (l attrList) style(property string) (value string) {
	const padding = " \t\n{}'\""
	for declaration := range strings.FieldsFuncSeq(strings.ToLower(l.get("style")), func(r rune) bool { return r == ';' || r == ',' }) {
		if name, rest, _ := strings.Cut(declaration, ":"); strings.Trim(name, padding) == property {
			value, _ = cutName(strings.TrimLeft(rest, padding))
		}
	}
	return value
}

// hides reports whether the attributes keep a browser from showing their element.
func (l attrList) hides() bool {
	return l.has("hidden") && l.get("hidden") != "false" || l.style("display") == "none" || l.style("visibility") == "hidden"
}

// String writes the attributes that have a value, each after a space.
func (l attrList) String() string {
	var s string
	for _, a := range l {
		if a.value != "" {
			s += " " + a.name + `="` + escapeAttr(a.value) + `"`
		}
	}
	return s
}

func countAttr(name string, n int) attr {
	if n == 0 {
		return attr{}
	}
	return attr{name, strconv.Itoa(n)}
}

// htmlName is a tag's name in lower case, or "" for a component such as <Header>.
func htmlName(name string) string {
	if lower := strings.ToLower(name); lower == name || strings.ToUpper(name) == name {
		return lower
	}
	return ""
}

func blockTag(s string) (tag, bool) {
	t, ok := readTag(s, func(name string) bool {
		switch strings.ToLower(name) {
		case "callout", "details", "summary", "columns", "column", "indent", "block", "task", "mermaid", "plantuml",
			"table", "thead", "tbody", "tfoot", "tr", "th", "td", "image", "attachment", "video":
			return true
		}
		return name == "p" || isHTMLBlock(htmlName(name)) // <P> is more often a type parameter
	})
	t.html = ok && isHTMLBlock(t.name)
	return t, ok
}

// isDialectInline is true of the tags within a line that every reading knows.
func isDialectInline(name string) bool {
	switch name {
	case "b", "strong", "mark", "i", "em", "u", "s", "del", "code", "span", "a", "link", "br", "mention", "inline":
		return true
	}
	return false
}

func isInlineTag(name string) bool {
	switch html := htmlName(name); html {
	case "img", "kbd", "tt", "samp", "var", "cite", "dfn", "ins", "strike", "font", "small", "big", "abbr", "nobr", "time",
		"picture", "ul", "ol", "li":
		return true
	default:
		return name == "p" || isWrapper(html) || isDialectInline(strings.ToLower(name))
	}
}

func inlineTag(s string) (tag, bool) { return readTag(s, isInlineTag) }

func anyTag(s string) (tag, bool) {
	return readTag(s, func(name string) bool { return name != "" && isLetter(name[0]) })
}

func readTag(s string, known func(name string) bool) (t tag, ok bool) {
	rest, ok := strings.CutPrefix(s, "<")
	if !ok {
		return t, false
	}
	rest, t.closing = strings.CutPrefix(rest, "/")
	name, rest := cutName(rest)
	if !known(name) {
		return t, false
	}
	t.name = strings.ToLower(name)
	t.attrs, rest = cutAttrs(rest)
	rest, t.selfClosing = strings.CutPrefix(trimLeftSpace(rest), "/")
	rest, ok = strings.CutPrefix(rest, ">")
	t.size = len(s) - len(rest)
	return t, ok
}

func cutName(s string) (name, rest string) {
	n := 0
	for n < len(s) && (isAlnum(s[n]) || s[n] == '-' || s[n] == '_') {
		n++
	}
	return s[:n], s[n:]
}

// cutAttrs reads attributes, each after white space, for as long as there are any.
func cutAttrs(s string) (attrs attrList, rest string) {
	for len(attrs) < maxAttrs && s != "" && isWhite(s[0]) {
		name, rest := cutAttrName(trimLeftSpace(s))
		value, ok := "true", name != ""
		if assigned, hasValue := strings.CutPrefix(trimLeftSpace(rest), "="); ok && hasValue {
			value, rest, ok = cutAttrValue(trimLeftSpace(assigned))
		}
		if !ok {
			break
		}
		attrs, s = append(attrs, attr{strings.ToLower(name), unescape(value, false)}), rest
	}
	return attrs, s
}

func cutAttrName(s string) (name, rest string) {
	n := 0
	for n < len(s) && (isLetter(s[n]) || s[n] == '_' || s[n] == ':' || n > 0 && (isDigit(s[n]) || s[n] == '-' || s[n] == '.')) {
		n++
	}
	return s[:n], s[n:]
}

func cutAttrValue(s string) (value, rest string, ok bool) {
	switch {
	case s == "":
		return "", "", false
	case s[0] == '"' || s[0] == '\'':
		return strings.Cut(s[1:], s[:1])
	case s[0] == '{':
		return cutExpression(s)
	}
	end := strings.IndexAny(s, " \t\n\"'=<>`")
	if end > 0 && strings.IndexByte(s[:end], '/') == end-1 {
		end-- // That of />.
	}
	return s[:max(end, 0)], s[max(end, 0):], end > 0
}

// cutExpression reads a value of JSX. Only a number or a truth value loses its braces.
func cutExpression(s string) (value, rest string, ok bool) {
	const longest = 256
	depth := 0
	for i := range min(len(s), longest) {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth > 0 {
			continue
		}
		if inner := s[1:i]; inner == "true" || inner == "false" || strings.Trim(inner, "0123456789.") == "" {
			return inner, s[i+1:], true
		}
		return s[:i+1], s[i+1:], true
	}
	return "", "", false
}

// cutSuffixAttrs splits `text {color="red"}`. Braces that hold anything but the
// attributes of a block of type t are text.
func cutSuffixAttrs(s string, t Type) (text string, attrs attrList) {
	body, ok := strings.CutSuffix(trimRight(s), `"}`)
	if !ok {
		return s, nil
	}
	start := strings.LastIndexByte(body, '{')
	if start < 0 || start > 0 && s[start-1] != ' ' {
		return s, nil
	}
	names := []string{"color", "align"}
	if t == Task {
		names = []string{"assignees", "due", "time"}
	}
	attrs, rest := cutAttrs(" " + body[start+1:] + `"`)
	if rest != "" || slices.ContainsFunc(attrs, func(a attr) bool { return !slices.Contains(names, a.name) }) {
		return s, nil
	}
	return s[:max(start-1, 0)], attrs
}

// closingBlockTag finds, outside code spans, the first tag that ends a line's text and that
// wanted accepts: a closing one, or the start of a table. It returns the tag's offset, or -1.
func closingBlockTag(line string, ticks *backticks, wanted func(tag) bool) (int, tag) {
	var opened map[string]int // elements of HTML that are within the line's text
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			run, size := ticks.span(line[i:])
			i += max(run, size) - 1
		case '<':
			switch t, ok := blockTag(line[i:]); {
			case ok && startsTable(t, line[i:]) && trimLeft(line[:i]) != "" && wanted(t):
				return i, t
			case !ok || !t.closing && !t.html:
			case !t.closing && opened == nil:
				opened = map[string]int{t.name: 1}
			case !t.closing:
				opened[t.name]++
			case opened[t.name] > 0:
				opened[t.name]--
			case wanted(t):
				return i, t
			}
		}
	}
	return -1, tag{}
}

// startsTable reports whether the tag that s starts with is a <table> that rows follow.
func startsTable(t tag, s string) bool {
	if t.name != "table" || t.closing {
		return false
	}
	rest := trimLeft(s[t.size:])
	next, ok := blockTag(rest)
	return rest == "" || ok && !next.closing && slices.Contains([]string{"tr", "thead", "tbody", "tfoot", "caption", "colgroup"}, next.name)
}

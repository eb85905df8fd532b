package mdx

import (
	"slices"
	"strconv"
	"strings"
)

// tag is an HTML or JSX tag that the dialect knows. Any other is plain text.
type tag struct {
	name                 string // in lower case
	attrs                attrList
	closing, selfClosing bool
	size                 int // in bytes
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

func (l attrList) count(name string) int {
	n, _ := strconv.Atoi(l.get(name))
	return n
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

func blockTag(s string) (tag, bool) {
	return readTag(s, func(name string) bool {
		switch strings.ToLower(name) {
		case "callout", "details", "summary", "columns", "column", "indent", "block", "task", "mermaid", "plantuml",
			"table", "thead", "tbody", "tfoot", "tr", "th", "td", "image", "attachment", "video":
			return true
		}
		return name == "p" // <P> is more often a type parameter
	})
}

func inlineTag(s string) (tag, bool) {
	return readTag(s, func(name string) bool {
		switch strings.ToLower(name) {
		case "b", "strong", "mark", "i", "em", "u", "s", "del", "code", "span", "a", "link", "br", "mention", "inline":
			return true
		}
		return false
	})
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
	rest, t.selfClosing = strings.CutPrefix(trimLeft(rest), "/")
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

// cutAttrs reads attributes, each after a blank, for as long as there are any.
func cutAttrs(s string) (attrs attrList, rest string) {
	for len(attrs) < maxAttrs && s != "" && isBlank(s[0]) {
		name, rest := cutName(trimLeft(s))
		value, ok := "true", name != ""
		if ok && strings.HasPrefix(rest, "=") {
			value, rest, ok = cutAttrValue(rest[1:])
		}
		if !ok {
			break
		}
		attrs, s = append(attrs, attr{strings.ToLower(name), unescape(value, false)}), rest
	}
	return attrs, s
}

func cutAttrValue(s string) (value, rest string, ok bool) {
	switch {
	case s == "":
		return "", "", false
	case s[0] == '"' || s[0] == '\'':
		return strings.Cut(s[1:], s[:1])
	case s[0] == '{':
		value, rest = cutName(s[1:])
		rest, ok = strings.CutPrefix(rest, "}")
		return value, rest, ok
	}
	value, rest = cutName(s)
	return value, rest, value != ""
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

// closingBlockTag finds, outside code spans, the first closing tag in a line
// that wanted accepts. It returns the tag's offset, or -1.
func closingBlockTag(line string, ticks *backticks, wanted func(name string) bool) (int, tag) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			run, size := ticks.span(line[i:])
			i += max(run, size) - 1
		case '<':
			if t, ok := blockTag(line[i:]); ok && t.closing && wanted(t.name) {
				return i, t
			}
		}
	}
	return -1, tag{}
}

package mdx

import "strings"

// target is where a link leads.
type target struct {
	url, title string
	used       bool // a definition that some link refers to
}

// definitions are a page's `[label]: url` lines, by label.
type definitions map[string]*target

const (
	maxLabel      = 999 // bytes, as in CommonMark
	maxURLNesting = 32  // parentheses
)

func labelKey(label string) string {
	return strings.ToLower(strings.Join(strings.Fields(label), " "))
}

// add keeps the first definition of a label.
func (d definitions) add(label string, t *target) {
	if key := labelKey(label); d[key] == nil {
		d[key] = t
	}
}

// cutLabel reads [label].
func cutLabel(s string) (label, rest string, ok bool) {
	if s, ok = strings.CutPrefix(s, "["); !ok {
		return "", "", false
	}
	end := strings.IndexAny(s[:min(len(s), maxLabel)], "[]")
	if end < 0 || s[end] != ']' {
		return "", "", false
	}
	return s[:end], s[end+1:], true
}

// definition reads a line of the form `[label]: url "title"`. A footnote is none.
func definition(s string) (label string, t *target, ok bool) {
	label, rest, ok := cutLabel(s)
	if !ok || trim(label) == "" || label[0] == '^' || !strings.HasPrefix(rest, ":") {
		return "", nil, false
	}
	found, rest, ok := cutTarget(rest[1:])
	return label, &found, ok && rest == "" && found.url != ""
}

// linkTail reads what follows the ] of a link with this text: a target in
// parentheses, a label, or nothing. It returns the bytes that it took.
func (d definitions) linkTail(text, s string) (t target, size int, ok bool) {
	if strings.HasPrefix(s, "(") {
		if t, rest, ok := cutTarget(s[1:]); ok && strings.HasPrefix(rest, ")") {
			return t, len(s) - len(rest) + 1, true
		}
	}
	if len(d) == 0 {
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
	found := d[labelKey(label)]
	if found == nil {
		return t, 0, false
	}
	found.used = true
	return *found, size, true
}

// cutTarget reads a URL, an optional title, and the white space around them.
func cutTarget(s string) (t target, rest string, ok bool) {
	const space = " \t\n"
	url, rest, ok := cutURL(strings.TrimLeft(s, space))
	t.url = unescape(url, true)
	s = strings.TrimLeft(rest, space)
	if !ok || s == "" || len(s) == len(rest) {
		return t, s, ok
	}
	if kind := strings.IndexByte(`"'(`, s[0]); kind >= 0 {
		title, rest, ok := cutDelimited(s, `"')`[kind])
		t.title = unescape(title, true)
		return t, strings.TrimLeft(rest, space), ok
	}
	return t, s, true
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
		return cutDelimited(s, '>')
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

// autolink reads <scheme://address> or <mailto:address>. CommonMark takes any
// scheme, which would make a link of <T::Item>.
func autolink(s string) (url string, ok bool) {
	scheme, rest := cutName(s[1:])
	if scheme == "" || !strings.HasPrefix(rest, "://") && (scheme != "mailto" || !strings.HasPrefix(rest, ":")) {
		return "", false
	}
	end := 1 + strings.IndexAny(s[1:], "<> \t\r\n`\\")
	return s[1:max(end, 1)], s[end] == '>'
}

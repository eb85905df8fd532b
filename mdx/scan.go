package mdx

import "strings"

// LinkKind tells the forms of [Link] apart.
type LinkKind int

// The kinds of link.
const (
	TextLink     LinkKind = iota // inline, by reference, <url> or <a href>
	ImageLink                    // the target is a URL, a path or a file id
	EntryMention                 // the target is an entry id
)

// frontMatter returns the YAML at the start of s and the offset after its
// closing line, or 0. A rule that a blank line follows opens none.
func frontMatter(s string) (body string, end int) {
	first, start := cutLine(s)
	if second, _ := cutLine(start); trimRight(first) != "---" || trim(second) == "" {
		return "", 0
	}
	for rest := start; rest != ""; {
		line, next := cutLine(rest)
		if line = trimRight(line); line == "---" || line == "..." {
			return strings.TrimSuffix(start, rest), len(s) - len(next)
		}
		rest = next
	}
	return "", 0
}

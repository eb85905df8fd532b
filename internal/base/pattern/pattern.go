// Package pattern matches the patterns of bash and fnmatch(3), the extended
// ones included. Slashes and leading dots are ordinary characters.
//
// Translating to a regular expression would cost more than most matches do,
// and could not express !(...).
package pattern

import "strings"

// Options select the dialect of a pattern.
type Options struct {
	Extended   bool // ?(a|b), *(a|b), +(a|b), @(a|b) and !(a|b) are operators
	IgnoreCase bool
	Bytes      bool // each byte of the text is a character
}

// Pattern is a compiled pattern. Every text is a valid pattern: what is
// malformed matches itself, as in bash.
type Pattern struct {
	nodes      []node
	ignoreCase bool
	bytes      bool
	hasGroups  bool
}

type nodeKind uint8

const (
	literal nodeKind = iota
	anyChar
	anyText
	charSet
	group
)

type node struct {
	kind     nodeKind
	text     string   // literal
	set      *set     // charSet
	operator byte     // group
	choices  [][]node // group
}

// maxGroupDepth bounds recursion; groups nested deeper match themselves.
const maxGroupDepth = 64

// Compile parses a pattern, in which a backslash quotes the next character.
func Compile(text string, options Options) *Pattern {
	p := &Pattern{ignoreCase: options.IgnoreCase, bytes: options.Bytes}
	groupDepth := 0
	if options.Extended {
		groupDepth = maxGroupDepth
	}
	p.nodes = p.parse(text, groupDepth)
	return p
}

// Quote returns a pattern that matches exactly text.
func Quote(text string) string {
	const special = `\*?[]()|!+@^-`
	if !strings.ContainsAny(text, special) {
		return text
	}
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}

// Literal returns the only text that the pattern spells, if it has no operator.
func (p *Pattern) Literal() (string, bool) {
	switch {
	case len(p.nodes) == 0:
		return "", true
	case len(p.nodes) == 1 && p.nodes[0].kind == literal:
		return p.nodes[0].text, true
	}
	return "", false
}

// SpellsLeadingDot reports whether the pattern may match a hidden file.
func (p *Pattern) SpellsLeadingDot() bool { return spellsLeadingDot(p.nodes) }

func spellsLeadingDot(nodes []node) bool {
	if len(nodes) == 0 || nodes[0].operator == '!' {
		return false
	}
	for _, choice := range nodes[0].choices {
		if spellsLeadingDot(choice) {
			return true
		}
	}
	if operator := nodes[0].operator; operator == '?' || operator == '*' {
		return spellsLeadingDot(nodes[1:])
	}
	return strings.HasPrefix(nodes[0].text, ".")
}

func (p *Pattern) parse(text string, groupDepth int) []node {
	nodes := make([]node, 0, min(len(text), 2))
	for text != "" {
		n, size := p.parseOperator(text, groupDepth)
		if size == 0 {
			n, size = p.parseLiteral(text, groupDepth)
		}
		nodes, text = append(nodes, n), text[size:]
	}
	return nodes
}

// parseLiteral returns the text up to the next operator, and its size.
func (p *Pattern) parseLiteral(text string, groupDepth int) (node, int) {
	var unescaped []byte
	start, end := 0, 0
	for ; end < len(text); end++ {
		if text[end] == '\\' && end+1 < len(text) {
			unescaped, start = append(unescaped, text[start:end]...), end+1
			end++
		} else if _, size := p.parseOperator(text[end:], min(groupDepth, 1)); size > 0 {
			break
		}
	}
	return node{text: string(unescaped) + text[start:end]}, end
}

// parseOperator returns the operator that text starts with and its size, or 0.
func (p *Pattern) parseOperator(text string, groupDepth int) (node, int) {
	if groupDepth > 0 && len(text) > 2 && text[1] == '(' && strings.IndexByte("?*+@!", text[0]) >= 0 {
		if choices, size := splitChoices(text[2:]); size > 0 {
			p.hasGroups = true
			n := node{kind: group, operator: text[0]}
			for _, choice := range choices {
				n.choices = append(n.choices, p.parse(choice, groupDepth-1))
			}
			return n, size + 2
		}
	}
	switch text[0] {
	case '*':
		return node{kind: anyText}, 1
	case '?':
		return node{kind: anyChar}, 1
	case '[':
		members, size := parseSet(text)
		return node{kind: charSet, set: members}, size
	}
	return node{}, 0
}

// splitChoices splits "a|b)..." and returns the size up to and including the
// closing parenthesis, or 0 if there is none.
func splitChoices(text string) (choices []string, size int) {
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			_, setSize := parseSet(text[i:])
			i += max(setSize-1, 0)
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			return append(choices, text[start:i]), i + 1
		case c == '|' && depth == 0:
			choices, start = append(choices, text[start:i]), i+1
		}
	}
	return nil, 0
}

package pattern

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Match reports whether the pattern matches the whole of text.
func (p *Pattern) Match(text string) bool {
	if p.hasGroups {
		return slices.Contains(p.ends(p.nodes, text, []int{0}), len(text))
	}
	return p.scan(text, true) >= 0
}

// scan returns the size of the shortest prefix that matches, which may have to
// be the whole text, or -1. It knows no groups.
func (p *Pattern) scan(text string, whole bool) int {
	nodes, length := p.nodes, len(text)
	// Only the last star ever needs to give text back.
	var afterStar []node
	starText, sawStar := "", false
	for {
		switch {
		case len(nodes) == 0 && (text == "" || !whole):
			return length - len(text)
		case len(nodes) == 1 && nodes[0].kind == anyText && whole:
			return length
		case len(nodes) > 0 && nodes[0].kind == anyText:
			nodes = nodes[1:]
			afterStar, starText, sawStar = nodes, text, true
			continue
		case len(nodes) > 0:
			if size := p.consume(&nodes[0], text); size >= 0 {
				nodes, text = nodes[1:], text[size:]
				continue
			}
		}
		if !sawStar || starText == "" {
			return -1
		}
		starText = starText[p.charSize(starText):]
		nodes, text = afterStar, starText
	}
}

// Prefix returns the size of the shortest or longest matching prefix, or -1.
func (p *Pattern) Prefix(text string, longest bool) int {
	if !longest && !p.hasGroups {
		return p.scan(text, false)
	}
	ends := p.ends(p.nodes, text, []int{0})
	switch {
	case len(ends) == 0:
		return -1
	case longest:
		return ends[len(ends)-1]
	}
	return ends[0]
}

// Suffix returns where the shortest or longest matching suffix starts, or -1.
func (p *Pattern) Suffix(text string, longest bool) int {
	if !p.mayMatchWithin(text) {
		return -1
	}
	for i := range len(text) + 1 {
		start := len(text) - i
		if longest {
			start = i
		}
		if (start == len(text) || p.bytes || utf8.RuneStart(text[start])) && p.Match(text[start:]) {
			return start
		}
	}
	return -1
}

// Find returns the leftmost longest match, or -1, -1.
func (p *Pattern) Find(text string) (start, end int) {
	if !p.mayMatchWithin(text) {
		return -1, -1
	}
	for ; ; start += p.charSize(text[start:]) {
		if size := p.Prefix(text[start:], true); size >= 0 {
			return start, start + size
		}
		if start == len(text) {
			return -1, -1
		}
	}
}

// mayMatchWithin spares a search that would fail slowly at every position.
func (p *Pattern) mayMatchWithin(text string) bool {
	return p.ignoreCase || !slices.ContainsFunc(p.nodes, func(n node) bool {
		return n.kind == literal && !strings.Contains(text, n.text)
	})
}

// firstChar returns the first character of text, or -1 for a byte that is none.
func (p *Pattern) firstChar(text string) (r rune, size int) {
	if r, size = utf8.DecodeRuneInString(text); r >= utf8.RuneSelf && size > 0 && (p.bytes || size == 1) {
		return -1, 1
	}
	return r, size
}

func (p *Pattern) charSize(text string) int {
	_, size := p.firstChar(text)
	return size
}

// consume returns how much of text a literal or one-character node matches, or -1.
func (p *Pattern) consume(n *node, text string) int {
	if n.kind == literal {
		return p.consumeLiteral(n.text, text)
	}
	r, size := p.firstChar(text)
	if size == 0 || n.kind == charSet && !n.set.admits(r, p.ignoreCase) {
		return -1
	}
	return size
}

func (p *Pattern) consumeLiteral(want, text string) int {
	if strings.HasPrefix(text, want) {
		return len(want)
	}
	if !p.ignoreCase {
		return -1
	}
	consumed := 0
	for _, wanted := range want {
		r, size := utf8.DecodeRuneInString(text[consumed:])
		if size == 0 || unicode.ToLower(r) != unicode.ToLower(wanted) {
			return -1
		}
		consumed += size
	}
	return consumed
}

// ends returns, in order, every position that nodes can reach from the sorted
// positions given, whose storage it may reuse.
func (p *Pattern) ends(nodes []node, text string, positions []int) []int {
	for i := 0; i < len(nodes) && len(positions) > 0; i++ {
		switch n := &nodes[i]; n.kind {
		case anyText:
			positions = p.boundaries(text, positions[0])
		case group:
			positions = p.groupEnds(n, text, positions)
		default:
			reached := positions[:0]
			for _, position := range positions {
				if size := p.consume(n, text[position:]); size >= 0 {
					reached = append(reached, position+size)
				}
			}
			positions = reached
		}
	}
	return positions
}

func (p *Pattern) boundaries(text string, from int) []int {
	positions := make([]int, 0, len(text)-from+1)
	for ; from < len(text); from += p.charSize(text[from:]) {
		positions = append(positions, from)
	}
	return append(positions, len(text))
}

func (p *Pattern) groupEnds(n *node, text string, starts []int) []int {
	var reached []int
	switch n.operator {
	case '@':
		return p.choiceEnds(n, text, starts)
	case '?':
		reached = append(p.choiceEnds(n, text, starts), starts...)
	case '+':
		reached = p.repeatEnds(n, text, starts)
	case '*':
		reached = append(p.repeatEnds(n, text, starts), starts...)
	case '!':
		for _, start := range starts {
			excluded := p.choiceEnds(n, text, []int{start})
			reached = sortedSet(append(reached, slices.DeleteFunc(p.boundaries(text, start), func(end int) bool {
				_, found := slices.BinarySearch(excluded, end)
				return found
			})...))
		}
	}
	return sortedSet(reached)
}

func (p *Pattern) choiceEnds(n *node, text string, starts []int) []int {
	var reached []int
	for _, choice := range n.choices {
		reached = append(reached, p.ends(choice, text, slices.Clone(starts))...)
	}
	return sortedSet(reached)
}

func (p *Pattern) repeatEnds(n *node, text string, frontier []int) []int {
	var reached []int
	seen := map[int]bool{}
	for len(frontier) > 0 {
		frontier = slices.DeleteFunc(p.choiceEnds(n, text, frontier), func(end int) bool { return seen[end] })
		for _, end := range frontier {
			seen[end] = true
		}
		reached = append(reached, frontier...)
	}
	return reached
}

func sortedSet(positions []int) []int {
	slices.Sort(positions)
	return slices.Compact(positions)
}

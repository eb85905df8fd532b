package mdx

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// bareURLs finds the addresses that stand in a text with no markup around them.
// As on GitHub, a _, * or ~ within one is a part of it.
type bareURLs struct {
	latest Range
}

// holds reports whether s[i] is within an address. It must be asked about rising offsets.
func (u *bareURLs) holds(s string, i int) bool {
	for u.latest.End <= i {
		start := nextURL(s, u.latest.End)
		u.latest = Range{start, start + urlLength(s[start:])}
	}
	return u.latest.Start <= i
}

// nextURL returns the offset of the first :// or www. at or after from, or the length of s.
func nextURL(s string, from int) int {
	for i := from; i < len(s); i++ {
		afterWord := i > 0 && isAlnum(s[i-1])
		if s[i] == ':' && afterWord && strings.HasPrefix(s[i:], "://") || s[i] == 'w' && !afterWord && strings.HasPrefix(s[i:], "www.") {
			return i
		}
	}
	return len(s)
}

func urlLength(s string) int {
	depth := 0
	for i, r := range s {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth < 0 || r <= ' ' || strings.ContainsRune("<>\"`|", r) || r >= utf8.RuneSelf && !unicode.IsLetter(r) {
			return i
		}
	}
	return len(s)
}

// limitFlanking lets the run of n delimiters at s[i] open nothing within an address, and close only at its end.
func (u *bareURLs) limitFlanking(s string, i, n int, canOpen, canClose bool) (bool, bool) {
	if !canOpen && !canClose || !u.holds(s, i) {
		return canOpen, canClose
	}
	// Chinese goes on after an address with no space.
	if before, after := neighbours(s, i, n); s[i] != '_' && max(before, after) >= utf8.RuneSelf {
		return canOpen, canClose
	}
	const longestTail = 16
	tail := s[i+n : min(max(u.latest.End, i+n), i+n+longestTail)]
	tail = strings.TrimLeft(tail, "?!.,:;'*_~")
	return false, canClose && (tail == "" || tail[0] >= utf8.RuneSelf)
}

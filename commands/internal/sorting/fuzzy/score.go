package fuzzy

import (
	"slices"
	"unicode"
)

// scorer holds the line that is being matched, and memory to reuse.
type scorer struct {
	chars, comparable []rune
	starts            []int
}

// score rates the best match of a term in the line: 0 for a whole word, and less for any other.
func (s *scorer) score(t term) (best int, found bool) {
	line := s.comparableWith(t)
	consider := func(start, end int) {
		if score := rate(line, start, end, len(t.text)); !found || score > best {
			best, found = score, true
		}
	}
	if t.exact {
		for start := 0; start+len(t.text) <= len(line); start++ {
			end := start + len(t.text)
			if slices.Equal(line[start:end], t.text) && (!t.atStart || isBlank(line[:start])) && (!t.atEnd || isBlank(line[end:])) {
				consider(start, end)
			}
		}
		return best, found
	}
	// starts[i] is the latest place from which the line so far holds the term's first i+1 characters.
	s.starts = s.starts[:0]
	for range t.text {
		s.starts = append(s.starts, -1)
	}
	last := len(t.text) - 1
	for at, char := range line {
		for i := last; i > 0; i-- {
			if char == t.text[i] {
				s.starts[i] = s.starts[i-1]
			}
		}
		if char == t.text[0] {
			s.starts[0] = at
		}
		if char == t.text[last] && s.starts[last] >= 0 {
			consider(s.starts[last], at+1)
		}
	}
	return best, found
}

// comparableWith returns the line without the case and accents that a term ignores.
func (s *scorer) comparableWith(t term) []rune {
	s.comparable = s.comparable[:0]
	for _, char := range s.chars {
		if t.folds {
			char = unicode.ToLower(char)
		}
		if t.bare {
			char = unaccented(char)
		}
		s.comparable = append(s.comparable, char)
	}
	return s.comparable
}

// rate prefers a match that skips fewer characters, then one that starts a word, then one that ends a word.
func rate(line []rune, start, end, matched int) int {
	const perSkipped, startsMidWord, endsMidWord = 4, 2, 1
	cost := perSkipped * (end - start - matched)
	if start > 0 && isInWord(line[start-1]) {
		cost += startsMidWord
	}
	if end < len(line) && isInWord(line[end]) {
		cost += endsMidWord
	}
	return -cost
}

func isInWord(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

func isBlank(chars []rune) bool {
	return !slices.ContainsFunc(chars, func(char rune) bool { return !unicode.IsSpace(char) })
}

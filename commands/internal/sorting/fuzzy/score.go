package fuzzy

import (
	"slices"
	"strings"
	"unicode"
)

// fzf's weights. A match earns more at the start of a word, and in a run.
const (
	perMatch       = 16
	gapOpening     = -3
	gapWidening    = -1
	inRun          = 4
	atHump         = 7
	atBoundary     = 8
	afterDelimiter = 9
	afterSpace     = 10
	firstCharTimes = 2
)

type class uint8

const (
	space class = iota
	symbol
	delimiter
	lower
	upper
	letter
	number
)

func classOf(r rune) class {
	switch {
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsNumber(r):
		return number
	case unicode.IsLetter(r):
		return letter
	case unicode.IsSpace(r):
		return space
	case strings.ContainsRune("/,:;|", r):
		return delimiter
	}
	return symbol
}

// cell is the best score of a pattern's first characters up to a place, and the run that ends there.
type cell struct{ score, run int }

// scorer holds one line.
type scorer struct {
	chars []rune
	// compared is chars as the current term sees them.
	compared   []rune
	above, row []cell
}

func (s *scorer) bonus(at int) int {
	before, this := space, classOf(s.chars[at])
	if at > 0 {
		before = classOf(s.chars[at-1])
	}
	switch {
	case this == space, this > symbol && before == space:
		return afterSpace
	case this > symbol && before == delimiter:
		return afterDelimiter
	case this == symbol, before == symbol:
		return atBoundary
	case before == lower && this == upper, before != number && this == number:
		return atHump
	}
	return 0
}

func (s *scorer) score(t term) (int, bool) {
	line := append(s.compared[:0], s.chars...)
	for i, r := range line {
		if t.folds {
			r = unicode.ToLower(r)
		}
		if t.bare {
			r = unaccented(r)
		}
		line[i] = r
	}
	switch s.compared = line; {
	case t.atStart || t.atEnd:
		return s.anchored(line, t)
	case t.exact || len(t.text) == 1:
		return s.exact(line, t.text)
	}
	return s.loose(line, t.text)
}

// anchored passes over the spaces at the ends of the line, unless the term has its own.
func (s *scorer) anchored(line []rune, t term) (int, bool) {
	start, end, size := 0, len(line), len(t.text)
	for t.atStart && start < end && unicode.IsSpace(line[start]) && !unicode.IsSpace(t.text[0]) {
		start++
	}
	for t.atEnd && start < end && unicode.IsSpace(line[end-1]) && !unicode.IsSpace(t.text[size-1]) {
		end--
	}
	if end-start < size {
		return 0, false
	} else if t.atStart && t.atEnd {
		return (perMatch+afterSpace)*size + (firstCharTimes-1)*afterSpace, slices.Equal(line[start:end], t.text)
	} else if t.atEnd {
		start = end - size
	}
	return s.run(start, size), slices.Equal(line[start:start+size], t.text)
}

// exact takes the first occurrence at a boundary, or else the best there is.
func (s *scorer) exact(line, pattern []rune) (int, bool) {
	best, bestBonus := 0, -1
	for at := 0; at+len(pattern) <= len(line) && bestBonus < atBoundary; at++ {
		if slices.Equal(line[at:at+len(pattern)], pattern) && s.bonus(at) > bestBonus {
			best, bestBonus = at, s.bonus(at)
		}
	}
	if bestBonus < 0 {
		return 0, false
	}
	return s.run(best, len(pattern)), true
}

// run scores size characters in a row. Each earns at least what the start of its word did.
func (s *scorer) run(start, size int) int {
	opening := s.bonus(start)
	total := perMatch + firstCharTimes*opening
	for at := start + 1; at < start+size; at++ {
		bonus := s.bonus(at)
		if bonus >= atBoundary {
			opening = max(opening, bonus)
		}
		total += perMatch + max(bonus, opening, inRun)
	}
	return total
}

// loose finds the best way to match the pattern's characters in order, a row of cells for each.
func (s *scorer) loose(line, pattern []rune) (best int, ok bool) {
	s.above, s.row = slices.Grow(s.above[:0], len(line))[:len(line)], slices.Grow(s.row[:0], len(line))[:len(line)]
	from := 0
	for i, char := range pattern {
		skipped := slices.Index(line[from:], char)
		if skipped < 0 {
			return 0, false
		}
		s.above, s.row, best = s.row, s.above, 0
		left, gap := 0, gapOpening
		for at := from + skipped; at < len(line); at++ {
			here := cell{}
			if line[at] == char && i == 0 {
				here, left = cell{perMatch + firstCharTimes*s.bonus(at), 1}, 0
			} else if line[at] == char {
				here = s.extend(at, left+gap)
			}
			if skipping := left + gap; here.score < skipping {
				here.score, gap = skipping, gapWidening
			} else {
				gap = gapOpening
			}
			s.row[at], left, best = here, here.score, max(best, here.score)
		}
		from += skipped + 1
	}
	return best, true
}

// extend scores a match at a place, given the score for passing over it.
func (s *scorer) extend(at, skipping int) cell {
	before, own := s.above[at-1], s.bonus(at)
	bonus, run := own, before.run+1
	if opening := s.bonus(at - before.run); own >= atBoundary && own > opening {
		run = 1
	} else if run > 1 {
		bonus = max(own, opening, inRun)
	}
	if before.score+perMatch+bonus < skipping {
		return cell{before.score + perMatch + own, 0}
	}
	return cell{before.score + perMatch + bonus, run}
}

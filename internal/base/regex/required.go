package regex

import "slices"

// Literals is texts that all occur, comparing ASCII letters without case.
type Literals []string

// Requirement is met by a text that holds any one of its Literals.
type Requirement []Literals

// Requirements returns conditions that every text with a match meets, for an index.
func (re *Regexp) Requirements() (all []Requirement) {
	re.prepare()
	for _, c := range re.clues {
		either := make(Requirement, len(c))
		for i, s := range c {
			either[i] = s.literals()
		}
		if len(either) > 0 && !slices.ContainsFunc(either, func(l Literals) bool { return len(l) == 0 }) {
			all = append(all, either)
		}
	}
	return all
}

// literals returns each run of bytes that the shape fixes, ASCII case aside.
func (s shape) literals() (runs Literals) {
	var run []byte
	for i := range s {
		b, fixed := s[i].onlyFolded()
		if fixed {
			run = append(run, b)
		}
		if len(run) > 0 && (!fixed || i == len(s)-1) {
			runs, run = append(runs, string(run)), nil
		}
	}
	return runs
}

// onlyFolded returns the one member of s, or the lower of an ASCII letter's two cases.
func (s *byteSet) onlyFolded() (byte, bool) {
	switch s.count() {
	case 1:
		return s.first(), true
	case 2:
		upper := s.first()
		lower := upper - 'A' + 'a'
		return lower, 'A' <= upper && upper <= 'Z' && s.has(lower)
	}
	return 0, false
}

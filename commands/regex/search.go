package regex

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) (bool, error) {
	start, _, err := re.Find(text, 0)
	return start >= 0, err
}

// Find returns the first match that starts at or after from, or -1, -1. The text
// before from still counts for ^ and word boundaries. After an empty match, go
// on from the next character.
func (re *Regexp) Find(text []byte, from int) (start, end int, err error) {
	groups, err := re.Submatch(text, from)
	if groups == nil {
		return -1, -1, err
	}
	return groups[0], groups[1], nil
}

// Submatch is [Regexp.Find] with groups: group n is text[m[2*n]:m[2*n+1]], or
// both are -1 if it took no part. It returns nil if nothing matches. The next
// call on re overwrites the slice.
func (re *Regexp) Submatch(text []byte, from int) ([]int, error) {
	return re.tracker.search(re.program, text, from)
}

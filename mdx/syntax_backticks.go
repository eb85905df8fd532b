package mdx

import "strings"

// backticks finds the ends of code spans in one text, in linear time overall.
// It counts places from the end, so that it serves every suffix of the text.
type backticks struct {
	lastRun map[int]int // by length; nil until a search has reached the end
}

// span returns the length of the run of backticks that s starts with, and the
// size of the code span that it opens, or 0.
func (b *backticks) span(s string) (run, size int) {
	run = runLength(s)
	if last, ok := b.lastRun[run]; b.lastRun != nil && (!ok || last >= len(s)) {
		return run, 0
	}
	for at, n := range backtickRuns(s[run:]) {
		if n == run {
			return run, run + at + n
		}
	}
	b.lastRun = map[int]int{}
	for at, n := range backtickRuns(s) {
		b.lastRun[n] = len(s) - at
	}
	return run, 0
}

// backtickRuns yields the offset and length of each run of backticks.
func backtickRuns(s string) func(func(at, n int) bool) {
	return func(yield func(at, n int) bool) {
		for at := 0; ; {
			skip := strings.IndexByte(s[at:], '`')
			if skip < 0 {
				return
			}
			n := runLength(s[at+skip:])
			if !yield(at+skip, n) {
				return
			}
			at += skip + n
		}
	}
}

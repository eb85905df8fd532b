package regex

import (
	"bytes"
	"unicode/utf8"
)

const shortText = 1 << 10

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) (bool, error) {
	// A pattern that is made for one short text, as awk may do on each line, never repays its shortcuts.
	if !re.tried && !re.irregular && len(text) < shortText {
		re.tried = true
		return re.decide(text)
	}
	if re.prepare(); re.required != nil && !re.anchored {
		if hit := re.required.find(text, 0); hit < 0 || re.exact {
			return hit >= 0, nil
		}
	}
	return re.decide(text)
}

// decide is Match with no scan for required bytes.
func (re *Regexp) decide(text []byte) (bool, error) {
	if re.irregular {
		groups, err := re.tracker.search(re.program, text, 0)
		return groups != nil, err
	}
	from := fromAnywhere
	if re.anchored {
		from = fromHere
	}
	end := re.automaton().firstEnd(text, 0, from)
	return end >= 0, re.dfa.settle()
}

// Find returns the first match that starts at or after from, or -1, -1. The text
// before from still counts for ^ and word boundaries. After an empty match, go
// on from the next character.
func (re *Regexp) Find(text []byte, from int) (start, end int, err error) {
	if from = re.earliestStart(text, from); from < 0 {
		return -1, -1, nil
	}
	if re.exact && re.required == re.opening && len(re.opening.shapes) == 1 {
		return from, from + len(re.opening.shapes[0]), nil
	}
	if !re.irregular {
		start, end, settled := re.tryStarts(text, from)
		if err := re.dfa.settle(); err != nil {
			return -1, -1, err
		} else if settled {
			return start, end, nil
		}
	}
	groups, err := re.tracker.search(re.program, text, from)
	if groups == nil {
		return -1, -1, err
	}
	return groups[0], groups[1], nil
}

// nearlyAllBytes is as many as a dot can hold. Looking back for any other byte does not pay.
const nearlyAllBytes = 250

// earliestStart moves from past text where no match can start, or returns -1.
func (re *Regexp) earliestStart(text []byte, from int) int {
	switch re.prepare(); {
	case from > len(text), re.anchored && !re.options.Lines && from > 0:
		return -1
	case re.required == nil, re.anchored && !re.exact:
		return from
	}
	hit := re.required.find(text, max(from-re.lookBehind, 0))
	switch {
	case hit < 0, re.required == re.opening && !re.irregular:
		return hit
	case re.irregular, re.maxWidth >= hit-from && re.inside.count() > nearlyAllBytes:
		return from
	}
	for left := re.maxWidth; left > 0 && hit > from && re.inside.has(text[hit-1]); {
		if hit--; utf8.RuneStart(text[hit]) && re.maxWidth < maxProgram {
			left--
		}
	}
	return hit
}

// tryStarts runs the DFA from each position where a match may start. It gives
// up when that is turning quadratic and there is a match further on.
func (re *Regexp) tryStarts(text []byte, from int) (start, end int, settled bool) {
	const narrow = 4096 // A pattern up to so wide cannot waste more than that at each start.
	automaton, wasted := re.automaton(), 0
	for start = from; start <= len(text); start += re.charSize(text, start) {
		if !re.anchored {
			if start = re.nextStart(text, start); start < 0 {
				break
			}
		}
		end, stop := automaton.lastEnd(text, start)
		if end >= 0 {
			return start, end, true
		}
		if re.anchored && !re.options.Lines {
			break
		}
		if wasted += stop - start; wasted > 32*(start-from)+1024 && re.maxWidth > narrow {
			return -1, -1, automaton.firstEnd(text, start, fromAnywhere) < 0
		}
	}
	return -1, -1, true
}

// Submatch is [Regexp.Find] with groups: group n is text[m[2*n]:m[2*n+1]], or
// both are -1 if it took no part. It returns nil if nothing matches. The next
// call on re overwrites the slice.
func (re *Regexp) Submatch(text []byte, from int) ([]int, error) {
	if re.irregular {
		if re.earliestStart(text, from) < 0 {
			return nil, nil
		}
		return re.tracker.search(re.program, text, from)
	}
	start, end, err := re.Find(text, from)
	switch {
	case start < 0:
		return nil, err
	case re.groups == 0:
		re.bounds = [2]int{start, end}
		return re.bounds[:], nil
	}
	return re.tracker.groupsOf(re.program, text, start, end)
}

// FindLine returns the first line at or after from that holds a match, without
// its terminator, or -1, -1. A line must start at from.
func (re *Regexp) FindLine(text []byte, from int) (start, end int, err error) {
	re.prepare()
	terminator := re.terminator
	for ; from < len(text); from = end + 1 {
		hit, sure, err := re.candidate(text, from)
		if hit < 0 {
			return -1, -1, err
		}
		start, end = from+bytes.LastIndexByte(text[from:hit], terminator)+1, len(text)
		if start == len(text) {
			break
		}
		if length := bytes.IndexByte(text[hit:], terminator); length >= 0 {
			end = hit + length
		}
		if !sure {
			sure, err = re.decide(text[start:end])
		}
		if sure {
			return start, end, nil
		} else if err != nil {
			return -1, -1, err
		}
	}
	return -1, -1, nil
}

// candidate returns a position in the first line that may hold a match, or -1.
func (re *Regexp) candidate(text []byte, from int) (hit int, sure bool, err error) {
	switch {
	case re.required != nil:
		return re.required.find(text, from), re.exact && re.options.Lines, nil
	case re.irregular, re.anchored, !re.options.Lines:
		return from, false, nil
	}
	hit = re.automaton().firstEnd(text, from, fromAnywhere)
	return hit, true, re.dfa.settle()
}

func (re *Regexp) automaton() *dfa {
	if re.dfa == nil {
		re.dfa = newDFA(re.program)
	}
	return re.dfa
}

package worddiff

import (
	"bytes"
	"context"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Nearest finds the part of a text that is most like wanted, if most of their words agree.
func Nearest(ctx context.Context, text, wanted []byte) (found Span, ok bool) {
	if len(text)+len(wanted) > mostBytes {
		return Span{}, false
	}
	isBlank := func(of []byte) func(Span) bool {
		return func(word Span) bool {
			r, _ := utf8.DecodeRune(word.of(of))
			return unicode.IsSpace(r)
		}
	}
	words, wantedWords := slices.DeleteFunc(everything(text), isBlank(text)), slices.DeleteFunc(everything(wanted), isBlank(wanted))
	if len(wantedWords) <= mostSpelledOut {
		words, wantedWords = characters(text, words), characters(wanted, wantedWords)
	}
	if len(words) == 0 || len(wantedWords) == 0 {
		return Span{}, false
	}
	ids := map[string]int{}
	var pattern, all []int
	for _, word := range wantedWords {
		key := string(bytes.ToLower(word.of(wanted)))
		if ids[key] == 0 {
			ids[key] = len(ids) + 1
		}
		pattern = append(pattern, ids[key])
	}
	for _, word := range words {
		all = append(all, ids[string(bytes.ToLower(word.of(text)))])
	}
	from, to := 0, len(all)
	if len(all)*len(pattern) > mostSteps {
		from, to = densest(all, pattern)
	}
	if (to-from)*len(pattern) > mostSteps {
		return Span{}, false
	}
	start, end, edits := fewestEdits(ctx, all[from:to], pattern)
	if end <= start || 5*edits > 2*lackCost*len(pattern) {
		return Span{}, false
	}
	found = Span{words[from+start].Start, words[from+end-1].End}
	for limit := found.Start - around; found.Start > max(limit, 0) && !isEdge(text, found.Start); {
		found.Start--
	}
	for limit := found.End + around; found.End < len(text) && (found.End < limit && !isEdge(text, found.End) || !utf8.RuneStart(text[found.End])); {
		found.End++
	}
	return found, true
}

const (
	// mostSpelledOut is the most words that are compared letter by letter, so that a misspelled one is found.
	mostSpelledOut = 4
	// lackCost is that of a wanted word which the text lacks. A further word in the text, often markup, costs 1.
	lackCost = 2
	// mostBytes bounds the texts that are looked through, since each word takes memory.
	mostBytes = 4 << 20
	// mostSteps bounds the comparison, to about a tenth of a second.
	mostSteps = 40 << 20
)

func characters(text []byte, words []Span) (each []Span) {
	for _, word := range words {
		for at := word.Start; at < word.End; {
			_, size := utf8.DecodeRune(text[at:])
			each, at = append(each, Span{at, at + size}), at+size
		}
	}
	return each
}

// densest is the surroundings of the run that has most of a pattern's words, in any order.
func densest(all, pattern []int) (from, to int) {
	lacking := make([]int, len(pattern)+1)
	for _, id := range pattern {
		lacking[id]++
	}
	have, most, bestEnd := 0, 0, 0
	for i, id := range all {
		if lacking[id]--; lacking[id] >= 0 {
			have++
		}
		if i >= len(pattern) {
			gone := all[i-len(pattern)]
			if lacking[gone]++; lacking[gone] > 0 {
				have--
			}
		}
		if have > most {
			most, bestEnd = have, i+1
		}
	}
	return max(bestEnd-len(pattern)*3/2, 0), min(bestEnd+len(pattern)/2, len(all))
}

// fewestEdits finds the run of all that the fewest insertions, deletions and replacements make into pattern.
func fewestEdits(ctx context.Context, all, pattern []int) (start, end, edits int) {
	// A cell is the best run that ends here, for a start of the pattern.
	type cell struct{ edits, start int }
	column := make([]cell, len(pattern)+1)
	for j := range column {
		column[j].edits = lackCost * j
	}
	edits = lackCost * len(pattern)
	for i := 0; i < len(all) && (i%1024 > 0 || ctx.Err() == nil); i++ {
		diagonal := column[0]
		column[0] = cell{0, i + 1}
		for j, id := range pattern {
			best := diagonal
			if id != all[i] {
				best.edits += lackCost
			}
			diagonal = column[j+1]
			for _, other := range [...]cell{{diagonal.edits + 1, diagonal.start}, {column[j].edits + lackCost, column[j].start}} {
				if other.edits < best.edits {
					best = other
				}
			}
			column[j+1] = best
		}
		// Of two runs that start alike, the longer has a word in place of the pattern's last.
		if last := column[len(pattern)]; last.edits < edits || last.edits == edits && last.start == start && end > 0 {
			start, end, edits = last.start, i+1, last.edits
		}
	}
	return start, end, edits
}

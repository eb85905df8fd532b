package ask

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"sync"

	"lx/internal/base/linediff"
)

// undoneParts numbers the parts of an edit whose old lines or words a text has back. A part that is worded anew is not among them.
func undoneParts(ctx context.Context, edit handEdit, text []byte) (parts []int) {
	d, since := linediff.Compare(ctx, edit.Before, edit.After, linediff.Options{}), linediff.Compare(ctx, edit.After, text, linediff.Options{})
	before, after, now := countLines(edit.Before), countLines(edit.After), countLines(text)
	for i, part := range d.Changes {
		old, added := d.Old.Lines(part.Old), d.New.Lines(part.New)
		// replaced and replacement are the text's changes that reach the new lines.
		var replaced, replacement []byte
		for _, later := range since.Changes {
			if overlap(later.Old, part.New) {
				replaced, replacement = append(replaced, since.Old.Lines(later.Old)...), append(replacement, since.New.Lines(later.New)...)
			}
		}
		changed, back := 0, 0
		for line := range countLines(slices.Concat(old, []byte("\n"), added)) {
			if before[line] != after[line] {
				if changed++; now[line] == before[line] {
					back++
				}
			}
		}
		if len(countLines(old)) > 0 && (back > 0 && (back == changed || len(countLines(added)) == 0) || wordsBack(ctx, old, added, replaced, replacement)) {
			parts = append(parts, i)
		}
	}
	return parts
}

func overlap(a, b linediff.Span) bool { return a.Start < b.End && b.Start < a.End }

// countLines leaves out blank ones.
func countLines(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			counts[string(line)]++
		}
	}
	return counts
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Han}|[^\p{Han}\s\pP]+|\pP`) })

// wordsOf puts each word on a line of its own. Chinese has no spaces, so each of its characters counts as a word.
func wordsOf(text []byte) (lines []byte) {
	for _, word := range wordPattern().FindAll(text, -1) {
		lines = append(append(lines, word...), '\n')
	}
	return lines
}

// takesOut reports whether a write removes a line that an edit has brought in. One that is reworded or moved is not removed:
// fewer lines must stand in its place, which lack half of its words.
func takesOut(ctx context.Context, edit handEdit, old, text []byte) bool {
	before, after, now := countLines(edit.Before), countLines(edit.After), countLines(text)
	write := linediff.Compare(ctx, old, text, linediff.Options{})
	for _, part := range write.Changes {
		replaced, replacement := countLines(write.Old.Lines(part.Old)), write.New.Lines(part.New)
		if len(countLines(replacement)) >= len(replaced) {
			continue
		}
		left := countLines(wordsOf(replacement))
		for line := range replaced {
			if before[line] > 0 || after[line] == 0 || now[line] > 0 {
				continue
			}
			words, found := countLines(wordsOf([]byte(line))), 0
			for word := range words {
				found += min(left[word], 1)
			}
			if 2*found <= len(words) {
				return true
			}
		}
	}
	return false
}

// wordsBack reports whether some words that an edit replaced are in their place again, in lines that may differ otherwise.
func wordsBack(ctx context.Context, old, added, replaced, replacement []byte) bool {
	if len(replaced) == 0 {
		return false
	}
	edit := linediff.Compare(ctx, wordsOf(old), wordsOf(added), linediff.Options{})
	since := linediff.Compare(ctx, wordsOf(replaced), wordsOf(replacement), linediff.Options{})
	holds := func(words, part []byte) bool {
		return bytes.Contains(slices.Concat([]byte("\n"), words), slices.Concat([]byte("\n"), part))
	}
	// A common word turns up by chance in a long rewriting, so only a change of about the same size counts.
	const slack = 3
	return slices.ContainsFunc(edit.Changes, func(part linediff.Change) bool {
		was, is := edit.Old.Lines(part.Old), edit.New.Lines(part.New)
		return slices.ContainsFunc(since.Changes, func(later linediff.Change) bool {
			from, to := since.Old.Lines(later.Old), since.New.Lines(later.New)
			if len(was) == 0 || len(is) == 0 {
				return bytes.Equal(from, is) && bytes.Equal(to, was)
			}
			return later.New.Len() <= part.Old.Len()+slack && holds(from, is) && holds(to, was) && !holds(to, is)
		})
	})
}

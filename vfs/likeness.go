package vfs

import (
	"bytes"
	"context"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/linediff"
)

// isNearer reports whether fewer lines differ between text and a than between text and b.
func isNearer(ctx context.Context, text, a, b []byte) bool {
	return distance(ctx, text, a) < distance(ctx, text, b)
}

func distance(ctx context.Context, a, b []byte) (lines int) {
	// An editor may have changed the line ends or the byte order mark.
	key := func(buffer, line []byte) []byte {
		return append(buffer, bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n")...)
	}
	for _, change := range linediff.Compare(ctx, a, b, linediff.Options{Key: key}).Changes {
		lines += change.Old.Len() + change.New.Len()
	}
	return lines
}

// resembles reports whether text could be an edit of original: it has at least a third of its words.
func resembles(text, original []byte) bool {
	unmatched, total, kept := map[string]int{}, 0, 0
	eachWord(original, func(word []byte) {
		unmatched[string(word)]++
		total++
	})
	eachWord(text, func(word []byte) {
		if unmatched[string(word)] > 0 {
			unmatched[string(word)]--
			kept++
		}
	})
	return 3*kept >= total
}

// eachWord takes each Chinese character for a word, since no spaces part them.
func eachWord(text []byte, do func([]byte)) {
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for len(field) > 0 {
			end := bytes.IndexFunc(field, func(r rune) bool { return unicode.Is(unicode.Han, r) })
			switch end {
			case -1:
				end = len(field)
			case 0:
				_, end = utf8.DecodeRune(field)
			}
			do(field[:end])
			field = field[end:]
		}
	}
}

// hasConflictMarkers reports whether a pull has put two versions into a text, for its reader to choose from.
func hasConflictMarkers(text []byte) bool {
	return bytes.Contains(text, []byte("<<<<<<< ours")) && bytes.Contains(text, []byte(">>>>>>> theirs"))
}

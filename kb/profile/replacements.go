package profile

import (
	"bytes"
	"context"

	"lx/internal/base/linediff"
)

// maxReplacements is the most that a server is known to take in one call.
const maxReplacements = 100

// replacements turns old into edited, as an array of {old, new}. Each old is whole lines, and occurs
// once in the text, both as it was and as those before it have left it. So a server that edits
// by finding text changes nothing else, and refuses the edit if a colleague has changed that part.
func replacements(old, edited []byte) []value {
	diff := linediff.Compare(context.Background(), old, edited, linediff.Options{})
	for around := 0; around < diff.Old.Len(); around = 2*around + 1 {
		if list, ok := uniqueReplacements(diff, around, old); ok {
			return list
		}
	}
	return []value{object{"old": string(old), "new": string(edited)}}
}

// uniqueReplacements gives each change some lines around it, and reports whether that is enough to find them all.
func uniqueReplacements(diff linediff.Diff, around int, original []byte) (list []value, ok bool) {
	text := original
	for hunk := range diff.Hunks(around) {
		from, to := linesOf(diff.Old, hunk.Old), linesOf(diff.New, hunk.New)
		if len(list) == maxReplacements || !occursOnce(original, from) || !occursOnce(text, from) {
			return nil, false
		}
		text = bytes.Replace(text, from, to, 1)
		list = append(list, object{"old": string(from), "new": string(to)})
	}
	return list, true
}

func occursOnce(text, part []byte) bool {
	first := bytes.Index(text, part)
	return len(part) > 0 && first >= 0 && first == bytes.LastIndex(text, part)
}

func linesOf(text linediff.Text, span linediff.Span) (lines []byte) {
	for i := span.Start; i < span.End; i++ {
		lines = append(lines, text.Line(i)...)
	}
	return lines
}

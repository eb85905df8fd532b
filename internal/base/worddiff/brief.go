package worddiff

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/linediff"
)

// around is about how many bytes are shown on each side of a change: five words, or ten Chinese characters.
const around = 30

// brief prints the changes to some lines, the first of which has a number in the edited text.
func (o *output) brief(ctx context.Context, name string, number int, old, edited []byte) {
	kept, removed, added := o.markings()
	split := o.Split
	if split == nil {
		split = everything
	}
	counted, place := 0, name
	if name != "" {
		place += ":"
	}
	startRow := func(at int) {
		number, counted = number+bytes.Count(edited[counted:at], []byte("\n")), at
		o.WriteString(linediff.Paint(o.Palette.Range, place+strconv.Itoa(number)+":") + " ")
	}
	// marked shows line ends as signs, and starts a row for each further line that has text. It says where in text that is.
	marked := func(m marking, text []byte, nextRow func(at int)) {
		for at := 0; at < len(text); {
			end := at + rowEnd(text[at:])
			o.run(m, strings.NewReplacer("\n", "↵", "\r", "␍").Replace(string(text[at:end])))
			if at = end; at < len(text) {
				o.WriteByte('\n')
				nextRow(at)
			}
		}
	}
	changes := joined(compare(ctx, old, edited, split), edited)
	for i, c := range changes {
		if i > 0 && isNear(edited, changes[i-1], c) {
			o.run(kept, string(edited[changes[i-1].edited.End:c.edited.Start]))
		} else {
			startRow(c.edited.Start)
			o.run(kept, wordsBefore(edited[:c.edited.Start]))
		}
		marked(removed, c.old.of(old), func(int) { startRow(c.edited.Start) })
		marked(added, c.edited.of(edited), func(at int) { startRow(c.edited.Start + at) })
		if i+1 == len(changes) || !isNear(edited, c, changes[i+1]) {
			o.run(kept, wordsAfter(edited[c.edited.End:]))
			o.WriteByte('\n')
		}
	}
}

// rowEnd is the length of the first line that has text, with the blank lines round it.
func rowEnd(text []byte) int {
	const lineEnds = "\r\n"
	_, rest, _ := bytes.Cut(bytes.TrimLeft(text, lineEnds), []byte("\n"))
	return len(text) - len(bytes.TrimLeft(rest, lineEnds))
}

// joined makes one change of those that only a space, a mark or one character parts, since such a match is chance.
func joined(changes []change, edited []byte) (fewer []change) {
	for _, c := range changes {
		if n := len(fewer); n > 0 {
			last := &fewer[n-1]
			if gap := edited[last.edited.End:c.edited.Start]; len(gap) <= utf8.UTFMax && utf8.RuneCount(gap) == 1 && gap[0] != '\n' {
				last.old.End, last.edited.End = c.old.End, c.edited.End
				continue
			}
		}
		fewer = append(fewer, c)
	}
	return fewer
}

func isNear(edited []byte, a, b change) bool {
	gap := edited[a.edited.End:b.edited.Start]
	return len(gap) <= 2*around && !bytes.ContainsRune(gap, '\n')
}

// isEdge reports whether a text may be cut at a place.
func isEdge(text []byte, at int) bool {
	before, _ := utf8.DecodeLastRune(text[:at])
	after, _ := utf8.DecodeRune(text[at:])
	isOfWord := func(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !IsUnspaced(r) }
	return utf8.RuneStart(text[at]) && !unicode.IsMark(after) && (!isOfWord(before) || !isOfWord(after))
}

// wordsBefore is the last few of a text's last line.
func wordsBefore(text []byte) string {
	start := max(len(text)-around, 0)
	if newline := bytes.LastIndexByte(text[max(start-1, 0):], '\n'); newline >= 0 || start == 0 {
		return string(text[max(start-1, 0)+newline+1:])
	}
	for start < len(text) && !isEdge(text, start) {
		start++
	}
	return "…" + strings.TrimLeft(string(text[start:]), " ")
}

// wordsAfter is the first few of a text's first line.
func wordsAfter(text []byte) string {
	if line, _, ended := bytes.Cut(text[:min(len(text), around+1)], []byte("\n")); ended || len(text) <= around {
		return strings.TrimSuffix(string(line), "\r")
	}
	end := around
	for end > 0 && !isEdge(text, end) {
		end--
	}
	return strings.TrimRight(string(text[:end]), " ") + "…"
}

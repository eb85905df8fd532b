package merge

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"unicode/utf8"

	"lx/internal/base/linediff"
	"lx/mdx"
)

// Respelled brings a stored draft and its base into the spelling of current, the
// page as it is rendered now. Which characters need a backslash depends on the
// release: the first wrote $a\\b$ for what is now $a\b$, and <!-- for \<!--.
// Read as they are, such lines would look like someone's edit of the page.
//
// Only lines that differ from current in nothing but escapes change, and within
// them only what the draft has left alone.
func Respelled(base, draft, current []byte) (newBase, newDraft []byte) {
	if len(base) == 0 || bytes.Equal(base, current) {
		return base, draft
	}
	old, now := linediff.Split(base), linediff.Split(current)
	spelling := make([][]byte, old.Len())
	byText := map[string][]byte{} // for lines that the draft has moved
	for i, j := range unchanged(compare(withoutEscapes(base), withoutEscapes(current))) {
		if i < old.Len() && j < now.Len() && !bytes.Equal(old.Line(i), now.Line(j)) && !isEscapedNumber(old.Line(i)) {
			spelling[i], byText[string(old.Line(i))] = now.Line(j), now.Line(j)
		}
	}
	if len(byText) == 0 {
		return base, draft
	}
	lines := func(start, end int) (text []byte) {
		for i := start; i < end; i++ {
			if spelling[i] == nil {
				spelling[i] = old.Line(i)
			}
			text = append(text, spelling[i]...)
		}
		return text
	}
	edits, done := compare(base, bytes.ReplaceAll(ended(bytes.Clone(draft)), []byte("\r\n"), []byte("\n"))), 0
	for _, edit := range edits.Changes {
		newDraft = append(newDraft, lines(done, edit.Old.Start)...)
		done = edit.Old.End
		was := appendLines(nil, old, edit.Old.Start, edit.Old.End)
		is, whole := carryEscapes(was, lines(edit.Old.Start, edit.Old.End), appendLines(nil, edits.New, edit.New.Start, edit.New.End))
		if !whole && !bytes.Contains(draft, bytes.TrimSpace(was)) && bytes.Equal(bytes.TrimSpace(mdx.Render(ParseBase(was))), bytes.TrimSpace(was)) {
			return base, draft // The escapes may be a colleague's edit of what the draft has changed too.
		}
		for line := range bytes.Lines(is) {
			if moved, ok := byText[string(line)]; ok {
				line = moved
			}
			newDraft = append(newDraft, line...)
		}
	}
	return lines(0, old.Len()), append(newDraft, lines(done, old.Len())...)
}

func compare(old, edited []byte) linediff.Diff {
	return linediff.Compare(context.Background(), old, edited, linediff.Options{})
}

// unchanged yields the old and new index of each line that a diff leaves alone.
func unchanged(d linediff.Diff) func(yield func(i, j int) bool) {
	return func(yield func(i, j int) bool) {
		i, j := 0, 0
		for _, change := range append(d.Changes, linediff.Change{Old: linediff.Span{Start: d.Old.Len()}}) {
			for ; i < change.Old.Start; i, j = i+1, j+1 {
				if !yield(i, j) {
					return
				}
			}
			i = change.Old.End
			j = change.New.End
		}
	}
}

// withoutEscapes also drops the size that a table now states if a span covers a cell with text.
func withoutEscapes(text []byte) []byte {
	if bytes.Contains(text, []byte("<table rows=")) {
		text = regexp.MustCompile(`(?m)<table rows=.*>$`).ReplaceAll(text, []byte("<table>"))
	}
	return bytes.ReplaceAll(text, []byte(`\`), nil)
}

// isEscapedNumber is true of \3. Start, which reads as it always has, while 3. Start can join a list.
func isEscapedNumber(line []byte) bool {
	line = bytes.TrimLeft(line, " >")
	return len(line) > 1 && line[0] == '\\' && '0' <= line[1] && line[1] <= '9'
}

// carryEscapes gives edited, an edit of was, the escapes of spelled wherever it has kept
// a character. whole says that it has kept all those whose escapes differ.
func carryEscapes(was, spelled, edited []byte) (carried []byte, whole bool) {
	if bytes.Equal(was, spelled) {
		return edited, true
	}
	from, to, result := characters(was), characters(spelled), characters(edited)
	if len(from) != len(to) {
		return edited, false
	}
	oneALine := func(characters [][]byte) (text []byte) {
		for _, c := range characters {
			text = append(append(text, bytes.TrimSuffix(c, []byte("\n"))...), '\n')
		}
		return text
	}
	for i, j := range unchanged(compare(oneALine(from), oneALine(result))) {
		if bytes.Equal(from[i], result[j]) {
			result[j] = to[i]
			from[i] = to[i]
		}
	}
	return bytes.Join(result, nil), slices.EqualFunc(from, to, bytes.Equal)
}

// characters cuts text into characters, each with the backslashes before it.
func characters(text []byte) (all [][]byte) {
	for len(text) > 0 {
		rest := bytes.TrimLeft(text, `\`)
		_, size := utf8.DecodeRune(rest)
		size += len(text) - len(rest)
		all = append(all, text[:size])
		text = text[size:]
	}
	return all
}

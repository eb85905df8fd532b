package pages

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/regex"
)

// finder looks for a question's terms. It serves one goroutine.
type finder struct {
	*question
	patterns []*regex.Regexp
}

// finder returns one to release after use.
func (q *question) finder() *finder {
	if f, ok := q.finders.Get().(*finder); ok {
		return f
	}
	f := &finder{question: q}
	for _, pattern := range q.patterns {
		f.patterns = append(f.patterns, pattern.Clone())
	}
	return f
}

func (f *finder) release() { f.finders.Put(f) }

// next returns where a term first occurs at or after from, or -1.
func (f *finder) next(index int, text []byte, from int) int {
	for t := f.terms[index]; from < len(text); {
		start, end, _ := f.patterns[index].Find(text, from) // A literal cannot run away.
		if start < 0 || !t.word || t.isWordAt(text, start, end) {
			return start
		}
		from = end
	}
	return -1
}

// positions yields where a term occurs.
func (f *finder) positions(index int, text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := f.next(index, text, 0); at >= 0 && yield(at); {
			at = f.next(index, text, at+len(f.terms[index].text))
		}
	}
}

// in returns the terms that text holds.
func (f *finder) in(text []byte) (found termSet) {
	for i := range f.terms {
		if f.next(i, text, 0) >= 0 {
			found |= 1 << i
		}
	}
	return found
}

// fit returns the terms that a name or heading holds, and what share of its letters they cover.
func (f *finder) fit(name []byte) (found termSet, share float64) {
	var covered []bool
	for i, t := range f.terms {
		for at := range f.positions(i, name) {
			if found |= 1 << i; covered == nil {
				covered = make([]bool, len(name))
			}
			for end := at + len(t.text); at < len(name) && (at < end || t.word && !isBoundary(name, at)); at++ {
				covered[at] = true
			}
		}
	}
	if found == 0 {
		return 0, 0
	}
	letters := 0.0
	for at, r := range string(name) {
		if covered[at] {
			share++
		}
		if covered[at] || unicode.IsLetter(r) {
			letters++
		}
	}
	return found, share / letters
}

// isWordAt reports whether the match text[start:end] begins a word that has the term as its stem.
func (t term) isWordAt(text []byte, start, end int) bool {
	if !isBoundary(text, start) {
		return false
	}
	const longestEnding = len("ations")
	last := end
	for last <= end+longestEnding && !isBoundary(text, last) {
		last++
	}
	return last == end || last <= end+longestEnding && stem(t.text+strings.ToLower(string(text[end:last]))) == t.text
}

// isBoundary reports whether no word runs across an offset. The humps of camelCase part words too.
func isBoundary(text []byte, at int) bool {
	if at == 0 || at >= len(text) {
		return true
	}
	before, after := rune(text[at-1]), rune(text[at])
	if before|after >= utf8.RuneSelf {
		before, _ = utf8.DecodeLastRune(text[:at])
		after, _ = utf8.DecodeRune(text[at:])
	}
	return !isWordRune(before) || !isWordRune(after) || unicode.IsLower(before) && unicode.IsUpper(after)
}

package pages

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"lx/commands/internal/narrow"
	"lx/internal/base/regex"
	"lx/vfs"
)

// maxTerms is how many terms a termSet can tell apart.
const maxTerms = 64

// termSet has a bit for each term of a question.
type termSet uint64

// term is one thing to look for.
type term struct {
	// text is in lower case. For a word it is the stem, which every form begins with.
	text string
	// word says that it must be a whole word of the page. Chinese has no spaces to go by.
	word   bool
	weight float64
}

// question is the words of a search, as terms.
type question struct {
	terms []term
	// keywords is the words as typed, less those that say nothing.
	keywords []string
	patterns []*regex.Regexp
	finders  sync.Pool
}

// Pairs of Chinese characters overlap, so each counts for less than a word.
const pairWeight = 0.6

func newQuestion(words string) (*question, error) {
	q := new(question)
	if q.add(words, true); len(q.terms) == 0 {
		q.add(words, false)
	}
	q.addSymbols(strings.Fields(words))
	for _, t := range q.terms {
		pattern, err := regex.Compile(regex.Quote(t.text), regex.Options{Syntax: regex.Extended, IgnoreCase: true})
		if err != nil {
			return nil, err
		}
		q.patterns = append(q.patterns, pattern)
	}
	return q, nil
}

// addSymbols adds each field that has no letter or digit. Among words it is an
// operator, to be found as code, since ? and its like are everywhere else too.
func (q *question) addSymbols(fields []string) {
	amongWords := len(q.terms) > 0
	for _, field := range fields {
		switch {
		case !amongWords:
			q.addTerm(term{field, false, 1})
		case folded(field) == "":
			q.addTerm(term{"`" + strings.Trim(field, "`") + "`", false, 1})
		}
	}
}

func (q *question) add(words string, selective bool) {
	joins := func(r rune) bool { return isWordRune(r) || strings.ContainsRune("_-.:/+#'’", r) }
	previous := ""
	for chunk := range strings.FieldsFuncSeq(words, func(r rune) bool { return !joins(r) }) {
		chunk = strings.TrimRight(strings.TrimLeft(chunk, "_-.:/+#'’"), "_-.:/'’")
		if before, _, contracted := strings.Cut(strings.ReplaceAll(chunk, "’", "'"), "'"); contracted {
			chunk = before
		}
		q.addName(chunk, selective)
		// "Roll back" is also written rollback.
		if lower := strings.ToLower(chunk); previous != "" && slices.Contains([]string{"back", "down", "in", "off", "out", "over", "up"}, lower) {
			q.addTerm(term{stem(strings.ToLower(previous) + lower), true, 1})
		}
		previous = chunk
	}
	if selective {
		words = withoutChineseFillers(words)
	}
	for run := range strings.FieldsFuncSeq(words, func(r rune) bool { return !isIdeograph(r) }) {
		q.addIdeographs([]rune(run), selective)
	}
}

// addName adds a word, or a name such as max_conn together with its parts.
func (q *question) addName(name string, selective bool) {
	lower := strings.ToLower(name)
	parts := strings.FieldsFunc(lower, func(r rune) bool { return !isWordRune(r) })
	if len(parts) == 0 || selective && isStopWord(lower) {
		return
	}
	if q.keywords = append(q.keywords, name); parts[0] == lower {
		q.addTerm(term{stem(lower), true, 1})
		return
	}
	q.addTerm(term{lower, true, 1})
	for _, part := range parts {
		if len(part) > 2 && !isStopWord(part) {
			q.addTerm(term{stem(part), true, 0.5})
		}
	}
}

func (q *question) addIdeographs(run []rune, selective bool) {
	if len(run) == 1 && selective && strings.ContainsRune("在和与或是有了把被用中里我你要能会对从到", run[0]) {
		return
	}
	if q.keywords = append(q.keywords, string(run)); len(run) == 1 {
		q.addTerm(term{string(run), false, pairWeight})
	}
	for i := 1; i < len(run); i++ {
		weight := pairWeight
		if len(run) == 2 {
			weight = 1
		}
		q.addTerm(term{string(run[i-1 : i+1]), false, weight})
	}
}

func (q *question) addTerm(t term) {
	if len(q.terms) < maxTerms && !slices.ContainsFunc(q.terms, func(known term) bool { return known.text == t.text }) {
		q.terms = append(q.terms, t)
	}
}

// query admits the files that hold any term.
func (q *question) query() vfs.Query {
	either := vfs.Query{Op: vfs.QueryOr}
	for _, pattern := range q.patterns {
		either.Sub = append(either.Sub, narrow.Query(pattern))
	}
	return either
}

func (s termSet) all(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

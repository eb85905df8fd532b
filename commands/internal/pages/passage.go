package pages

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"lx/mdx"
)

const (
	// A passage ends at the first blank line past passageSize, or at any line past twice that.
	passageSize  = 900
	snippetRunes = 200
	// snippetLead is how much of a long line is shown before its first term.
	snippetLead = 50
	// A term counts as this many more occurrences for being in a passage's own heading, or in one above it.
	headingBonus = 2
	trailBonus   = 0.7
	// frontMatterShare keeps a page's summary behind the text that it sums up.
	frontMatterShare = 0.5
	// openingShare favours a page's first passage, which says what it is about.
	openingShare = 1.1
	// repeatShare lowers each further passage of a page, so that other pages are seen too.
	repeatShare = 0.75
)

// passage is a stretch of a page under one heading.
type passage struct {
	span
	// body is where the text after any heading starts.
	body  int
	trail []string
	share float64
	score float64
}

// passagesOf cuts a page at its headings, and long sections at their paragraphs.
func passagesOf(name string, text []byte) (all []passage) {
	var headings []mdx.Heading
	start := 0
	if isMarkdown(name) || name == "-" {
		headings = mdx.Outline(text)
		if _, start = mdx.FrontMatter(text); start == 0 && len(headings) > 0 {
			_, start = leadingCode(text[:headings[0].Start])
		}
		all = appendPassages(all, text, passage{span: span{0, start}, share: frontMatterShare})
	}
	next := passage{span: span{start, len(text)}, body: start, share: 1}
	for i, trail := range trails(headings) {
		next.end = headings[i].Start
		all = appendPassages(all, text, next)
		next = passage{span: span{headings[i].Start, len(text)}, body: headings[i].Body, trail: trail, share: 1}
	}
	return appendPassages(all, text, next)
}

func appendPassages(all []passage, text []byte, whole passage) []passage {
	if whole.start >= whole.end || len(bytes.TrimSpace(text[whole.start:whole.end])) == 0 {
		return all
	}
	part, fenced := whole, false
	part.end = whole.body
	for line := range bytes.Lines(text[whole.body:whole.end]) {
		part.end += len(line)
		line = bytes.TrimSpace(line)
		fenced = fenced != (bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~")))
		size := part.end - part.start
		if (size > passageSize && len(line) == 0 && !fenced || size > 2*passageSize) && whole.end-part.end > passageSize/4 {
			all = append(all, part)
			part.start, part.body = part.end, part.end
		}
	}
	return append(all, part)
}

// hit is one line of the answer.
type hit struct {
	Path    string  `json:"path"`
	Line    int     `json:"line"`
	Heading string  `json:"heading"`
	Snippet string  `json:"snippet"`
	Score   float64 `json:"score"`
	URL     string  `json:"url,omitempty"`
	// Text is the whole passage.
	Text string `json:"text,omitempty"`
}

// scorer ranks the passages of one page.
type scorer struct {
	*finder
	worth weights
	text  []byte
}

// best returns a page's best passages, best first.
func (s scorer) best(c *candidate, limit int) []passage {
	passages := passagesOf(c.path, s.text)
	terms := len(s.terms)
	counts := make([]float64, len(passages)*terms)
	for i := range terms {
		at := 0
		for offset := range s.positions(i, s.text) {
			for at < len(passages)-1 && passages[at].end <= offset {
				at++
			}
			if at < len(passages) && offset >= passages[at].body {
				counts[at*terms+i]++
			}
		}
	}
	if first := slices.IndexFunc(passages, func(p passage) bool { return p.share == 1 }); first >= 0 {
		passages[first].share = openingShare
	}
	headingTerms := map[string]termSet{}
	for i := range passages {
		p := &passages[i]
		p.score = s.score(p, c.named, counts[i*terms:][:terms], headingTerms)
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
	kept := 0
	for kept < min(limit, len(passages)) && (passages[kept].score > 0 || kept == 0) {
		passages[kept].score += c.prior
		kept++
	}
	return passages[:kept]
}

func (s scorer) score(p *passage, named termSet, counts []float64, headingTerms map[string]termSet) float64 {
	inherited := named
	for depth, heading := range p.trail {
		found, known := headingTerms[heading]
		if !known {
			found = s.in([]byte(heading))
			headingTerms[heading] = found
		}
		if inherited |= found; depth == len(p.trail)-1 && p.start < p.body {
			for i := range found.all {
				counts[i] += headingBonus
			}
		}
	}
	if slices.Max(counts) == 0 {
		return 0
	}
	for i := range inherited.all {
		counts[i] += trailBonus
	}
	if len(bytes.TrimSpace(s.text[p.body:p.end])) == 0 {
		p.share /= 2 // A bare heading answers nothing.
	}
	// A very short passage is not that much better an answer.
	return p.share * s.worth.bm25(counts, max(float64(p.end-p.start)/passageSize, 0.5))
}

// hit shows a passage from its best line on.
func (s scorer) hit(name string, p passage) hit {
	inHeading := s.in([]byte(strings.Join(p.trail, "\n")))
	from, best, offset := p.body, -1.0, p.body
	for line := range bytes.Lines(s.text[p.body:p.end]) {
		// The heading is shown anyway, so a line is worth what it adds.
		found := s.in(line)
		if worth := s.worth.sum(found&^inHeading) + s.worth.sum(found&inHeading)/4; worth > best && len(bytes.TrimSpace(line)) > 0 {
			from, best = offset, worth
		}
		offset += len(line)
	}
	shown := s.snippet(s.text[from:p.end])
	if best < 0 {
		from = p.start
	}
	trail := p.trail[max(len(p.trail)-2, 0):]
	return hit{
		Path: name, Line: lineAt(s.text, from), Heading: oneLine(strings.Join(trail, trailSeparator)), Snippet: shown, Score: p.score,
		Text: withoutBlankEnds(s.text[p.body:p.end]).of(string(s.text[p.body:p.end])),
	}
}

// clutter matches a link, whose text alone is kept, and the line of a fence.
var clutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("!?\\[([^\\[\\]]*)\\]\\([^()\\s]*\\)|(?m:^[ \t]*```+[\\w+-]*\r?$)")
})

// snippet is the start of text on one line, or the part of a long first line that holds a term.
func (s scorer) snippet(text []byte) string {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	text = text[:min(len(text), len(line)+2*passageSize)]
	if plain := clutter().ReplaceAll(line, []byte("$1")); s.in(plain) == s.in(line) || s.in(plain) != 0 {
		text, line = clutter().ReplaceAll(text, []byte("$1")), plain
	}
	first, rarest := 0, 0.0
	for i := range s.terms {
		if at := s.next(i, line, 0); at >= 0 && s.worth[i] > rarest {
			first, rarest = at, s.worth[i]
		}
	}
	if lead := []rune(string(line[:first])); len(lead) > snippetRunes/2 {
		return shorten("…" + string(lead[len(lead)-snippetLead:]) + string(text[first:]))
	}
	return shorten(string(text))
}

// shorten fits text to one line of a snippet's length. A Chinese character says more, and costs more, so it counts double.
func shorten(text string) string {
	text = oneLine(strings.ToValidUTF8(text[:min(len(text), 8*passageSize)], ""))
	width := 0
	for at, r := range text {
		if width += 1 + utf8.RuneLen(r)/3; width > snippetRunes*6/5 {
			if space := strings.LastIndexByte(text[:at], ' '); space > at-20 {
				at = space
			}
			return text[:at] + "…"
		}
	}
	return text
}

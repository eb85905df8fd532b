package pages

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"unicode/utf8"

	"lx/mdx"
)

const (
	// A passage ends at the first blank line past passageSize, or at any line past twice that.
	passageSize = 900
	// A line longer than longestLine counts as many lines of pieceSize.
	longestLine = 4 * passageSize
	pieceSize   = passageSize / 2
	// A term counts as this many more occurrences for being in a passage's own heading, or in one above it.
	headingBonus = 2
	trailBonus   = 0.7
	// exactHeadingShare is what a heading that is nothing but terms adds besides.
	exactHeadingShare = 0.4
	// targetShare is what a term counts for in a link's target, which a reader does not see.
	targetShare = 0.2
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
	// name is the last heading of the trail, without any badge.
	name  string
	share float64
	score float64
}

// passagesOf cuts a page at its headings, and long sections at their paragraphs.
func passagesOf(name string, text []byte) (all []passage) {
	var headings []mdx.Heading
	var code []mdx.Range
	start := 0
	if isMarkdown(name) || name == "-" {
		headings, code = mdx.Layout(text)
		_, start = mdx.FrontMatter(text)
		if start == 0 && len(headings) > 0 {
			_, start = leadingCode(text, code)
		}
		all = appendPassages(all, text, code, passage{span: span{0, start}, share: frontMatterShare})
	}
	next := passage{span: span{start, len(text)}, body: start, share: 1}
	for i, path := range pathsOf(headings) {
		h := headings[i]
		if h.SharedLine == h.Line {
			h.Body = h.Start
		}
		next.end = h.Start
		all = appendPassages(all, text, code, next)
		next = passage{span: span{h.Start, len(text)}, body: h.Body, trail: trailOf(headings, path), name: shortName(h), share: 1}
	}
	return appendPassages(all, text, code, next)
}

func inCode(code []mdx.Range, offset int) bool {
	after, _ := slices.BinarySearchFunc(code, offset, func(r mdx.Range, offset int) int { return r.End - offset - 1 })
	return after < len(code) && code[after].Start <= offset
}

func appendPassages(all []passage, text []byte, code []mdx.Range, whole passage) []passage {
	if whole.start >= whole.end || len(bytes.TrimSpace(text[whole.start:whole.end])) == 0 {
		return all
	}
	part := whole
	part.end = whole.body
	for line := range boundedLines(text[whole.body:whole.end]) {
		part.end += len(line)
		size := part.end - part.start
		if (size > passageSize && len(bytes.TrimSpace(line)) == 0 && !inCode(code, part.end) || size > 2*passageSize) && whole.end-part.end > passageSize/4 {
			all = append(all, part)
			part.start, part.body = part.end, part.end
		}
	}
	return append(all, part)
}

// boundedLines yields text's lines, a long one in pieces that end at a space where they can.
func boundedLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			for long := len(line) > longestLine; long && len(line) > pieceSize; {
				end := pieceSize
				if space := bytes.LastIndexByte(line[end-longestWord:end], ' '); space >= 0 {
					end += space + 1 - longestWord
				}
				for end > pieceSize-utf8.UTFMax && !utf8.RuneStart(line[end]) {
					end--
				}
				if !yield(line[:end]) {
					return
				}
				line = line[end:]
			}
			if !yield(line) {
				return
			}
		}
	}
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
				counts[at*terms+i] += occurrenceAt(s.text, offset)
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

// occurrenceAt is how much a term at an offset counts for.
func occurrenceAt(text []byte, offset int) float64 {
	const longestTarget = 200
	before := text[max(offset-longestTarget, 0):offset]
	if at := bytes.LastIndexAny(before, "() \n"); at > 0 && string(before[at-1:at+1]) == "](" {
		return targetShare
	}
	return 1
}

func (s scorer) score(p *passage, named termSet, counts []float64, headingTerms map[string]termSet) float64 {
	inherited, exactness := named, 0.0
	for depth, heading := range p.trail {
		found, known := headingTerms[heading]
		if !known {
			found = s.in([]byte(heading))
			headingTerms[heading] = found
		}
		if inherited |= found; depth == len(p.trail)-1 && p.start < p.body && found != 0 {
			for i := range found.all {
				counts[i] += headingBonus
			}
			_, fit := s.fit([]byte(p.name))
			exactness = exactHeadingShare * fit * s.worth.sum(found)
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
	return p.share * (exactness + s.worth.bm25(counts, max(float64(p.end-p.start)/passageSize, 0.5), passageSaturation))
}

package pages

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"lx/vfs"
)

// Ranking takes two passes. The first reads every file that may match, notes
// only which terms each window of it holds, and so learns how rare each term
// is. The second parses the few best files, and scores their passages.
const (
	window = 512
	// BM25's constants. A term that recurs all through a page goes on counting for longer than in a passage.
	passageSaturation = 1.2
	pageSaturation    = 3
	lengthEffect      = 0.6
	// typicalWindows is the length of page that BM25 takes as average.
	typicalWindows = 12
	// pageShare is how much a page's score adds to its passages', and nameShare
	// how much its name or title does. A name that is nothing but terms adds more.
	pageShare      = 0.35
	nameShare      = 0.3
	exactNameShare = 0.9
)

// sketch is the first pass's account of one file.
type sketch struct {
	// windows is nil if neither the text nor the name holds a term.
	windows []termSet
	named   termSet
	// nameFit is how much of the name, or of the title, the terms account for, from 0 to 1.
	nameFit float64
}

func (q *question) sketch(_ *vfs.View, f *file, text []byte) (s sketch) {
	find := q.finder()
	defer find.release()
	allocate := func() {
		if s.windows == nil {
			s.windows = make([]termSet, len(text)/window+1)
		}
	}
	for i := range q.terms {
		for at := find.next(i, text, 0); at >= 0; at = find.next(i, text, (at/window+1)*window) {
			allocate()
			s.windows[at/window] |= 1 << i
		}
	}
	if s.named, s.nameFit = find.fit([]byte(stemOf(f.path))); s.named != 0 {
		allocate()
	}
	if s.windows != nil && isMarkdown(f.path) {
		titled, titleFit := find.fit(titleOf(text))
		s.named, s.nameFit = s.named|titled, max(s.nameFit, titleFit)
	}
	return s
}

// titleOf is the title in a page's front matter, or a top heading near its start. An imported page is often named otherwise.
func titleOf(text []byte) []byte {
	for line := range bytes.Lines(bytes.TrimPrefix(text[:min(len(text), window)], []byte(byteOrderMark))) {
		for _, mark := range []string{"title: ", "# "} {
			if title, ok := bytes.CutPrefix(line, []byte(mark)); ok {
				return title
			}
		}
	}
	return nil
}

// candidate is a file that holds a term.
type candidate struct {
	*file
	sketch
	// prior is what the page as a whole adds to each passage's score, and promise a guess at the best sum.
	prior, promise float64
}

// weights is what each term is worth: its inverse frequency among the windows.
type weights []float64

// weigh counts only the files that hold a term, so that an index changes no score.
func (q *question) weigh(candidates []candidate) weights {
	total, worth := 0.0, make(weights, len(q.terms))
	for _, c := range candidates {
		total += float64(len(c.windows))
		for _, found := range c.windows {
			for i := range found.all {
				worth[i]++
			}
		}
	}
	for i, holders := range worth {
		worth[i] = q.terms[i].weight * math.Log(1+(total-holders+0.5)/(holders+0.5))
	}
	return worth
}

func (w weights) sum(terms termSet) (total float64) {
	for i := range terms.all {
		total += w[i]
	}
	return total
}

// bm25 scores term counts in a text whose length is given as a multiple of the average.
func (w weights) bm25(counts []float64, length, saturation float64) (score float64) {
	damping := saturation * (1 - lengthEffect + lengthEffect*length)
	for i, count := range counts {
		score += w[i] * count * (saturation + 1) / (count + damping)
	}
	return score
}

// shortlist returns the most promising candidates.
func (w weights) shortlist(candidates []candidate, size int) []*candidate {
	counts := make([]float64, len(w))
	best := make([]*candidate, 0, size+1)
	for i := range candidates {
		c := &candidates[i]
		w.appraise(c, counts)
		if len(best) == size && c.promise <= best[size-1].promise {
			continue
		}
		// Equal ones stay in the order of the walk.
		at, _ := slices.BinarySearchFunc(best, c.promise, func(held *candidate, promise float64) int {
			return cmp.Or(cmp.Compare(promise, held.promise), -1)
		})
		best = slices.Insert(best, at, c)
		best = best[:min(len(best), size)]
	}
	return best
}

func (w weights) appraise(c *candidate, counts []float64) {
	clear(counts)
	densest, previous := 0.0, termSet(0)
	for _, found := range c.windows {
		for i := range found.all {
			counts[i]++
		}
		densest, previous = max(densest, w.sum(found|previous|c.named)), found
	}
	c.prior = pageShare*w.bm25(counts, float64(len(c.windows))/typicalWindows, pageSaturation) + w.sum(c.named)*(nameShare+exactNameShare*c.nameFit*c.nameFit)
	c.promise = densest + c.prior
}

package rank

import (
	"math"
	"slices"

	"lx/internal/search/wordindex"
)

const (
	// BM25's constants. A term that recurs all through a page goes on counting for longer than in a passage.
	passageSaturation = 1.2
	pageSaturation    = 2
	lengthEffect      = 0.75
	// pageShare is how much a page's score adds to its passages', and nameShare
	// how much its name or title does. A name that is nothing but terms adds more.
	pageShare      = 0.5
	nameShare      = 0.3
	exactNameShare = 0.9
	// A term counts as this many more occurrences for being in a passage's own heading, or in one above it.
	headingBonus = 2
	trailBonus   = 0.7
	// exactHeadingShare is what a heading that is nothing but terms adds besides.
	exactHeadingShare = 0.4
	// A very short passage is not that much better an answer, so none counts as less than this share of a usual one.
	shortestPassage = 0.3
)

// fullScore is the score of a usual passage that has each term once.
const fullScore = 10

// shareOf is how much of its score a passage keeps.
func shareOf(role wordindex.Role) float64 {
	switch role {
	case wordindex.FrontMatter, wordindex.BareHeading:
		return 0.5 // They sum up or announce an answer, but are none.
	case wordindex.Opening:
		return 1.1 // It says what the page is about.
	}
	return 1
}

// bm25 is what some occurrences count for, in a text whose length is given as a multiple of the usual.
func bm25(count, length, saturation float64) float64 {
	return count * (saturation + 1) / (count + saturation*(1-lengthEffect+lengthEffect*length))
}

// scorer scores pages by the words of one phrasing.
type scorer struct {
	uses []use
	// worth has that of each use. They add up to fullScore.
	worth                 []float64
	meanPage, meanPassage float64
	// rarity is the sum of what the words were worth before that.
	rarity float64
}

func (s *Search) newScorer(p *phrasing) *scorer {
	sc, total := &scorer{uses: p.uses, meanPage: float64(s.bytes+1) / float64(s.pages+1), meanPassage: float64(s.bytes+1) / float64(s.passages+1)}, 0.0
	for _, u := range p.uses {
		worth := u.weight * s.rarity(s.holders[u.term])
		sc.worth = append(sc.worth, worth)
		// A word that no page has lowers every score, but not a spelling that we only guessed at.
		if s.holders[u.term] > 0 || u.inSequence && !u.minor {
			total += worth
		}
	}
	sc.rarity = total
	for i := range sc.worth {
		sc.worth[i] *= fullScore / max(total, math.SmallestNonzeroFloat32)
	}
	return sc
}

// tally is what one unit has of the terms.
type tally struct {
	sum float64
	// headingWorth and headingWords are of the terms in its heading.
	headingWorth float64
	headingWords int
	// own is false while its terms are all minor, or in the headings above it.
	own bool
}

// fit is how much of a heading the terms account for, from 0 to 1.
func (t tally) fit(unit wordindex.Unit) float64 {
	return min(1, float64(t.headingWords)/float64(max(unit.HeadingWords(), 1)))
}

// cursor goes through the pages of a part in order.
type cursor struct {
	*scorer
	pages *wordindex.Pages
	// rest has the postings of each use that are still to come.
	rest    [][]wordindex.Posting
	tallies []tally
}

func (sc *scorer) cursor(p *part) *cursor {
	c := &cursor{scorer: sc, pages: p.source.Pages(), rest: make([][]wordindex.Posting, len(sc.uses))}
	for i, u := range sc.uses {
		c.rest[i] = p.postings[u.term]
	}
	return c
}

// next returns the first page from some page on that can be a hit.
func (c *cursor) next(from int) (page int, ok bool) {
	unit := uint32(math.MaxUint32)
	for i, rest := range c.rest {
		if len(rest) > 0 && !c.uses[i].minor {
			unit = min(unit, rest[0].Unit)
		}
	}
	if unit == math.MaxUint32 {
		return 0, false
	}
	return c.pages.Of(unit, from), true
}

// take returns the postings of a use from one unit up to another, and moves past them.
func (c *cursor) take(use int, first, end uint32) []wordindex.Posting {
	rest := c.rest[use]
	if len(rest) > 0 && rest[0].Unit < first {
		skipped, _ := slices.BinarySearchFunc(rest, first, func(p wordindex.Posting, unit uint32) int { return int(p.Unit) - int(unit) })
		rest = rest[skipped:]
	}
	count := 0
	for count < len(rest) && rest[count].Unit < end {
		count++
	}
	c.rest[use] = rest[count:]
	return rest[:count]
}

// score returns what a page as a whole adds to each of its passages. It leaves each passage's own score in tallies.
func (c *cursor) score(page int) (prior float64) {
	first, end := c.pages.Units(page)
	c.tallies = slices.Grow(c.tallies[:0], int(end-first))[:end-first]
	clear(c.tallies)
	pageLength, named, isHit := float64(c.pages.Length(page))/c.meanPage, 0.0, false
	for i, u := range c.uses {
		postings := c.take(i, first, end)
		if len(postings) == 0 {
			continue
		}
		isHit = isHit || !u.minor
		isNamed := postings[0].Unit < first+wordindex.FirstPassage
		if isNamed {
			named += c.worth[i]
		}
		prior += pageShare * c.worth[i] * bm25(c.tally(i, postings, first, isNamed), pageLength, pageSaturation)
	}
	if !isHit {
		clear(c.tallies)
		return 0
	}
	nameFit := 0.0
	for i := range c.tallies {
		t, unit := &c.tallies[i], c.pages.Unit(first+uint32(i))
		switch {
		case i < wordindex.FirstPassage:
			nameFit = max(nameFit, t.fit(unit))
		case t.own:
			// A term in the page's name counts as one in a heading above every passage.
			t.sum = shareOf(unit.Role()) * (t.sum + named*bm25(trailBonus, 1, passageSaturation) + exactHeadingShare*t.fit(unit)*t.headingWorth)
		default:
			t.sum = 0
		}
	}
	return prior + named*(nameShare+exactNameShare*nameFit*nameFit)
}

// tally adds the postings of a use in one page to tallies, and returns how often the page has the term.
func (c *cursor) tally(use int, postings []wordindex.Posting, first uint32, isNamed bool) (times float64) {
	worth := c.worth[use]
	for _, p := range postings {
		t, count := &c.tallies[p.Unit-first], p.Count.Times()
		times += count
		if p.Count&wordindex.InHeading != 0 {
			count += headingBonus
			times++
			t.headingWorth += worth
			if c.uses[use].inSequence {
				t.headingWords++
			}
		}
		t.own = t.own || count > 0 && !c.uses[use].minor
		if isNamed || p.Count&wordindex.InTrail != 0 {
			count += trailBonus
		}
		length := max(float64(c.pages.Unit(p.Unit).Length())/c.meanPassage, shortestPassage)
		t.sum += worth * bm25(count, length, passageSaturation)
		if isNamed {
			t.sum -= worth * bm25(trailBonus, 1, passageSaturation) // score adds this to every passage.
		}
	}
	return times
}

// passages has the tallies of the passages of the page last scored.
func (c *cursor) passages() []tally { return c.tallies[min(wordindex.FirstPassage, len(c.tallies)):] }

// blend joins the scores of several phrasings. One good match is enough, and several are better.
func blend(best, sum float64, phrasings int) float64 { return (best + sum/float64(phrasings)) / 2 }

// scorePages gives each page of a part the score of its best passage.
func (s *Search) scorePages(p *part) {
	p.scores = make([]float32, len(p.has))
	var sums []float32
	if len(s.scorers) > 1 {
		sums = make([]float32, len(p.has))
	}
	for _, sc := range s.scorers {
		c := sc.cursor(p)
		for page, ok := c.next(0); ok; page, ok = c.next(page + 1) {
			prior, best := c.score(page), 0.0
			for _, t := range c.passages() {
				best = max(best, t.sum)
			}
			p.scores[page] = max(p.scores[page], float32(prior+best))
			if sums != nil {
				sums[page] += float32(prior + best)
			}
		}
	}
	for page, sum := range sums {
		p.scores[page] = float32(blend(float64(p.scores[page]), float64(sum), len(s.scorers)))
	}
}

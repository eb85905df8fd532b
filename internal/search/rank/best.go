package rank

import (
	"cmp"
	"container/heap"
	"slices"

	"lx/internal/search/passage"
	"lx/internal/search/wordindex"
)

// Page is one of the best pages.
type Page struct {
	// Index has the page under ID. If it is nil, Number counts the pages given to [Search.AddPage] before this one.
	Index  *wordindex.Index
	ID     string
	Number int
	// Passages has those that match, best first. If only the page's name does, it has the first.
	Passages []Scored

	sum     uint64
	outline passage.Outline
}

// Finder returns a function that finds passages in the page's text. It finds none past the end of one that is empty, or has just been edited.
func (p Page) Finder(name string, text []byte) func(place int) (passage.Passage, bool) {
	if len(p.outline) > 0 && p.sum == passage.Sum(name, text) {
		return func(place int) (passage.Passage, bool) { return p.outline.Passage(text, place) }
	}
	all := passage.Split(name, text)
	return func(place int) (passage.Passage, bool) {
		if place >= len(all) {
			return passage.Passage{}, false
		}
		return all[place], true
	}
}

// Scored is a passage, by its place in the page.
type Scored struct {
	Passage int
	Score   float64
}

// candidate is a page of a part.
type candidate struct {
	part  *part
	page  int
	score float32
}

func (c candidate) sum() uint64 { return c.part.source.Pages().Sum(c.page) }

func (c candidate) asPage() (page Page, err error) {
	page = Page{Index: c.part.index, Number: c.page, sum: c.sum()}
	if page.Index != nil {
		page.ID, page.outline, err = page.Index.Entry(c.page)
	}
	return page, err
}

// worstFirst is a heap.
type worstFirst []candidate

func (h worstFirst) Len() int           { return len(h) }
func (h worstFirst) Less(i, j int) bool { return h[i].score < h[j].score }
func (h worstFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *worstFirst) Push(x any)        { *h = append(*h, x.(candidate)) }
func (h *worstFirst) Pop() any          { panic("the worst is replaced in place") }

// top returns up to count pages whose scores are highest and above 0, best first.
func (s *Search) top(count int, scores func(*part) []float32) []candidate {
	var best worstFirst
	least := float32(0)
	for _, p := range s.parts {
		for page, score := range scores(p) {
			switch {
			case score <= least:
			case len(best) < count:
				heap.Push(&best, candidate{p, page, score})
			case score > best[0].score:
				best[0] = candidate{p, page, score}
				heap.Fix(&best, 0)
				least = best[0].score
			}
		}
	}
	slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return best
}

// Best returns up to count pages, best first. It fails only for a damaged index.
func (s *Search) Best(count int) (best []Page, err error) {
	var chosen []candidate
	if s.meaning != nil {
		chosen = s.topWithMeaning(count)
	} else {
		chosen = s.top(count, func(p *part) []float32 { return p.scores })
	}
	for _, c := range chosen {
		page, err := c.asPage()
		if err != nil {
			return nil, err
		}
		page.Passages = s.passagesOf(c)
		best = append(best, page)
	}
	return best, nil
}

// wordScores returns the score of each passage of a page, and what one with no term would get.
func (s *Search) wordScores(c candidate) (scores []float64, least float64) {
	var sums []float64
	leastSum := 0.0
	for _, sc := range s.scorers {
		cursor := sc.cursor(c.part)
		prior := cursor.score(c.page)
		least, leastSum = max(least, prior), leastSum+prior
		if scores == nil {
			scores, sums = make([]float64, len(cursor.passages())), make([]float64, len(cursor.passages()))
		}
		for i, t := range cursor.passages() {
			scores[i], sums[i] = max(scores[i], prior+t.sum), sums[i]+prior+t.sum
		}
	}
	for i := range scores {
		scores[i] = blend(scores[i], sums[i], len(s.scorers))
	}
	return scores, blend(least, leastSum, len(s.scorers))
}

func (s *Search) passagesOf(c candidate) (found []Scored) {
	scores, least := s.wordScores(c)
	if s.meaning != nil {
		scores, least = s.addMeaning(c, scores, least)
	}
	for i, score := range scores {
		if score > least {
			found = append(found, Scored{i, score})
		}
	}
	if len(found) == 0 {
		return []Scored{{0, least}}
	}
	slices.SortStableFunc(found, func(a, b Scored) int { return cmp.Compare(b.Score, a.Score) })
	return found
}

package rank

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Cosines mean nothing by themselves: each model has its own range. So a chunk
// counts by how many standard deviations it is nearer to the question than the
// usual chunk of the search. Every page is compared roughly, and the best exactly.

const (
	// deviationScore is what a page gets for each standard deviation.
	deviationScore = 5
	// bestChunkShare is the part of that which goes by its nearest chunk. The rest goes by the mean of all.
	bestChunkShare = 0.8
	// Beside meaning, a score by words counts as it is at usualScore, and by its square: a page with most of the words is seldom wrong.
	usualScore = 15
	// No page has most of a long question's words, so they count for more once their rarities add up to over usualRarity.
	usualRarity = 25
	// fewBonus has them count for more, too, the fewer pages hold any. A rare name is what its asker wants, whatever is near it.
	fewBonus = 0.25
	// finalists is how many pages, at least, are compared exactly.
	finalists = 60
	// samplePages is how many say what the usual chunk is.
	samplePages = 64
)

// Meaningful is a file system whose pages may have vectors.
type Meaningful interface {
	// Meaning may return nil.
	Meaning() Meaning
}

// Meaning is a model with its vectors of some pages.
type Meaning interface {
	// Ask returns nil and no error if the user has named no model.
	Ask(ctx context.Context, phrasings []string) (Answer, error)
}

// Answer compares a question with the page that has a [lx/internal/search/passage.Sum]. Both
// comparisons find no chunk in a page that has no vectors, and each has its own scale.
type Answer interface {
	Rough(sum uint64) Spread
	Exact(sum uint64) []Likeness
	// Trust is what the model counts for beside the words: 1, or less for a weak one.
	Trust() float64
	Close()
}

// Likeness says how near one chunk of a passage is to the question.
type Likeness struct {
	Passage int
	Value   float64
}

// Spread sums up the likenesses of some chunks.
type Spread struct{ count, sum, squares, most float64 }

// Add takes one more.
func (s *Spread) Add(value float64) {
	if s.count == 0 || value > s.most {
		s.most = value
	}
	s.count, s.sum, s.squares = s.count+1, s.sum+value, s.squares+value*value
}

func (s *Spread) join(other Spread) {
	s.count, s.sum, s.squares = s.count+other.count, s.sum+other.sum, s.squares+other.squares
}

func (s Spread) mean() float64 { return s.sum / s.count }

// ofPage is the likeness of a page with these chunks, in which the nearest is taken to be best.
func (s Spread) ofPage(best float64) float64 {
	return bestChunkShare*best + (1-bestChunkShare)*s.mean()
}

// scorer returns what a likeness scores among these.
func (s Spread) scorer() func(likeness float64) float64 {
	mean := s.mean()
	deviation := math.Sqrt(s.squares/s.count - mean*mean)
	if !(deviation > 1e-6) {
		return func(float64) float64 { return 0 }
	}
	return func(likeness float64) float64 { return max(0, deviationScore*(likeness-mean)/deviation) }
}

// meaning is a search's use of a model.
type meaning struct {
	answers []Answer
	// exact scores an exact likeness, and nearest is the most that any page has been found to score so.
	exact   func(float64) float64
	nearest float64
	// bestWords is the highest score by words, and wordWeight what such scores count for in this question.
	bestWords, wordWeight float64
	// chunks remembers the exact likenesses, by sum.
	chunks map[uint64][]Likeness
}

func (m *meaning) rough(sum uint64) (all Spread) {
	for i := 0; i < len(m.answers) && all.count == 0; i++ {
		all = m.answers[i].Rough(sum)
	}
	return all
}

func (m *meaning) likenesses(sum uint64) (chunks []Likeness, all Spread) {
	chunks, known := m.chunks[sum]
	for i := 0; !known && i < len(m.answers) && len(chunks) == 0; i++ {
		chunks = m.answers[i].Exact(sum)
		m.chunks[sum] = chunks
	}
	for _, c := range chunks {
		all.Add(c.Value)
	}
	return chunks, all
}

// words is what a score by words counts for.
func (m *meaning) words(score float64) float64 {
	if score == 0 {
		return 0
	}
	return m.wordWeight * score * score / usualScore
}

// assumed stands in for the meaning of a page that has no vectors. The more it has of the words, the nearer it is taken to be.
func (m *meaning) assumed(wordScore float64) float64 {
	return m.nearest * wordScore / max(m.bestWords, fullScore)
}

// AddMeaning ranks by meaning too, after [Search.Score]. It returns how many pages have no vectors.
// If that is all of them, nothing changes.
func (s *Search) AddMeaning(answers []Answer) (without int) {
	m := &meaning{answers: answers, chunks: map[uint64][]Likeness{}}
	var all Spread
	var sample []uint64
	matched := 0
	for _, p := range s.parts {
		p.fused = slices.Repeat([]float32{float32(math.NaN())}, len(p.has))
		for page, has := range p.has {
			if !has || p.source.Pages().Length(page) == 0 {
				continue
			}
			m.bestWords = max(m.bestWords, float64(p.scores[page]))
			if p.scores[page] > 0 {
				matched++
			}
			sum := p.source.Pages().Sum(page)
			chunks := m.rough(sum)
			if chunks.count == 0 {
				without++
				continue
			}
			all.join(chunks)
			p.fused[page] = float32(chunks.ofPage(chunks.most))
			sample = withSmallest(sample, sum)
		}
	}
	if len(sample) == 0 {
		return without
	}
	for _, sc := range s.scorers {
		m.wordWeight += max(1, sc.rarity/usualRarity) / float64(len(s.scorers))
	}
	m.wordWeight *= 1 + fewBonus*math.Log(float64(s.pages)/float64(max(matched, 1)))
	m.wordWeight /= answers[0].Trust() // They are all of one model.
	var usual Spread
	for _, sum := range sample {
		_, chunks := m.likenesses(sum)
		usual.join(chunks)
	}
	m.exact, s.meaning = usual.scorer(), m
	s.fuseRoughly(all.scorer())
	return without
}

// withSmallest keeps the smallest sums, in order. They are a fair sample, and the same wherever the pages came from.
func withSmallest(sample []uint64, sum uint64) []uint64 {
	if len(sample) == samplePages && sum > sample[samplePages-1] {
		return sample
	}
	if at, found := slices.BinarySearch(sample, sum); !found {
		sample = slices.Insert(sample, at, sum)
	}
	return sample[:min(len(sample), samplePages)]
}

// fuseRoughly turns each page's rough likeness, which is NaN if it has no vectors, into its score.
func (s *Search) fuseRoughly(score func(float64) float64) {
	m := s.meaning
	for _, p := range s.parts {
		for page, likeness := range p.fused {
			if !math.IsNaN(float64(likeness)) {
				p.fused[page] = float32(score(float64(likeness)))
				m.nearest = max(m.nearest, float64(p.fused[page]))
			}
		}
	}
	for _, p := range s.parts {
		for page, byWords := range p.scores {
			if math.IsNaN(float64(p.fused[page])) {
				p.fused[page] = float32(m.assumed(float64(byWords)))
			}
			p.fused[page] += float32(m.words(float64(byWords)))
		}
	}
}

// topWithMeaning is top by the exact scores.
func (s *Search) topWithMeaning(count int) []candidate {
	m, best := s.meaning, s.top(max(finalists, 3*count), func(p *part) []float32 { return p.fused })
	m.nearest = 0
	for _, c := range best {
		if _, all := m.likenesses(c.sum()); all.count > 0 {
			m.nearest = max(m.nearest, m.exact(all.ofPage(all.most)))
		}
	}
	for i, c := range best {
		byWords := float64(c.part.scores[c.page])
		byMeaning := m.assumed(byWords)
		if _, all := m.likenesses(c.sum()); all.count > 0 {
			byMeaning = m.exact(all.ofPage(all.most))
		}
		best[i].score = float32(m.words(byWords) + byMeaning)
	}
	best = slices.DeleteFunc(best, func(c candidate) bool { return c.score == 0 })
	slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return best[:min(len(best), count)]
}

// addMeaning turns the scores by words of a page's passages, and of one with no term, into
// whole scores. The best passage gets that of the page, which may have its words in one and its meaning in another.
func (s *Search) addMeaning(c candidate, scores []float64, least float64) ([]float64, float64) {
	m := s.meaning
	chunks, all := m.likenesses(c.sum())
	byMeaning := make([]float64, len(scores))
	for _, chunk := range chunks {
		if chunk.Passage < len(scores) {
			byMeaning[chunk.Passage] = max(byMeaning[chunk.Passage], m.exact(all.ofPage(chunk.Value)))
		}
	}
	least = m.words(least)
	best := least
	for i, score := range scores {
		scores[i] = m.words(score) + byMeaning[i]
		best = max(best, scores[i])
	}
	raise := float64(c.score) / cmp.Or(best, 1)
	for i := range scores {
		scores[i] *= raise
	}
	return scores, least * raise
}

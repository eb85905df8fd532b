package vectors

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"lx/internal/search/embed"
	"lx/internal/search/rank"
)

const (
	// askTimeout lets a server load its model.
	askTimeout = 10 * time.Second
	// outageTime is how long a server that did not answer is left alone, so that not every search waits for it.
	outageTime = time.Minute
	// maxQuestion is how many bytes of a phrasing are embedded. Any model takes so many.
	maxQuestion = 500
)

type outage struct {
	err   error
	until time.Time
}

// Ask implements rank.Meaning.
func (s *Store) Ask(ctx context.Context, phrasings []string) (rank.Answer, error) {
	model, err := s.Model()
	if model == nil {
		return nil, err
	}
	dir, err := s.Dir()
	if err != nil {
		return nil, err
	}
	trust := 1.0
	if doubtful, ok := model.(Doubtful); ok {
		phrasings = knownTo(doubtful, phrasings)
		if trust, err = doubtful.Trust(strings.Join(phrasings, " ")); err != nil {
			return nil, err
		}
	}
	all, err := openFiles(dir)
	if len(all) == 0 {
		return nil, errors.Join(err, errors.New("no page has a vector yet; run 'lx sync'"))
	}
	embedded, err := s.embedQuestion(ctx, model, phrasings)
	if err != nil {
		all.close()
		return nil, err
	}
	madeBy := all[0].model.name
	if all = all.of(identity{model.Name(), embedded[0]}); len(all) == 0 {
		return nil, fmt.Errorf("the vectors are of another model, which was named %q; run 'lx sync'", madeBy)
	}
	return newAnswer(all, embedded[1:], trust), nil
}

// knownTo leaves out the phrasings that a model cannot read, unless that is all of them.
func knownTo(model Doubtful, phrasings []string) (known []string) {
	for _, text := range phrasings {
		if _, err := model.Trust(text); err == nil {
			known = append(known, text)
		}
	}
	if len(known) == 0 {
		return phrasings
	}
	return known
}

// embedQuestion returns the probe's vector, and then those of the phrasings.
func (s *Store) embedQuestion(ctx context.Context, model Model, phrasings []string) ([][]float32, error) {
	if last := s.outage.Load(); last != nil && time.Now().Before(last.until) {
		return nil, last.err
	}
	texts := []string{probeText}
	for _, text := range phrasings {
		texts = append(texts, strings.ToValidUTF8(text[:min(len(text), maxQuestion)], ""))
	}
	limited, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	embedded, err := model.Embed(limited, texts)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		s.outage.Store(&outage{err, time.Now().Add(outageTime)})
	}
	return embedded, err
}

// answer compares one question with the vectors.
type answer struct {
	files    files
	question []float32
	trust    float64
	// signs has the question's, and weighty marks the dimensions in which it is far from 0.
	signs, weighty []uint64
	buffer         []byte
}

// newAnswer asks for what lies between some phrasings.
func newAnswer(all files, phrasings [][]float32, trust float64) *answer {
	a := &answer{files: all, question: phrasings[0], trust: trust}
	for _, vector := range phrasings[1:] {
		for i, x := range vector {
			a.question[i] += x
		}
	}
	embed.Normalize(a.question)
	words := signsSize(len(a.question)) / 8
	a.signs, a.weighty = make([]uint64, words), make([]uint64, words)
	for i, x := range a.question {
		if x > 0 {
			a.signs[i/64] |= 1 << (i % 64)
		}
		if x*x*float32(len(a.question)) > 1 {
			a.weighty[i/64] |= 1 << (i % 64)
		}
	}
	return a
}

func (a *answer) Trust() float64 { return a.trust }

func (a *answer) Close() { a.files.close() }

// Rough counts the signs that differ, and three times those that matter most.
func (a *answer) Rough(sum uint64) (all rank.Spread) {
	f, page := a.files.find(sum)
	if f == nil {
		return all
	}
	first, end := f.chunkRange(page)
	size, weighty := 8*len(a.signs), a.weighty[:len(a.signs)]
	for signs := f.signs[first*size : end*size]; len(signs) > 0; {
		distance := 0
		for i, word := range a.signs {
			differing := word ^ le.Uint64(signs)
			distance += bits.OnesCount64(differing) + 2*bits.OnesCount64(differing&weighty[i])
			signs = signs[8:]
		}
		all.Add(float64(-distance))
	}
	return all
}

// Exact gives cosines.
func (a *answer) Exact(sum uint64) (chunks []rank.Likeness) {
	f, page := a.files.find(sum)
	if f == nil {
		return nil
	}
	var intact bool
	if a.buffer, intact = f.chunks(page, a.buffer); !intact {
		return nil
	}
	chunks = make([]rank.Likeness, 0, len(a.buffer)/f.model.chunkSize())
	for stored := range slices.Chunk(a.buffer, f.model.chunkSize()) {
		c := chunk(stored)
		chunks = append(chunks, rank.Likeness{Passage: c.passage(), Value: float64(c.scale() * dot(a.question, c.values()))})
	}
	return chunks
}

// dot keeps four sums, so that no addition waits for the one before.
func dot(question []float32, values []byte) float32 {
	var a, b, c, d float32
	for ; len(question) >= 4 && len(values) >= 4; question, values = question[4:], values[4:] {
		a += question[0] * asFloat[values[0]]
		b += question[1] * asFloat[values[1]]
		c += question[2] * asFloat[values[2]]
		d += question[3] * asFloat[values[3]]
	}
	for i, x := range question {
		a += x * asFloat[values[i]]
	}
	return a + b + c + d
}

// asFloat has the value of each int8. Looking it up is quicker than converting.
var asFloat = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(int8(i))
	}
	return table
}()

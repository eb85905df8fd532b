package vectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"lx/internal/search/embed"
	"lx/internal/search/passage"
)

const (
	// batchSize texts go in one call, and calls of them run side by side.
	batchSize, calls = 32, 2
	// saveEvery bounds the work that is lost if the process is killed.
	saveEvery = 2 * time.Second
	// mostRefused is how many texts of one queue a server may refuse before the fault is taken to be its own.
	mostRefused = 16
)

// Pages is what a sync is to embed.
type Pages struct {
	// Texts yields the name and the [passage.Text] of each page. It is walked twice.
	Texts iter.Seq2[string, []byte]
	// Others has the sums of further pages, whose vectors are kept if they have any.
	Others []uint64
}

// Synced is how far a sync has come.
type Synced struct {
	// Model is empty if none is named.
	Model string
	// Pages counts all, Missing those that had no vectors, and Done those of them that now have.
	Pages, Missing, Done int
	// Sent counts the chunks that the model was given.
	Sent int
}

// syncing is one run of Sync.
type syncing struct {
	Synced
	dir      string
	model    Model
	identity identity
	progress func(Synced)

	files files
	// live has the sums of the pages that still exist, and missing those of them that are yet to be embedded.
	live, missing map[uint64]bool
	// known has, by the hash of a chunk's text, a stored page that has it.
	known map[uint64]uint64

	// waiting has the pages that need the vectors of queue, and ready those that are whole but not saved.
	waiting, ready []page
	queue          []queued
	saved          time.Time
	// refusal is about the first page that was left out, as the server will not take a text of it.
	refusal error
}

// queued is a text whose chunk, a part of a waiting page, is still blank.
type queued struct {
	text  string
	chunk chunk
	// name and sum are the page's. refusal is set if the server will not take the text.
	name    string
	sum     uint64
	refusal error
}

// Sync embeds the pages that have no vectors, and drops those of pages that are
// gone. What it has done is kept if it fails. Another model's vectors are replaced.
func (s *Store) Sync(ctx context.Context, pages Pages, progress func(Synced)) (Synced, error) {
	model, err := s.Model()
	if model == nil {
		return Synced{}, err
	}
	run := &syncing{Synced: Synced{Model: model.Name()}, model: model, progress: progress, saved: time.Now()}
	if run.dir, err = s.Dir(); err != nil {
		return run.Synced, err
	}
	if err := os.MkdirAll(run.dir, 0o700); err != nil {
		return run.Synced, err
	}
	lock := flock.New(filepath.Join(run.dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return run.Synced, err
	}
	defer lock.Close()
	err = run.all(ctx, pages)
	return run.Synced, err
}

func (s *syncing) all(ctx context.Context, pages Pages) error {
	probe, err := s.model.EmbedPatiently(ctx, []string{probeText})
	if err != nil {
		return err
	}
	s.identity = identity{s.Model, probe[0]}
	stored, err := openFiles(s.dir)
	if err != nil {
		return err
	}
	s.files = stored.of(s.identity)
	defer func() { s.files.close() }()
	s.survey(pages)
	if ctx.Err() != nil {
		return ctx.Err() // Not every page has been seen, so none may be dropped.
	}
	if s.Missing > 0 {
		err = s.embedMissing(ctx, pages.Texts)
	}
	if err != nil && s.Done == 0 {
		return err
	}
	return errors.Join(cmp.Or(err, s.refusal), s.save(), s.merge(true))
}

func hashOf(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// survey finds out what there is to do.
func (s *syncing) survey(pages Pages) {
	s.live, s.missing, s.known = map[uint64]bool{}, map[uint64]bool{}, map[uint64]uint64{}
	damaged := map[uint64]bool{}
	var chunks []byte
	for _, f := range s.files {
		for number := range f.pageCount() {
			var intact bool
			if chunks, intact = f.chunks(number, chunks); !intact {
				damaged[f.sum(number)], f.damaged = true, true
				continue
			}
			s.learn(page{sum: f.sum(number), chunks: chunks})
		}
	}
	for _, sum := range pages.Others {
		s.live[sum] = true
	}
	for name, text := range pages.Texts {
		sum := passage.Sum(name, text)
		s.live[sum] = true
		s.Pages++
		if f, _ := s.files.find(sum); f == nil || damaged[sum] {
			s.missing[sum] = true
		}
	}
	s.Missing = len(s.missing)
}

func (s *syncing) learn(p page) {
	for c := range slices.Chunk(p.chunks, s.identity.chunkSize()) {
		s.known[chunk(c).hash()] = p.sum
	}
}

func (s *syncing) embedMissing(ctx context.Context, texts iter.Seq2[string, []byte]) error {
	for name, text := range texts {
		if sum := passage.Sum(name, text); s.missing[sum] {
			delete(s.missing, sum)
			s.add(name, sum, passage.Chunks(name, text))
		}
		if len(s.queue) >= batchSize*calls || len(s.waiting) >= batchSize*calls {
			if err := s.embedQueue(ctx); err != nil {
				return err
			}
		}
	}
	return cmp.Or(ctx.Err(), s.embedQueue(ctx))
}

// add queues those of a page's chunks that no stored page has, so that an edit costs only what it changed.
func (s *syncing) add(name string, sum uint64, chunks []passage.Chunk) {
	size := s.identity.chunkSize()
	p, earlier := page{sum: sum, chunks: make([]byte, len(chunks)*size)}, map[uint64]chunk{}
	for i, text := range chunks {
		c, hash := chunk(p.chunks[i*size:][:size]), hashOf(text.Text)
		if holder, ok := s.known[hash]; ok && earlier[hash] == nil {
			s.readChunks(holder, earlier)
		}
		copy(c, earlier[hash])
		c.setPlace(hash, text.Passage)
		if earlier[hash] == nil {
			s.queue = append(s.queue, queued{text: text.Text, chunk: c, name: name, sum: sum})
		}
	}
	s.waiting = append(s.waiting, p)
}

// readChunks adds those of a stored page to a map by their hashes.
func (s *syncing) readChunks(sum uint64, into map[uint64]chunk) {
	if f, number := s.files.find(sum); f != nil {
		if chunks, intact := f.chunks(number, nil); intact {
			for c := range slices.Chunk(chunks, s.identity.chunkSize()) {
				into[chunk(c).hash()] = c
			}
		}
	}
}

// embedQueue makes the waiting pages ready.
func (s *syncing) embedQueue(ctx context.Context) error {
	// A server pads each text to the longest in its batch.
	slices.SortFunc(s.queue, func(a, b queued) int { return len(a.text) - len(b.text) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(calls)
	var refused atomic.Int32
	for batch := range slices.Chunk(s.queue, batchSize) {
		group.Go(func() error { return s.embedBatch(ctx, batch, &refused) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, q := range s.queue {
		if q.refusal != nil {
			s.refusal = cmp.Or(s.refusal, fmt.Errorf("for a passage of %q, %w", q.name, q.refusal))
			s.waiting = slices.DeleteFunc(s.waiting, func(p page) bool { return p.sum == q.sum })
		}
	}
	s.Sent += len(s.queue)
	s.Done += len(s.waiting)
	s.ready = append(s.ready, s.waiting...)
	s.waiting, s.queue = nil, nil
	s.progress(s.Synced)
	if time.Since(s.saved) < saveEvery && len(s.files) > 0 {
		return nil
	}
	return cmp.Or(s.save(), s.merge(false))
}

func (s *syncing) embedBatch(ctx context.Context, batch []queued, refused *atomic.Int32) error {
	texts := make([]string, len(batch))
	for i, q := range batch {
		texts[i] = q.text
	}
	embedded, err := s.model.EmbedPatiently(ctx, texts)
	switch {
	case err == nil:
	case !embed.MayBeForTexts(err) || !s.isUp(ctx):
		return err
	case len(batch) > 1: // One text that is refused must not keep all later pages from their vectors.
		if err := s.embedBatch(ctx, batch[:len(batch)/2], refused); err != nil {
			return err
		}
		return s.embedBatch(ctx, batch[len(batch)/2:], refused)
	case refused.Add(1) > mostRefused:
		return err
	default:
		batch[0].refusal = err
		return nil
	}
	for i, vector := range embedded {
		if len(vector) != len(s.identity.probe) {
			return errors.New("the model's vectors have changed their length; run 'lx sync' again")
		}
		batch[i].chunk.setVector(vector)
	}
	return nil
}

func (s *syncing) isUp(ctx context.Context) bool {
	_, err := s.model.Embed(ctx, []string{probeText})
	return err == nil
}

// save writes the pages that are ready.
func (s *syncing) save() error {
	if len(s.ready) == 0 {
		return nil
	}
	f, err := writeFile(s.dir, s.identity, s.ready)
	if err != nil {
		return err
	}
	for _, p := range s.ready {
		s.learn(p)
	}
	s.files, s.ready, s.saved = slices.Insert(s.files, 0, f), nil, time.Now()
	return nil
}

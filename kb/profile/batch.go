package profile

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"lx/kb/internal/pace"
)

// A read waits a moment for others to join it. Each that joins starts the wait again, and
// makes it longer, since the rest of a walk is then likely to follow.
const (
	lingerEach = 2 * time.Millisecond
	maxLinger  = 10 * time.Millisecond
)

// batches gathers the reads that wait at the same time.
type batches struct {
	mu sync.Mutex
	// open has the batch of each space that can still be joined.
	open map[string]*batch
}

// batch is one call for several pages. The read that opens it makes the call.
type batch struct {
	pages []page
	// texts is by entry id, and is set once done is closed.
	texts map[string][]byte
	done  chan struct{}
}

// ReadsAtOnce implements kb.Batcher.
func (s *Server) ReadsAtOnce() int {
	if !s.profile.Has("batch") {
		return 0
	}
	return s.profile.steps["batch"].last().size * s.profile.parallel
}

// readInBatch gives a page's text if a batch has brought it. A page that is alone, or that the
// batch has left out or failed on, is for the read step, which also knows best what is wrong.
func (s *Server) readInBatch(ctx context.Context, p page) (text []byte, ok bool) {
	if !s.profile.Has("batch") || ctx.Err() != nil {
		return nil, false
	}
	b, opened := s.batches.join(p, s.profile.steps["batch"].last().size)
	if opened {
		if pages := s.batches.gather(ctx, p.space, b); len(pages) > 1 {
			b.texts, _ = s.readBatch(ctx, pages)
		}
		close(b.done)
	}
	select {
	case <-b.done:
		text, ok = b.texts[s.entry(p).ID]
	case <-ctx.Done():
	}
	return text, ok
}

func (all *batches) join(p page, size int) (b *batch, opened bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open == nil {
		all.open = map[string]*batch{}
	}
	if b = all.open[p.space]; b == nil {
		b, opened = &batch{done: make(chan struct{})}, true
		all.open[p.space] = b
	}
	b.pages = append(b.pages, p)
	if len(b.pages) == size {
		delete(all.open, p.space)
	}
	return b, opened
}

// gather closes a batch once it is full, or no more reads are joining it.
func (all *batches) gather(ctx context.Context, space string, b *batch) []page {
	for count := 1; ; {
		ended := pace.Sleep(ctx, min(time.Duration(count)*lingerEach, maxLinger)) != nil
		all.mu.Lock()
		isOpen, grown := all.open[space] == b, len(b.pages) > count
		count = len(b.pages)
		if isOpen && (ended || !grown) {
			delete(all.open, space)
			isOpen = false
		}
		all.mu.Unlock()
		if !isOpen {
			return b.pages
		}
	}
}

// readBatch returns the texts that the server has sent, by entry id.
func (s *Server) readBatch(ctx context.Context, pages []page) (map[string][]byte, error) {
	out, texts := s.profile.steps["batch"].last().out, map[string][]byte{}
	var asked []value
	for _, p := range pages {
		asked = append(asked, object{"id": orNull(p.id), "ref": orNull(p.ref), "path": orNull(p.path)})
	}
	_, err := s.runPaged(ctx, "batch", variables{"space": pages[0].space, "pages": asked}, func(result value) (bool, error) {
		got, err := versionOf(out, page{}, result)
		if err == nil && got.id == "" && got.path == "" {
			err = out.errorf("it gives no id or path, to say whose text it is")
		}
		i := slices.IndexFunc(pages, func(p page) bool { return p.id != "" && p.id == got.id || got.id == "" && p.path == got.path })
		if err != nil || i < 0 {
			return false, err
		}
		id := s.entry(pages[i]).ID
		earlier, repeated := texts[id]
		if repeated && !bytes.Equal(earlier, got.text) {
			return false, out.errorf("it gives two texts for one page, which may be its parts")
		}
		texts[id] = got.text
		return !repeated, nil
	})
	if err != nil {
		return nil, err
	}
	return texts, nil
}

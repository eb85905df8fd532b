package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lx/mdx"
)

// EditBlocks turns a page that was read as live into wanted, whose blocks are
// told by id, and returns the page once it shows the change. There is no draft
// and no journal, so an edit that is cut short is reported and not resumed.
// A positive perCall makes the calls that create blocks smaller.
func (l *Lexiang) EditBlocks(ctx context.Context, page string, live, wanted []*mdx.Block, perCall int) ([]*mdx.Block, error) {
	steps, err := plan(live, wanted)
	if err != nil || len(steps) == 0 {
		return live, err
	}
	defer l.cache.WithContext(ctx).Forget(page)
	w := &remoteJob{Lexiang: l, ctx: ctx, entryID: page}
	sent := 0
	if steps[0].Verb == verbQuotes {
		sent++
		if live, err = w.seedQuotes(steps[0], live, wanted); err != nil {
			return nil, err
		}
		if steps, err = plan(live, wanted); err != nil {
			return nil, err
		}
	}
	return w.sendAndRead(sent, smaller(steps, perCall), func(now []*mdx.Block) bool {
		return shows(now, live, wanted) || slices.ContainsFunc(steps, step.uploads) && len(mdx.Flatten("", now)) == len(mdx.Flatten("", wanted)) && !mdx.Equal(now, live)
	})
}

// uploads reports whether a new block names an upload. The service gives it a file's id, so it reads back differently.
func (s step) uploads() bool {
	return slices.ContainsFunc(s.Blocks, func(b mdx.Flat) bool { return b.SessionID != "" })
}

// sendAndRead makes the calls that follow those already sent, and reads the page until it is as done says.
func (w *remoteJob) sendAndRead(sent int, steps []step, done func([]*mdx.Block) bool) (now []*mdx.Block, err error) {
	s, err := newSender(w.ctx, w.backend, w.entryID, steps)
	if err != nil {
		return nil, err
	}
	for i, call := range steps {
		if err := s.send(w.ctx, call); err != nil && sent+i > 0 {
			return nil, fmt.Errorf("the page is partly changed, by %d of %d calls: %w", sent+i, sent+len(steps), err)
		} else if err != nil {
			return nil, err
		}
	}
	shown, err := w.await(w.Now(), func() (_ bool, err error) {
		now, err = w.backend.Blocks(w.ctx, w.entryID)
		return err == nil && done(now), err
	})
	if !shown {
		return nil, fmt.Errorf("the change was sent, so look at the page before repeating it: %w", cmp.Or(err, errors.New("the server does not show it yet")))
	}
	return now, nil
}

// seedQuotes has the service make quotes, gives their ids to the new quotes of wanted, and returns live with them.
func (w *remoteJob) seedQuotes(seed step, live, wanted []*mdx.Block) ([]*mdx.Block, error) {
	had := map[string]bool{}
	for b := range mdx.All(live) {
		had[b.ID] = true
	}
	model := treeOf(seed.Blocks)
	var made []*mdx.Block
	_, err := w.sendAndRead(0, []step{seed}, func(now []*mdx.Block) bool {
		made = slices.DeleteFunc(now, func(b *mdx.Block) bool { return had[b.ID] || !mdx.Equal([]*mdx.Block{b}, model[:1]) })
		return len(made) == len(model)
	})
	if err != nil {
		return nil, err
	}
	live = slices.Concat(live, made)
	for b := range mdx.All(wanted) {
		if b.Type == mdx.Quote && b.ID == "" {
			b.ID, made = made[0].ID, made[1:]
		}
	}
	return live, nil
}

func smaller(steps []step, perCall int) (cut []step) {
	for _, s := range steps {
		if s.Verb != verbCreate || perCall < 1 {
			cut = append(cut, s)
			continue
		}
		for blocks := range slices.Chunk(treeOf(s.Blocks), perCall) {
			cut = append(cut, step{Verb: verbCreate, Parent: s.Parent, Blocks: mdx.Flatten("", blocks)})
		}
	}
	return cut
}

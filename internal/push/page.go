package push

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"lx/kb/lexiang"
	"lx/mdx"
)

// maxLag is how long a page that shows an earlier state of our own writes is
// taken to be lagging. After that, someone has undone them.
const maxLag = 10 * time.Minute

var errNotStored = errors.New("the server does not show what was sent; the draft is kept, so compare the two with 'git pull'")

// parseDraft reads a page's new text. In a new page, an image that is not the service's becomes a link.
func parseDraft(text []byte, isNew bool) (blocks []*mdx.Block, note string, err error) {
	if blocks, err = mdx.Parse(text); err == nil || !isNew {
		return blocks, "", err
	}
	blocks, err = mdx.ParseLinkingImages(text)
	return blocks, "its images are links now, as the service shows only images uploaded to it", err
}

// blockOverhead is the least that the service's list takes for a block, beside its text.
const blockOverhead = 128

// parse reads the job's text, and refuses a page that grows too large.
func (w *remoteJob) parse() (blocks []*mdx.Block, note string, err error) {
	size, grows := len(w.Data), len(w.Data) > len(w.Original)
	if size <= lexiang.DefaultMaxReplyBytes || !grows {
		blocks, note, err = parseDraft(w.Data, w.IsNew())
	}
	for range mdx.All(blocks) {
		size += blockOverhead
	}
	if size > lexiang.DefaultMaxReplyBytes && grows {
		return nil, "", fmt.Errorf("its blocks would take more than the %d MiB that lx reads of a page; split it", lexiang.DefaultMaxReplyBytes>>20)
	}
	return blocks, note, err
}

// parseBase reads a text that has been the source's, or has been pushed.
func parseBase(text []byte) []*mdx.Block {
	if blocks, _, err := parseDraft(text, true); err == nil {
		return blocks
	}
	return mdx.Import(text)
}

// samePage reports whether two texts are one page in different spellings.
func samePage(name string, a, b []byte) bool {
	_, isPage := PageTitle(name)
	return isPage && mdx.Equal(parseBase(a), parseBase(b))
}

// shows reports whether live has all that changed from start to end, whatever else it has.
func shows(live, start, end []*mdx.Block) bool {
	if mdx.Equal(live, end) {
		return true
	}
	merged, conflicts := mdx.Merge(start, end, live)
	return conflicts == nil && mdx.Equal(merged, live)
}

// versions are the three trees of a merge.
type versions struct {
	base, ours, live []*mdx.Block
	// original is the draft's own base.
	original []*mdx.Block
	// before is the live page without what this job has written so far.
	before []byte
	// resumed is the intent that base and ours come from, if they do.
	resumed *intent
	// conflicts are those of a draft edited since, with what the earlier attempt had merged in.
	conflicts []mdx.Conflict
}

// halfway is the result of a resumed job that has met a conflict. The draft
// gets a base that has what was written, so that a pull needs no journal.
func (v versions) halfway() (result Result) {
	if v.resumed == nil {
		return result
	}
	base, conflicts := mdx.Merge(parseBase([]byte(v.resumed.Goal)), v.base, parseBase(v.resumed.Content))
	if conflicts != nil {
		base = v.original
	}
	result = Result{Before: v.before, After: mdx.Render(v.live), NewBase: append([]byte{}, mdx.Render(base)...)}
	result.Idle = bytes.Equal(result.Before, result.After)
	return result
}

// writePage merges the job's text into a page and sends the difference. With
// an intent, it goes on from what an earlier attempt has written.
func (w *remoteJob) writePage(id string, under *intent) (result Result, err error) {
	ours, note, err := w.parse()
	if err != nil {
		return result, err
	}
	for seeded := false; ; seeded = true {
		v, err := w.readPage(id, ours, under)
		if err != nil {
			return result, err
		}
		var wanted []*mdx.Block
		conflicts := v.conflicts
		if conflicts == nil {
			wanted, conflicts = mdx.Merge(v.base, v.ours, v.live)
		}
		if conflicts != nil {
			return v.halfway(), conflictOf(conflicts)
		}
		steps, err := plan(v.live, wanted)
		err = cmp.Or(err, w.checkPageLoss(ours, v.live, wanted))
		result = Result{Before: v.before, After: renderAs(wanted, w.Data), Note: note}
		if result.Idle = bytes.Equal(result.Before, result.After); err != nil || w.Dry || len(steps) == 0 {
			return result, err
		}
		needsQuotes := steps[0].Verb == verbQuotes
		if needsQuotes && seeded {
			return result, errNotStored
		}
		next := &intent{Base: w.Base, Before: v.before, Content: w.Data, Goal: string(result.After), Start: mdx.Flatten("", v.live), Steps: steps}
		if next.Progress.Entry = id; under != nil {
			next.Place, next.Parent = under.Place, under.Parent
		}
		if err := w.send(next, under == nil); err != nil {
			return result, err
		}
		if under = next; !needsQuotes {
			return result, w.readBack(under, v.live, wanted)
		}
	}
}

func (w *remoteJob) readPage(id string, ours []*mdx.Block, under *intent) (v versions, err error) {
	if under != nil {
		return w.resume(ours, under)
	}
	live, err := w.backend.Blocks(w.ctx, id)
	if errors.Is(err, fs.ErrNotExist) {
		err = errGone
	}
	return w.afresh(ours, live), err
}

func (w *remoteJob) afresh(ours, live []*mdx.Block) versions {
	return versions{base: parseBase(w.Original), ours: ours, live: live, before: renderAs(live, w.Original)}
}

// renderAs is mdx.Render, but keeps no second copy of the text that it is likely to give.
func renderAs(page []*mdx.Block, likely []byte) []byte {
	if text := mdx.Render(page); len(text) == 0 || !bytes.Equal(text, likely) {
		return text
	}
	return likely
}

// giveUp drops the journal of an edit. That of a new page must stay, as it names the page.
func (w *remoteJob) giveUp() error {
	if w.IsNew() || w.Dry {
		return nil
	}
	return w.journal.drop()
}

// send makes the calls, with the journal one step ahead.
func (w *remoteJob) send(what *intent, first bool) error {
	at := &what.Progress
	s, err := newSender(w.ctx, w.backend, at.Entry, what.Steps)
	if err != nil {
		return err
	}
	at.At, at.Copies = w.Now(), map[string]string{}
	durable := w.IsNew() || slices.ContainsFunc(what.Steps, step.adds)
	if err := w.journal.begin(what, durable); err != nil {
		return err
	}
	for i, call := range what.Steps {
		err := s.send(w.ctx, call)
		if call.Verb == verbQuotes && errors.Is(err, errors.ErrUnsupported) {
			err = errors.New("this server cannot add a quote to a page; use <callout>, or write \\> for text")
		}
		if err != nil && first && i == 0 && !lexiang.OutcomeUnknown(err) {
			return errors.Join(err, w.journal.drop())
		}
		if at.At = w.Now(); err == nil {
			at.Done++
		}
		line := progress{Entry: at.Entry, Done: at.Done, At: at.At}
		if b := call.copied(); b != nil && err == nil {
			line.Copies = map[string]string{s.real(b.ID): b.FileID}
			maps.Copy(at.Copies, line.Copies)
		}
		if err := errors.Join(err, w.journal.advance(line, durable)); err != nil {
			return err
		}
	}
	return nil
}

// readBack waits until the page shows what was sent.
func (w *remoteJob) readBack(sent *intent, start, wanted []*mdx.Block) error {
	var live []*mdx.Block
	shown, err := w.await(sent.Progress.At, func() (_ bool, err error) {
		live, err = w.readAsSent(sent)
		return err == nil && shows(live, start, wanted), err
	})
	switch {
	case shown || err != nil:
		return err
	case sent.wasOnce(live):
		return errLagging
	}
	return errors.Join(errNotStored, w.giveUp())
}

// wasOnce reports whether a page is as it was before one of the confirmed steps.
func (in *intent) wasOnce(live []*mdx.Block) bool {
	page := treeOf(in.Start)
	for i := range in.Progress.Done {
		if mdx.Equal(page, live) {
			return true
		}
		page, _ = simulate(page, in.Steps[i:i+1])
	}
	return false
}

// resume finds how far an earlier attempt came. The page as that left it is the
// base of a new merge, so nothing is sent twice, and what others have changed since is kept.
func (w *remoteJob) resume(ours []*mdx.Block, under *intent) (v versions, err error) {
	start, done := treeOf(under.Start), under.Progress.Done
	doubtful := under.Steps[done:min(done+1, len(under.Steps))]
	sure, err := simulate(start, under.Steps[:done])
	if err != nil {
		return v, err
	}
	further, err := simulate(sure, doubtful)
	if err != nil {
		return v, err
	}
	// Only an update can be sent again before we know whether the first arrived.
	harmless := len(doubtful) == 0 || doubtful[0].Verb == verbUpdate && bytes.Equal(under.Content, w.Data)
	exists, reached := false, false
	_, err = w.await(under.Progress.At, func() (_ bool, err error) {
		v.live, err = w.readAsSent(under)
		if exists = err == nil; errors.Is(err, fs.ErrNotExist) {
			return false, nil // A new page may not show yet.
		}
		if exists && !mdx.Equal(v.live, sure) && shows(v.live, start, further) && shows(v.live, sure, further) {
			v.base, reached = further, true
			return true, nil
		}
		v.base, reached = sure, exists && shows(v.live, start, sure)
		return reached && harmless, err
	})
	recent := w.Now().Sub(under.Progress.At) < maxLag
	switch {
	case err != nil:
		return v, err
	case !exists && w.IsNew() && recent, !reached && exists && recent && under.wasOnce(v.live):
		return v, errLagging
	case !exists:
		return v, errors.Join(errGone, w.journal.drop())
	case !reached: // Others have changed what we wrote, so only the draft's own base can judge.
		return w.afresh(ours, v.live), w.giveUp()
	}
	v.before, v.resumed, v.original = under.Before, under, parseBase(w.Original)
	if before, conflicts := mdx.Merge(v.base, parseBase(under.Before), v.live); conflicts == nil {
		v.before = mdx.Render(before)
	}
	v.ours, v.conflicts = mdx.Merge(parseBase(under.Content), ours, parseBase([]byte(under.Goal)))
	return v, nil
}

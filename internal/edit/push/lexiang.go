package push

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"lx/internal/base/collector"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/mdx"
	"lx/vfs/draft"
)

const (
	// lagWindow is how long after a write a read may still miss it.
	lagWindow = 8 * time.Second
	firstPoll = 100 * time.Millisecond
	// maxAttempts bounds how often a job goes on after a write whose reply was lost.
	maxAttempts = 4
)

var (
	errLagging  = errors.New("the server does not show the writes yet; the draft is kept, so push again in a while")
	errRestless = errors.New("others keep changing it; the draft is kept, so push again in a while")
	errRevised  = errors.New("others keep revising it; the draft is kept, so push again in a while")
	errReadOnly = errors.New("the service makes this text itself, so it cannot be changed; 'git restore' it")
)

// isUnfinished reports whether a job failed in a way that the next push will resume from.
func isUnfinished(err error) bool { return lexiang.OutcomeUnknown(err) || errors.Is(err, errLagging) }

// Lexiang is the Target of one push to a Lexiang knowledge base.
type Lexiang struct {
	// Now and Sleep are the clock.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error

	backend *lexiang.Backend
	cache   *kb.FS
	// listings has, for each parent that is given children, a function that lists it once.
	listings sync.Map
	// left has the ids of the entries that this push has moved or deleted.
	left sync.Map
}

// NewLexiang writes through backend, and tells cache what it changes.
func NewLexiang(backend *lexiang.Backend, cache *kb.FS) *Lexiang {
	return &Lexiang{Now: time.Now, Sleep: lexiang.Sleep, backend: backend, cache: cache}
}

// Workers implements Target. The client paces the calls.
func (*Lexiang) Workers() int { return 16 }

// Do implements Target.
func (l *Lexiang) Do(ctx context.Context, job *Job) (result Result, err error) {
	w := &remoteJob{Lexiang: l, Job: job, ctx: ctx, entryID: kb.EntryID(job.ID)}
	if job.Action == Vacate {
		return Result{Idle: true}, w.vacate()
	}
	if job.isLarge() {
		defer collector.Sooner()()
	}
	for range maxAttempts {
		result, err = w.do()
		if !lexiang.OutcomeUnknown(err) && !errors.Is(err, errRevised) || ctx.Err() != nil {
			break
		}
	}
	w.forget()
	if w.isPage && err == nil {
		result.Differences = w.differences()
	}
	return result, err
}

// remoteJob is one job on one entry.
type remoteJob struct {
	*Lexiang
	*Job
	ctx     context.Context
	entryID string
	// isPage says that the job's text has been read as a page, and fitted has the values in it that were adjusted.
	isPage bool
	fitted []mdx.Difference
}

// forget outdates the cache, even after a failure: a conflict has shown it to be stale.
func (w *remoteJob) forget() {
	if w.Dry {
		return
	}
	ids := []string{w.entryID}
	if w.Action != Edit {
		ids = append(ids, kb.EntryID(w.Origin.Parent), kb.EntryID(w.Parent))
	}
	cache := w.cache.WithContext(w.ctx)
	cache.ForgetLists(slices.DeleteFunc(ids, func(id string) bool { return id == "" || draft.IsNewID(id) })...)
	if w.Action == Edit || w.Action == Delete {
		cache.Forget(w.entryID)
	}
}

func (w *remoteJob) do() (Result, error) {
	under, err := w.journal.load(w.Base)
	if err != nil {
		return Result{}, err
	}
	if w.Action == Create {
		return w.create(under)
	}
	if !w.Dir && w.entryID != w.ID {
		return Result{}, errReadOnly
	}
	if w.Action == Edit && w.surelyPage() {
		return w.writePage(w.entryID, under)
	}
	entry, err := w.backend.Entry(w.ctx, w.entryID)
	resumesDelete := w.Action == Delete && under != nil
	switch gone := errors.Is(err, fs.ErrNotExist); {
	case resumesDelete && (gone || errors.Is(err, fs.ErrPermission) && w.hasLeft()):
		return Result{Before: under.Before, NotKept: !w.Dir && under.Before == nil}, nil
	case gone && w.Action == Delete:
		return Result{Idle: true}, nil
	case gone:
		return Result{}, errGone
	case err != nil:
		return Result{}, err
	case w.Dir && entry.Kind != kb.Folder: // The directory of a page's children comes and goes with them.
		return Result{Idle: true, Name: w.Place.Name, Asked: w.Place}, nil
	case w.Action == Move:
		return w.move(entry)
	case w.Action == Delete:
		return w.delete(entry, resumesDelete)
	case entry.Kind == kb.Page:
		return w.writePage(w.entryID, under)
	case entry.Kind == kb.Attachment:
		return w.revise(entry, under)
	}
	return Result{}, errReadOnly
}

// vacate writes nothing, as entries can share a name. It only checks that they will not have to for good.
func (w *remoteJob) vacate() error {
	if !w.Deleted || w.Dir {
		return nil
	}
	entry, err := w.backend.Entry(w.ctx, w.entryID)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		_, err = w.lastLook(entry)
	}
	if err != nil {
		w.forget()
	}
	return err
}

// surelyPage saves a call where the cache knows the entry's kind, which never changes.
func (w *remoteJob) surelyPage() bool {
	kind, known := w.cache.WithContext(w.ctx).CachedKind(w.ID)
	return known && kind == kb.Page
}

// await polls until check is content, or a write made at some time must have come to show.
func (w *remoteJob) await(written time.Time, check func() (bool, error)) (bool, error) {
	for pause := firstPoll; ; pause *= 2 {
		left := min(lagWindow-w.Now().Sub(written), lagWindow)
		if ok, err := check(); ok || err != nil || left <= 0 || pause > 2*lagWindow {
			return ok, err
		}
		if err := w.Sleep(w.ctx, min(pause, left)); err != nil {
			return false, err
		}
	}
}

// confirm waits until check finds the write that has just been made.
func (w *remoteJob) confirm(check func() (bool, error)) error {
	shown, err := w.await(w.Now(), check)
	if err == nil && !shown {
		return errLagging
	}
	return err
}

func (w *remoteJob) download(entry kb.Entry) ([]byte, error) {
	return readAll(w.backend.Download(w.ctx, entry))
}

func (w *remoteJob) holds(entry kb.Entry, data []byte) (bool, error) {
	live, err := w.download(entry)
	return err == nil && bytes.Equal(live, data), err
}

// revise gives an attachment a new revision.
func (w *remoteJob) revise(entry kb.Entry, under *intent) (result Result, err error) {
	if result.Before, err = w.download(entry); err != nil {
		return result, err
	}
	switch result.After = w.Data; {
	case under != nil && string(draft.BlobOf(result.Before)) == under.Goal:
		// Our own revision is there, and the draft may have moved on from it.
		if bytes.Equal(under.Content, w.Data) {
			return Result{Before: under.Before, After: result.Before}, nil
		}
		result.After, err = MergeFile(w.Path, under.Content, w.Data, result.Before)
	case w.Base != "":
		result.After, err = MergeFile(w.Path, w.Original, w.Data, result.Before)
	case entry.EditedAt.After(w.Stamp) && !bytes.Equal(result.Before, w.Data):
		err = errBothEdited
	}
	result.Idle = bytes.Equal(result.Before, result.After)
	if err := cmp.Or(err, w.checkEmptied(result.Before)); err != nil || result.Idle || w.Dry {
		return result, err
	}
	sent := &intent{Base: w.Base, Before: result.Before, Content: w.Data, Goal: string(draft.BlobOf(result.After))}
	if err := w.journal.begin(sent, false); err != nil {
		return result, err
	}
	unchanged := func() error {
		if same, err := w.holds(entry, result.Before); same || err != nil {
			return err
		}
		return cmp.Or(w.journal.drop(), errRevised)
	}
	if _, err := w.backend.Client().UploadRevisionIf(w.ctx, entry, entry.FileName(), result.After, unchanged); err != nil {
		return result, err
	}
	return result, w.confirm(func() (bool, error) { return w.holds(entry, result.After) })
}

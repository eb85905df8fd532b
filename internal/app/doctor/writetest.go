package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
)

// WriteTest tries each kind of read and write that lx relies on, on a scratch page and
// on entries below it. Its findings hold no token and nothing of any other page, so they can be shared.
type WriteTest struct {
	Backend *lexiang.Backend
	// Report takes each finding as it is made.
	Report func(Finding)
	// Now and Sleep are the clock. Tests replace them so as not to wait.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
}

// trial is one run of a WriteTest.
type trial struct {
	WriteTest
	ctx     context.Context
	client  *lexiang.Client
	space   kb.Space
	started time.Time
	page    kb.Entry
	// made has the entries to remove afterwards, each after its parent.
	made []kb.Entry
	// lag is the longest that a read has been waited for to show a write.
	lag time.Duration
	// reported has what the server does to a block's fields, as it is told only once.
	reported map[string]bool
}

// probe tries one thing. Its error is a [difference] if lx can work around it.
type probe struct {
	subject string
	run     func() error
}

// difference is a way in which the server is not as lx assumes, but that lx copes with.
type difference string

func (d difference) Error() string { return string(d) }

// remark is something worth knowing about a server that is as lx assumes.
type remark string

func (r remark) Error() string { return string(r) }

// Run tests a space, given by id, web address or name. It removes what it has
// made, even if ctx ends. The error says why the test could not start or finish.
func (w WriteTest) Run(ctx context.Context, spaceRef string) error {
	space, err := w.Backend.Space(ctx, spaceRef)
	if err != nil {
		return err
	}
	t := &trial{WriteTest: w, ctx: ctx, client: w.Backend.Client(), space: space, started: w.Now(), reported: map[string]bool{}}
	title := "lx write test " + t.started.UTC().Format("2006-01-02 150405")
	// A write that is stopped halfway may leave a page whose id we never learn.
	t.page, err = t.client.CreatePage(context.WithoutCancel(ctx), space.RootID, title)
	if lexiang.OutcomeUnknown(err) {
		err = fmt.Errorf("%w; if the space has a page %q, delete it", err, title)
	}
	t.judge("new page", err)
	if err != nil {
		return nil
	}
	t.made = []kb.Entry{t.page}
	defer t.cleanUp(title)
	for _, p := range slices.Concat(t.pageProbes(), t.blockProbes(), t.entryProbes()) {
		err := p.run()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.judge(p.subject, err)
		if errors.Is(err, kb.ErrUnavailable) {
			return errors.New("the test was cut short, as the server no longer answers")
		}
	}
	var late error
	if t.lag > 0 {
		late = difference(fmt.Sprintf("a write can take up to %v to show; lx waits for it", t.lag))
	}
	t.judge("reads in time", late)
	return nil
}

func (t *trial) judge(subject string, err error) {
	finding := Finding{Verdict: Broken, Subject: subject}
	if _, isRemark := errors.AsType[remark](err); err == nil || isRemark {
		finding.Verdict = Sound
	} else if _, differs := errors.AsType[difference](err); differs {
		finding.Verdict = Differs
	}
	if err != nil {
		// With no token to look for, Redact gives no text.
		finding.Text, _ = t.client.Redact(t.ctx, err.Error())
	}
	t.Report(finding)
}

// withoutMessage drops the server's own words from the failure of a call that reaches past the scratch page.
func withoutMessage(err error) error {
	failure, ok := errors.AsType[*lexiang.Error](err)
	if !ok {
		return err
	}
	quiet := *failure
	quiet.Message = ""
	return &quiet
}

// longestPause ends a wait of about 15 seconds in all.
const longestPause = 8 * time.Second

// await repeats a check that is not met, since reads may lag writes. It returns the last failure.
func (t *trial) await(check func() error) error {
	waited, err := t.retry(check)
	if err == nil {
		t.lag = max(t.lag, waited)
	}
	return err
}

func (t *trial) retry(check func() error) (waited time.Duration, err error) {
	for pause := time.Second; ; pause *= 2 {
		err := check()
		_, refused := errors.AsType[*lexiang.Error](err)
		if err == nil || pause > longestPause || refused && !errors.Is(err, fs.ErrNotExist) || t.Sleep(t.ctx, pause) != nil {
			return waited, err
		}
		waited += pause
	}
}

// cleanUp deletes from the bottom up, since what a delete does to children is unknown.
func (t *trial) cleanUp(title string) {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), patience)
	defer cancel()
	t.ctx = ctx
	var err error
	for _, entry := range slices.Backward(t.made) {
		if err = t.client.DeleteEntry(ctx, entry.ID); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			break
		}
	}
	if err == nil {
		err = t.await(t.isUnlisted)
	}
	if err == nil {
		t.judge("delete", t.howGone())
		t.judge("clean-up", nil)
		return
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = difference("the server has no tool for it, so a push refuses to delete pages")
	}
	t.judge("delete", err)
	t.Report(Finding{Risky, "clean-up", fmt.Sprintf("the page %q (entry %s) is left at the top of the space; delete it on the web, with all below it", title, t.page.ID)})
}

func (t *trial) isUnlisted() error {
	siblings, err := t.Backend.Children(t.ctx, t.space.Root())
	if err == nil && has(siblings, t.page) {
		return errors.New("the server reports success, but still lists the page")
	}
	return withoutMessage(err)
}

func (t *trial) howGone() error {
	switch _, err := t.Backend.Entry(t.ctx, t.page.ID); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, fs.ErrPermission):
		return difference("a deleted entry reads as one that is denied")
	case err == nil:
		return difference("a deleted entry is no longer listed, but can still be read by its id")
	default:
		return err
	}
}

func has(entries []kb.Entry, wanted kb.Entry) bool {
	return slices.ContainsFunc(entries, func(e kb.Entry) bool { return e.ID == wanted.ID })
}

// unless is the failure that a check reports when its condition does not hold, or err if there was one.
func unless(holds bool, problem string, err error) error {
	if err == nil && !holds {
		return errors.New(problem)
	}
	return err
}

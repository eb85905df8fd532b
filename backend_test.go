package lx_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"lx"
	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
)

// notes is the shortest back end that can be pushed to: one space of pages, which can be edited but not made, moved or deleted.
type notes struct {
	mu    sync.Mutex
	pages map[string][]byte
}

var notesSpace = kb.Space{ID: "notes", Name: "Notes", RootID: "root"}

func (*notes) Identity(context.Context) (string, error)        { return "me", nil }
func (*notes) Spaces(context.Context) ([]kb.Space, error)      { return []kb.Space{notesSpace}, nil }
func (*notes) Space(context.Context, string) (kb.Space, error) { return notesSpace, nil }
func (*notes) Size(context.Context, kb.Entry) (int64, error)   { return 0, errors.ErrUnsupported }

func (*notes) Download(context.Context, kb.Entry) (io.ReadCloser, error) {
	return nil, errors.ErrUnsupported
}

func (n *notes) Children(_ context.Context, parent kb.Entry) (children []kb.Entry, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, title := range slices.Sorted(maps.Keys(n.pages)) {
		children = append(children, kb.Entry{ID: title, Kind: kb.Page, Name: title, ParentID: parent.ID, SpaceID: notesSpace.ID})
	}
	return children, nil
}

func (n *notes) Text(_ context.Context, page kb.Entry) ([]byte, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pages[page.ID], nil
}

func (n *notes) Target(cache *kb.FS) publish.Target { return notesTarget{n, cache} }

type notesTarget struct {
	*notes
	cache *kb.FS
}

func (notesTarget) Workers() int { return 1 }

// Do needs no journal: an edit is one atomic step, and a repeated one merges to no change.
func (t notesTarget) Do(ctx context.Context, job *publish.Job) (publish.Result, error) {
	if job.Action != publish.Edit {
		return publish.Result{}, errors.New("notes can only be edited")
	}
	defer t.cache.WithContext(ctx).Forget(job.ID)
	t.mu.Lock()
	defer t.mu.Unlock()
	live, exists := t.pages[job.ID]
	if !exists {
		return publish.Result{}, publish.ErrGone
	}
	merged, err := merge.File(job.Path, job.Original, job.Data, live)
	if err == nil {
		err = job.CheckEmptied(live)
	}
	if err == nil && !job.Dry {
		t.pages[job.ID] = merged
	}
	return publish.Result{Before: live, After: merged}, err
}

func TestABackEndSuppliesItsPushTarget(t *testing.T) {
	backend := &notes{pages: map[string][]byte{"Plan": []byte("First step.\n\nSecond step.\n")}}
	from, options := lx.Backend(t.TempDir(), backend), lx.Options{Write: lx.Push}
	expect(t, from, options, "sed -i s/First/Our/ Notes/Plan.mdx; git status --short", " M Notes/Plan.mdx\n")
	backend.pages["Plan"] = []byte("First step.\n\nTheir step.\n")
	expect(t, from, options, "git push >/dev/null 2>&1; git status --short; cat Notes/Plan.mdx", "Our step.\n\nTheir step.\n")
	if got := string(backend.pages["Plan"]); got != "Our step.\n\nTheir step.\n" {
		t.Errorf("the back end has %q", got)
	}
}

func TestTheBackEndForContributorsIsThisOne(t *testing.T) {
	examples := strings.Split(string(must(os.ReadFile("CONTRIBUTING.md"))), "```go\n")[1:]
	if len(examples) == 0 {
		t.Error("there are no examples")
	}
	for _, example := range examples {
		if code, _, _ := strings.Cut(example, "```"); !strings.Contains(string(must(os.ReadFile("backend_test.go"))), code) {
			t.Errorf("this file no longer has:\n%s", code)
		}
	}
}

func TestABackEndWithNoTargetRefusesAPush(t *testing.T) {
	readable := struct{ kb.Backend }{&notes{pages: map[string][]byte{"Plan": []byte("A step.\n")}}}
	expect(t, lx.Backend(t.TempDir(), readable), lx.Options{Write: lx.Push},
		"echo More. >>Notes/Plan.mdx; git push 2>&1 | grep -o 'cannot be changed'", "cannot be changed\n")
}

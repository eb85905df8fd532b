package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/internal/app/source"
	"lx/internal/base/state"
	"lx/internal/edit/push"
	"lx/vfs"
	"lx/vfs/draft"
)

// The verbs treat /kb as one repository, whether it shows one source or several. Each source
// keeps its own changes and history, by paths from its own root. What the user types and reads
// has paths from the top, /kb. So a verb works through a [run] for each source, lifts what it
// finds to the top, and prints it through the [span].

// Root is one source, and its place.
type Root struct {
	// Dir is the source's directory below /kb: "/NAME", or "" for the only source.
	Dir string
	// Open is called at most once for each use of a verb.
	Open func(context.Context) (*Workspace, error)
	// Folder is the folder of the host that it shows, if any. No message shows that to a script.
	Folder string
	// ReadOnly says that it can have no changes.
	ReadOnly bool
}

// RootsOf returns the roots of some sources.
func RootsOf(sources source.Set) (roots []Root) {
	for _, s := range sources {
		open := func(ctx context.Context) (*Workspace, error) { return Of(ctx, s) }
		roots = append(roots, Root{Dir: s.Dir(), Open: open, Folder: s.Folder, ReadOnly: s.Write == source.WriteNone})
	}
	return roots
}

// span is one use of a verb.
type span struct {
	*command.Call
	options *Options
	ctx     context.Context
	// writes says that the verb can change a source's files.
	writes bool
	// runs has one for each source.
	runs []*run
	// batch gives what the verb records in each of several sources one id.
	batch   string
	warning sync.Mutex
	// partial says that the verb has failed in one of several sources, and gone on.
	partial bool
}

// run is a verb's work in one source.
type run struct {
	*span
	// Workspace is nil until the source is opened, and if that fails.
	*Workspace
	root    Root
	openErr error
	// failed says that its failure has been reported.
	failed bool
}

func newSpan(ctx context.Context, c *command.Call, options *Options, writes bool) *span {
	s := &span{Call: c, options: options, ctx: ctx, writes: writes}
	for _, root := range options.Roots {
		s.runs = append(s.runs, &run{span: s, root: root})
	}
	if s.several() {
		s.batch = rand.Text()
	}
	return s
}

func (s *span) several() bool { return len(s.runs) > 1 }

func (r *run) open() error {
	if r.Workspace != nil || r.openErr != nil {
		return r.openErr
	}
	if r.Workspace, r.openErr = r.root.Open(r.ctx); r.openErr != nil {
		r.Workspace = nil
		return r.openErr
	}
	r.Batch, r.Neighbours = r.batch, r.neighbours
	for _, repo := range r.repos() {
		repo.Author, repo.Host = draft.AuthorOf(r.ctx), r.options.Host
		repo.OnPush = r.options.OnPush
		repo.Warn = func(err error) {
			r.warning.Lock()
			defer r.warning.Unlock()
			fmt.Fprintf(r.Stderr, "warning: %s%s\n", r.label(), r.reason(err))
		}
	}
	if r.InWorktree() {
		r.folder.begin(r.Repo)
	}
	return nil
}

// neighbours returns the other sources whose pages hold files by id.
func (r *run) neighbours() (repos []*push.Repo) {
	for _, other := range r.runs {
		if other != r && other.open() == nil && other.Download != nil {
			repos = append(repos, other.Repo)
		}
	}
	return repos
}

func (s *span) close() (err error) {
	for _, r := range s.runs {
		if r.Workspace != nil && r.Close != nil {
			err = errors.Join(err, r.Close())
		}
	}
	return err
}

// settle returns a failure that ends the verb. One that concerns a single source among several it reports, so that the verb goes on.
func (r *run) settle(err error) error {
	_, isForbidden := errors.AsType[forbidden](err)
	if err == nil || !r.several() || isForbidden || errors.Is(err, command.Exit(statusFatal)) || r.ctx.Err() != nil {
		return err
	}
	if exit, ok := errors.AsType[command.Exit](err); ok {
		r.Status = max(r.Status, int(exit))
	} else {
		r.Failf("%s%s", r.label(), r.options.hide(whyCutShort(err)))
	}
	r.failed, r.partial = true, true
	return nil
}

// each does some work in every source that a pathspec reaches, and that has not failed yet.
func (s *span) each(spec pathspec, work func(*run) error) error {
	for _, r := range s.runs {
		if r.failed || !spec.reaches(r.root.Dir) || s.writes && r.root.ReadOnly && !spec.liesIn(r.root.Dir) {
			continue
		}
		err := r.open()
		if s.writes && r.root.ReadOnly {
			err = errors.New("it is read-only")
		}
		if err == nil {
			err = work(r)
		}
		if err = r.settle(err); err != nil {
			return err
		}
	}
	return nil
}

// eachNamed is each for a verb that changes what operands name. If one of them names nothing, no source is touched.
func (s *span) eachNamed(operands []string, work func(*run) error) error {
	spec, err := s.pathspec(operands)
	if err != nil {
		return err
	}
	if reached := slices.DeleteFunc(slices.Clone(s.runs), func(r *run) bool { return !spec.liesIn(r.root.Dir) }); len(reached) > 0 && len(spec) > 1 && s.several() {
		for _, r := range reached {
			if r.open() != nil {
				continue // Its turn reports that.
			}
			_, _, err := r.changes(operands)
			if _, fatal := errors.AsType[command.Exit](err); fatal {
				return err
			}
		}
	}
	return s.each(spec, work)
}

// holding returns the source that has a path from the top, and the path in it.
func (s *span) holding(name string) (r *run, inner string) {
	for _, r := range s.runs {
		if vfs.Within(name, r.lift("/")) {
			return r, vfs.Clean(name[len(r.root.Dir):])
		}
	}
	return nil, ""
}

// label starts a message about one of several sources.
func (r *run) label() string {
	if r.root.Dir == "" {
		return ""
	}
	return r.root.Dir[1:] + ": "
}

// Note is a remark about this source.
func (r *run) Note(format string, args ...any) {
	r.span.Note("%s%s", r.label(), fmt.Sprintf(format, args...))
}

// lift returns a path in the source as one from the top.
func (r *run) lift(name string) string { return lift(r.root.Dir, name) }

func lift(dir, name string) string {
	if name == "" || dir == "" {
		return name
	}
	return dir + strings.TrimSuffix(name, "/")
}

// lifted returns changes with paths from the top. They are only for printing.
func (r *run) lifted(changes ...push.Change) []push.Change {
	changes = slices.Clone(changes)
	for i, c := range changes {
		changes[i].Path, changes[i].OldPath = r.lift(c.Path), r.lift(c.OldPath)
	}
	return changes
}

func (r *run) liftedFile(f fileDiff) fileDiff {
	f.id, f.path, f.oldPath = r.root.Dir+"\x00"+f.id, r.lift(f.path), r.lift(f.oldPath)
	return f
}

// Spaces of one server and user share one store of drafts, history and discards, even when they are mounted as several sources.

func historyOf(r *run) state.Store  { return r.State }
func discardsOf(r *run) state.Store { return cmp.Or(r.Lasting, r.State) }

// sharers returns the open sources, this one included, that have the same store.
func (r *run) sharers(store func(*run) state.Store) []*run {
	return slices.DeleteFunc(slices.Clone(r.runs), func(other *run) bool { return other.Workspace == nil || store(other) != store(r) })
}

// shows reports whether the source has a space.
func (r *run) shows(scope string) bool {
	drafts, ok := r.Tree.(*push.Drafts)
	return !ok || drafts.Shows(scope)
}

// claims reports whether it falls to this source to show what its store has of a space.
func (r *run) claims(store func(*run) state.Store, scope string) bool {
	sharers := r.sharers(store)
	return len(sharers) == 1 || r == sharers[max(0, slices.IndexFunc(sharers, func(other *run) bool { return other.shows(scope) }))]
}

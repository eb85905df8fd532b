// Package push sends edits to the source that they were made on, and loses none.
//
// A [Tree] holds the edits: the [Drafts] of an overlay, or a worktree on disk.
// A [Target] takes them: [Lexiang] or a host [Folder]. A [Repo] joins the two
// with a journal, so that a push which is cut short goes on where it stopped,
// and a history, from which a push can be reverted.
//
//	repo := &push.Repo{Tree: push.NewDrafts(ctx, overlay), Target: target, Dir: stateDir}
//	outcomes, err := repo.Push(ctx, push.Request{})
package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/mdx"
	"lx/vfs/draft"
)

// Change is how one file or directory differs from the source.
type Change struct {
	draft.Draft
	// Path is where the tree shows the file, or showed it before it was deleted.
	// OldPath is where the source has it, and is empty for a new file.
	Path, OldPath string
	// Owner is set for a new directory beside a page of its name, and is that page's id.
	Owner string
	// Outdated says that the source has changed the file since the edit began.
	Outdated bool
	// Lost says that the source no longer has the file, or the directory that it was put in.
	Lost bool
	// Elsewhere says that what is lost is only in a space that is not mounted.
	Elsewhere bool
	// FirstName is the source's name for the file as the change began, where OldPath may end in another.
	FirstName string
	// Guessed says that a worktree takes the file, or a directory above it, for a moved one
	// only because it looks like one that is gone. Neither half is pushed until it is added.
	Guessed bool
}

// Tracked reports whether a push sends the change.
func (c Change) Tracked() bool { return !c.Guessed && (!c.IsNew() || c.Added) }

// Writers is the change's authors, with the unnamed one spelled out, so that it counts in a union.
func (c Change) Writers() draft.Authors { return cmp.Or(c.Authors, draft.Authors(draft.Unnamed)) }

// Tree is a set of files with unpushed changes. Its paths start with a slash.
type Tree interface {
	// Files is the files as the user sees them. What is written there becomes a change.
	Files() afero.Fs
	// Changes lists the changes, sorted by path.
	Changes() ([]Change, error)
	// Load returns a change as it is now, with its content if it has one.
	Load(Change) (Change, []byte, error)
	// Before returns the bytes that a change started from, or [ErrNotKept].
	Before(Change) ([]byte, error)
	// Locate returns the path of the source's file with an id. The error is
	// vfs.ErrElsewhere if the scope is not in this tree.
	Locate(id, scope string) (string, error)
	// Mark sets whether changes count as added.
	Mark(changes []Change, added bool) error
	// Restore discards changes. It leaves those that have been written to since they were listed, and says so.
	Restore(changes []Change) error
	// Snapshot reads a listed change. The error is [ErrNotKept] if its bytes are damaged.
	Snapshot(Change) (Snapshot, error)
	// BringBack makes a discarded change again, in a file that has none. It undoes nothing that the source has changed since.
	BringBack(Snapshot) error
	// Flush makes the changes durable, and frees the room of those that are gone.
	Flush() error
	// Pull brings in what the source has changed.
	Pull(Pull) ([]Outcome, error)
	// Settle records that the source has taken a job. Whatever was edited since the job began stays a change.
	Settle(*Job, Result) error
	// Tidy ends a push.
	Tidy() error
}

// Tracker is a Tree in which a new file has the id of any earlier new file at its path.
type Tracker interface {
	// Tracks reports whether one of the tree's files stands for an entry.
	Tracks(entryID string) bool
}

// ErrNotKept says that a file's earlier bytes cannot be had.
var ErrNotKept = errors.New("no copy of the file was kept")

// Overtaken is the error for a change that is not discarded, since it is no longer what was listed.
func Overtaken(c Change) error {
	return fmt.Errorf("%q %w", c.Path[1:], errOvertaken)
}

var errOvertaken = errors.New("was written to meanwhile, so it is left as it is")

// sameDraft reports whether nobody has written to a draft between two looks at it.
func sameDraft(a, b draft.Draft) bool {
	return a.Content == b.Content && a.Place == b.Place && a.Deleted == b.Deleted && a.Authors == b.Authors && a.Doubt == b.Doubt
}

// Pull says how to bring in the source's changes.
type Pull struct {
	// Side wins where both changed the same lines. With Neither, both are kept between markers.
	Side Side
	// Wanted picks the local changes to merge; the others keep their old base.
	Wanted func(Change) bool
	// Keeper, unless nil, gets each change before the pull drops any of it.
	Keeper *Keeper
}

// Keep is called before the pull drops a change, or a part of it.
func (p Pull) Keep(c Change) error {
	if p.Keeper == nil {
		return nil
	}
	return p.Keeper.Keep(c)
}

// Action is one thing that is done to a file. The values are stored in the history.
type Action string

// The actions.
const (
	Edit   Action = "edit"
	Create Action = "create"
	Move   Action = "move"
	Delete Action = "delete"
	// Vacate frees the name of a file that is to be moved or deleted, for another to take first.
	Vacate Action = "vacate"
	// Merge is a pull's edit of a file that has local changes.
	Merge Action = "merge"
	// Omit is a pull's leaving out an attachment that may be viewed but not downloaded.
	Omit Action = "omit"
)

// Job is one action of a push.
type Job struct {
	Change
	Action Action
	// Original and Data are the bytes of the change's Base and Content.
	Original, Data []byte
	// Parent is the source's id for the directory of the change's Place.
	Parent string
	// Leaving is the id of a file that has the wanted name, and is about to give it up.
	Leaving string
	// Dry asks only whether the job could be done.
	Dry bool
	// AcceptLoss lets the job empty a page, or delete what no client can make again.
	AcceptLoss bool

	journal *journal
}

// Result is what a job did.
type Result struct {
	// ID and Name are the source's for the file after a Create, Move or Vacate, and Stamp its time.
	ID, Name string
	Stamp    time.Time
	// Asked is the Place that was given to the file, which a resumed job may have from an earlier push.
	Asked draft.Place
	// Before and After are the source's bytes. NotKept says that they are too large, or could not be read.
	Before, After []byte
	NotKept       bool
	// NewBase, unless nil, is the base from which an edit that failed halfway goes on.
	NewBase []byte
	// Refiled has the ids of the copies that the page now has of its files.
	Refiled Refiled
	// Adjusted says that the source has stored a page with values of its own, which After has.
	Adjusted bool
	// Idle says that the source had nothing to do.
	Idle bool
	// Note is a remark for the user.
	Note string
	// Differences lists what reads back differently from how a page is written.
	Differences []mdx.Difference
}

// Target is a source that can be changed.
type Target interface {
	// Do carries out a job, or finds it done, and returns once the source shows the result.
	Do(ctx context.Context, job *Job) (Result, error)
	// Workers is how many jobs may run at once.
	Workers() int
}

// Outcome is what became of one file in a push, a pull or a revert.
type Outcome struct {
	Action        Action
	Path, OldPath string
	Dir           bool
	Note          string
	Differences   []mdx.Difference
	// Err is why the action was not done. It may be a [*Conflict].
	Err error
}

// Outcome is the result of an action on the change's file.
func (c Change) Outcome(action Action, err error) Outcome {
	return Outcome{Action: action, Path: c.Path, OldPath: c.OldPath, Dir: c.Dir, Err: err}
}

// Conflict is a change that the source has ruled out by a change of its own.
type Conflict struct {
	Reason string
	// Versions shows both sides, where they are text.
	Versions string
}

func (c *Conflict) Error() string { return c.Reason }

// The conflicts that have no versions to show.
var (
	errGone           = &Conflict{Reason: "it was deleted at the source"}
	errParentGone     = &Conflict{Reason: "its directory was deleted at the source"}
	errTaken          = &Conflict{Reason: "the source now has another file of this name; give yours a new one with mv"}
	errChildren       = &Conflict{Reason: "deleted here, but it still has children at the source"}
	errBothMoved      = &Conflict{Reason: "moved or renamed on both sides"}
	errMovedAway      = &Conflict{Reason: "deleted here, but moved or renamed at the source"}
	errBothEdited     = &Conflict{Reason: "changed on both sides, and it is not text"}
	errDeletedChanged = &Conflict{Reason: "deleted here, but changed at the source"}
)

// ErrKeptAsNew is a pull's conflict of an edit with a deletion at the source.
var ErrKeptAsNew = &Conflict{Reason: "deleted at the source; your version is now an untracked file, which 'git add' publishes again"}

// PageTitle is the title of the page that a file of this name stands for, if it stands for one.
func PageTitle(name string) (title string, ok bool) {
	extension := path.Ext(name)
	title = strings.TrimSuffix(name, extension)
	return title, title != "" && (strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".md"))
}

// PageSuffixes lists the usual spellings of a page's extension, the source's own last.
func PageSuffixes() []string { return []string{".MD", ".Md", ".MDX", ".Mdx", ".md", kb.PageSuffix} }

// rekeyed is an id after the file known as from has become to. A folder's ids
// are paths, so those below it change too.
func rekeyed(id, from, to string) string {
	if rest, ok := strings.CutPrefix(id, from); ok && (rest == "" || from[0] == '/' && rest[0] == '/') {
		return to + rest
	}
	return id
}

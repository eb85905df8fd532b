package push

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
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

// OctalMode is the permissions that the change sets, or empty.
func (c Change) OctalMode() string {
	if c.Mode == nil {
		return ""
	}
	return strconv.FormatUint(uint64(c.Mode.Perm()), 8)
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
	// IDAt returns the id of the source's file that is shown at a path. What it says of a new file is of no use.
	IDAt(name string) (string, error)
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
	Settle(*publish.Job, publish.Result) error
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
	Side merge.Side
	// Wanted picks the local changes to merge; the others keep their old base.
	Wanted func(Change) bool
	// Unfinished, unless nil, picks the wanted changes that a push has yet to finish. They keep their base, and only their doubt is settled.
	Unfinished func(Change) bool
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

// Action is one thing that a push or a pull does to a file.
type Action = publish.Action

// The actions of a push are those that a target carries out.
const (
	Edit   = publish.Edit
	Create = publish.Create
	Move   = publish.Move
	Delete = publish.Delete
	// Merge is a pull's edit of a file that has local changes.
	Merge Action = "merge"
	// Omit is a pull's leaving out an attachment that may be viewed but not downloaded.
	Omit Action = "omit"
)

// Outcome is what became of one file in a push, a pull or a revert.
type Outcome struct {
	Action        Action
	Path, OldPath string
	Dir           bool
	Note          string
	Differences   []mdx.Difference
	// Pictures has the paths of the files that a page now has as images.
	Pictures []string
	// Err is why the action was not done. It may be a [*Conflict].
	Err error
}

// Outcome is the result of an action on the change's file.
func (c Change) Outcome(action Action, err error) Outcome {
	return Outcome{Action: action, Path: c.Path, OldPath: c.OldPath, Dir: c.Dir, Err: err}
}

// ErrKeptAsNew is a pull's conflict of an edit with a deletion at the source.
var ErrKeptAsNew = &merge.Conflict{Reason: "deleted at the source; your version is now an untracked file, which 'git add' publishes again"}

// rekeyed is an id after the file known as from has become to. Where ids
// are paths, those below it change too.
func rekeyed(id, from, to string) string {
	isDir := kb.IsPathID(from) && strings.HasSuffix(from, "/")
	if rest, ok := strings.CutPrefix(id, from); ok && (rest == "" || isDir || from[0] == '/' && rest[0] == '/') {
		return to + rest
	}
	return id
}

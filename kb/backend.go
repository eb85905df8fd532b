package kb

import (
	"context"
	"errors"
	"io"
	"time"

	"lx/vfs"
)

// Kind says how an entry is shown as files.
type Kind uint8

// The kinds of entry. The values are stored in the cache.
const (
	// Folder is a directory with no content of its own.
	Folder Kind = iota
	// Page is editable text, shown as NAME.mdx unless it has an Extension.
	Page
	// Attachment is a file of any bytes, with its extracted text beside it.
	Attachment
	// Document is read-only text: a sheet, an FAQ, a link, or a type we do not know.
	Document
)

// PlainFile is the Type of an entry that is one file, under the name that
// it has, with no children and no extracted text.
const PlainFile = "plain file"

// Entry is one node of a knowledge base. An entry of any kind can have children.
type Entry struct {
	ID   string
	Kind Kind
	// Type is the source's own word for the entry, such as "smartsheet".
	Type string
	// Name is the title as the source has it: not unique, and not safe as a path part.
	Name string
	// Extension, with no dot, ends the file name. An Attachment or Document
	// whose Name ends so already does not get it twice.
	Extension string
	// Target is whatever else the back end needs to read the content.
	Target      string
	ParentID    string
	SpaceID     string
	HasChildren bool
	CreatedAt   time.Time
	// EditedAt is zero when the source does not say.
	EditedAt time.Time
	// Owner and Editor, who edited it last, are names, or ids for a [Namer]. Either may be empty.
	Owner, Editor string
}

// Space is one tree of entries.
type Space struct {
	ID        string
	Name      string
	RootID    string
	CreatedAt time.Time
	// Stamp is as in Changes, where the source has one.
	Stamp string
}

// Root is the folder whose children are the top of the space.
func (s Space) Root() Entry {
	return Entry{ID: s.RootID, Kind: Folder, Name: s.Name, SpaceID: s.ID, HasChildren: true, CreatedAt: s.CreatedAt}
}

// Backend reads a knowledge base. Its methods are called from many goroutines
// and keep nothing: caching, naming and freshness belong to this package.
// A back end pages, paces and retries by itself, so an error is final.
// It matches fs.ErrNotExist for what is gone and fs.ErrPermission for what is
// denied, and its text is one line that says what to do.
type Backend interface {
	// Identity names the user, the same for each of their tokens.
	Identity(ctx context.Context) (string, error)
	// Spaces lists every space that the user can see.
	Spaces(ctx context.Context) ([]Space, error)
	// Space finds one space by id, web address or name.
	Space(ctx context.Context, ref string) (Space, error)
	// Children lists an entry's children, all of them or none.
	Children(ctx context.Context, parent Entry) ([]Entry, error)
	// Text is a Page as MDX, a Document's text, or an Attachment's extracted text.
	Text(ctx context.Context, entry Entry) ([]byte, error)
	// Download opens an Attachment's bytes.
	Download(ctx context.Context, entry Entry) (io.ReadCloser, error)
	// Size is the length of an Attachment's bytes.
	Size(ctx context.Context, entry Entry) (int64, error)
}

// ErrNotExtracted is Text's answer when the source's parser has nothing for an entry, or nothing yet.
var ErrNotExtracted = vfs.ErrNotExtracted

// ErrUnavailable matches errors that concern the whole source and not one
// entry, such as a dead server or a refused token.
var ErrUnavailable = vfs.ErrUnavailable

// ErrViewOnly matches the error for an attachment that the user may view but not download.
var ErrViewOnly = errors.New("the file may be viewed but not downloaded")

// Changes is what a space admits to. It may miss things, so it only ever
// invalidates the cache and never proves it fresh.
type Changes struct {
	// Stamp differs from an earlier one when the space's summary has moved on.
	Stamp string
	// Edited holds the entries reported as edited since the time asked about.
	Edited []Entry
	// Overflow says that more was edited than Edited holds.
	Overflow bool
}

// Feed is a Backend that can say, in at most three calls, what changed in a space.
type Feed interface {
	Changes(ctx context.Context, spaceID string, since time.Time) (Changes, error)
}

// Clock is a Backend that knows its source's time, by which edits are dated.
type Clock interface {
	// Lead is how far the source's clock is ahead of this machine's at least, or 0 if that is not known.
	Lead() time.Duration
}

// Dater is a Backend whose source may give no entry an edit time. The index can serve such a source only if that is known.
type Dater interface {
	// HasEditTimes makes no call, and its answer never changes.
	HasEditTimes() bool
}

// Stateful is a Backend that spends calls on finding out how its source behaves.
// Its state is kept for the next process, and may be out of date by then.
type Stateful interface {
	SavedState() string
	RestoreState(state string)
}

// Locator is a Backend that can find an entry by id.
type Locator interface {
	// Entry describes one entry as it is now.
	Entry(ctx context.Context, id string) (Entry, error)
	// Ancestors lists the entries above id, from the space's root down to its parent.
	Ancestors(ctx context.Context, id string) ([]Entry, error)
}

// Lister is a Backend whose source can only list a whole space. Its Children is not called.
type Lister interface {
	// Tree has the children of the space's root and of each entry that has any, by that entry's id.
	Tree(ctx context.Context, spaceID string) (map[string][]Entry, error)
}

// Batcher is a Backend that joins reads which wait at the same time into one call.
type Batcher interface {
	// ReadsAtOnce is how many reads it takes to keep every call full.
	ReadsAtOnce() int
}

// Addresser is a Backend whose entries have web addresses.
type Addresser interface {
	URL(ctx context.Context, entry Entry) (string, error)
}

// Linker is an Addresser that also knows an entry by its address.
type Linker interface {
	Addresser
	// EntryID extracts the id from an entry's web address.
	EntryID(url string) (id string, ok bool)
}

// Namer is a Backend that knows people by ids.
type Namer interface {
	// PersonName is empty for one whom the source does not know.
	PersonName(ctx context.Context, id string) (string, error)
}

// Hit is one result of a source's own search.
type Hit struct {
	EntryID string
	Title   string
	Excerpt string
}

// Search is a question for a source's own search.
type Search struct {
	Words string
	// SpaceID confines the search; empty means every space.
	SpaceID  string
	Semantic bool
	Limit    int
}

// Searcher is a Backend with a search of its own. It never stands in for grep.
type Searcher interface {
	Search(ctx context.Context, search Search) ([]Hit, error)
}

package folder

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/internal/search/passage"
	"lx/vfs"
)

const (
	// maxCopied is the largest file of which a copy is kept.
	maxCopied = 4 << 20
	// All copies are read at once, so they get this much at most, and this share of the cache's limit.
	maxCopies, copiesShare = 256 << 20, 4
	eventLife              = 90 * 24 * time.Hour
)

// History implements vfs.Historian. It compares the folder with the copies that the last call kept, and keeps new ones.
func (f *FS) History(ctx context.Context, since time.Time) (vfs.History, error) {
	name, err := f.options.Copies()
	if err != nil {
		return vfs.History{}, err
	}
	last, now := readCopies(name), time.Now()
	next, changed, err := f.look(ctx, cmp.Or(last, new(copies)), now)
	if err != nil {
		return vfs.History{}, err
	}
	if last != nil {
		next.noteMoves(last, now)
	}
	if changed || last == nil {
		next.trim(min(maxCopies, f.options.CacheLimit/copiesShare))
		if err := next.write(name); err != nil {
			return vfs.History{}, fmt.Errorf("cannot keep copies in the cache: %s", vfs.Reason(err))
		}
	}
	history := vfs.History{Earlier: func(name string) (vfs.Earlier, bool) {
		one := next.files[vfs.Clean(name)]
		if one == nil || len(one.earlier) == 0 {
			return vfs.Earlier{}, false
		}
		text, ok := inflate(one.earlier)
		return vfs.Earlier{Text: text, Seen: timeOf(one.earlierSeen), Replaced: timeOf(one.seen)}, ok
	}}
	for _, e := range next.events {
		if !timeOf(e.at).Before(since) {
			history.Moves = append(history.Moves, vfs.Move{From: e.from, To: e.to, At: timeOf(e.at)})
		}
	}
	return history, nil
}

// look returns the folder's files as they are now. It reads only those that may have changed.
func (x *index) look(ctx context.Context, last *copies, now time.Time) (next *copies, changed bool, err error) {
	table := vfs.NewTable()
	if err := table.Mount("/", x.host); err != nil {
		return nil, false, err
	}
	view := table.View(ctx, "/")
	next = &copies{files: make(map[string]*copied, len(last.files))}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	walk := x.options.Searched(view)
	searched := walk.Arrange
	walk.Arrange = func(dir *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
		opened := open(filepath.Join(x.path, dir.Path))
		defer opened.close()
		children = searched(dir, children)
		for _, child := range children {
			state, ok := opened.status(child.Name())
			if !ok || !child.Type().IsRegular() {
				continue
			}
			name := vfs.Child(dir.Path, child.Name())
			old := last.files[name]
			if next.files[name] = old; old != nil && old.signature == state.signature().UnixNano() {
				continue
			}
			one := new(copied)
			next.files[name], changed = one, true
			readers.Go(func() error {
				*one = x.copyOf(name, state, cmp.Or(old, one), now)
				return nil
			})
		}
		return slices.DeleteFunc(children, func(child fs.DirEntry) bool { return !child.IsDir() })
	}
	for step := range walk.From(view, "/") {
		if step.Err != nil && step.Depth == 0 {
			err = step.Err
		}
	}
	return next, changed || len(next.files) != len(last.files), cmp.Or(readers.Wait(), err, ctx.Err())
}

// copyOf reads a file. One that cannot be read loses its copies.
func (x *index) copyOf(name string, state status, old *copied, now time.Time) copied {
	one := copied{inode: state.inode, size: state.size, seen: now.UnixNano()}
	if now.Sub(timeOf(state.changed)).Abs() > coarseTick {
		one.signature = state.signature().UnixNano()
	}
	if state.size > maxCopied {
		return one
	}
	file, err := x.host.Open(name)
	if err != nil {
		return one
	}
	defer file.Close()
	data := make([]byte, state.size)
	start := min(len(data), passage.SniffSize)
	if _, err := io.ReadFull(file, data[:start]); err != nil || passage.IsBinary(data[:start]) {
		return one
	}
	if _, err := io.ReadFull(file, data[start:]); err != nil {
		return one
	}
	hash := fnv.New64a()
	hash.Write(data)
	if one.sum = int64(hash.Sum64()); one.sum == old.sum {
		one.seen, one.text, one.earlierSeen, one.earlier = old.seen, old.text, old.earlierSeen, old.earlier
	} else {
		one.text, one.earlierSeen, one.earlier = deflate(data), old.seen, old.text
	}
	return one
}

// noteMoves works out the events since last. A file that has left is taken for a new one that has
// its bytes, or else its inode or its name and much of its text. Its copies then go along.
func (c *copies) noteMoves(last *copies, now time.Time) {
	type clue struct {
		sum, inode int64
		name       string
	}
	clues := func(name string, one *copied) []clue {
		return []clue{{sum: one.sum, name: path.Base(name)}, {sum: one.sum}, {inode: one.inode}, {name: path.Base(name)}}
	}
	arrived, left := missingFrom(last, c), missingFrom(c, last)
	movedTo := map[string]string{}
	for step := 0; step < 4 && len(arrived) > 0 && len(left) > 0; step++ {
		byClue := map[clue][]string{}
		for _, name := range left {
			key := clues(name, last.files[name])[step]
			byClue[key] = append(byClue[key], name)
		}
		arrived = slices.DeleteFunc(arrived, func(name string) bool {
			key := clues(name, c.files[name])[step]
			if key == (clue{}) || len(byClue[key]) == 0 || !c.files[name].continues(last.files[byClue[key][0]]) {
				return false
			}
			movedTo[byClue[key][0]], byClue[key] = name, byClue[key][1:]
			return true
		})
		left = slices.DeleteFunc(left, func(name string) bool { return movedTo[name] != "" })
	}
	for _, e := range last.events {
		// Only a file's last event is kept.
		isCurrent := e.to == "" && c.files[e.from] == nil || e.to != "" && c.files[e.to] != nil
		if isCurrent && now.Sub(timeOf(e.at)) < eventLife {
			c.events = append(c.events, e)
		}
	}
	for _, from := range slices.Concat(left, slices.Sorted(maps.Keys(movedTo))) {
		c.events = append(c.events, event{from, movedTo[from], now.UnixNano()})
	}
	for _, name := range arrived {
		c.events = append(c.events, event{"", name, now.UnixNano()})
	}
}

// missingFrom returns the sorted paths that b has and a lacks.
func missingFrom(a, b *copies) (names []string) {
	for name := range b.files {
		if a.files[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// continues reports whether a new file is an old one under another path, and if so takes over its copies.
func (c *copied) continues(old *copied) bool {
	switch {
	case c.sum == 0 && old.sum == 0:
		return c.inode == old.inode && c.size == old.size
	case c.sum == old.sum:
		c.seen, c.earlierSeen, c.earlier = old.seen, old.earlierSeen, old.earlier
		return true
	}
	text, isKept := inflate(c.text)
	oldText, wasKept := inflate(old.text)
	if !isKept || !wasKept || !vfs.Resembles(text, oldText) || !vfs.Resembles(oldText, text) {
		return false
	}
	c.earlierSeen, c.earlier = old.seen, old.text
	return true
}

// trim drops the copies of the files that changed longest ago, until the rest fit.
func (c *copies) trim(room int64) {
	all := slices.SortedFunc(maps.Values(c.files), func(a, b *copied) int { return cmp.Compare(b.seen, a.seen) })
	for _, one := range all {
		if size := int64(len(one.text) + len(one.earlier)); size <= room {
			room -= size
		} else {
			one.text, one.earlier = nil, nil
		}
	}
}

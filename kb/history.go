package kb

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"hash/crc64"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/kb/internal/store"
	"lx/vfs"
)

// No source tells of every rename, move and deletion. They are noticed when a
// directory is listed again, and kept as an event of the entry's own file.

// former is the detail of such an event: where the file was.
type former struct {
	// Path is below the root of its space, and empty for a new file.
	Path string `json:"path,omitempty"`
	// Sum is of its text, where ids are paths, so that it can be known under another.
	Sum uint64 `json:"sum,omitempty"`
	// Gone says that the source has since been asked for it, in vain.
	Gone bool `json:"gone,omitempty"`
}

func (was former) event(id, root string, at time.Time) store.Event {
	detail, _ := json.Marshal(was)
	return store.Event{ID: id, At: at, Root: root, Detail: detail}
}

func formerOf(e store.Event) (was former) {
	_ = json.Unmarshal(e.Detail, &was) // The store has checked it.
	return was
}

func sumOf(text []byte) uint64 { return crc64.Checksum(text, crc64.MakeTable(crc64.ISO)) }

// placeOf returns the root of the space in which the cache last saw a file, and its path below that.
func placeOf(cache *store.Store, id string) (root, name string, ok bool) {
	for range maxDepth {
		parentKey, row, held := cache.Parent(id)
		if held && strings.HasPrefix(parentKey, allSpacesID) {
			return id, vfs.Clean(name), true
		}
		listing, listed := cache.Listing(parentKey)
		if !held || !listed || row >= listing.Len() {
			break
		}
		id, name = parentKey, "/"+string(listing.Name(row))+name
	}
	return "", "", false
}

// ownRows returns, by their ids, the rows of a listing that are not twins.
func ownRows(listing *store.Listing) map[string]store.Row {
	rows := make(map[string]store.Row, listing.Len())
	for i := range listing.Len() {
		if row, ok := listing.Row(i); ok && (Entry{Kind: kindOf(row.Flags)}).files()[0].fileType == fileTypeOf(row.Flags) {
			row.Name = string(listing.Name(i))
			rows[row.ID] = row
		}
	}
	return rows
}

// movesBetween returns the events that a directory's new rows show. Ask before they replace the old.
func (f *FS) movesBetween(cache *store.Store, id string, rows []store.Row) (events []store.Event) {
	old, listed := cache.Listing(id)
	if !listed || strings.HasPrefix(id, allSpacesID) {
		return nil
	}
	left := ownRows(old)
	var arrived []string
	for rowID, row := range ownRows(store.NewListing(rows)) {
		if was, ok := left[rowID]; !ok {
			arrived = append(arrived, rowID)
		} else if entryOf(was, "").Name == entryOf(row, "").Name {
			delete(left, rowID)
		}
	}
	if len(left)+len(arrived) == 0 {
		return nil
	}
	root, dir, ok := placeOf(cache, id)
	if !ok {
		return nil
	}
	now := f.options.Now()
	for _, row := range left {
		events = appendLeaving(events, cache, row, root, path.Join(dir, row.Name), now)
	}
	for _, rowID := range arrived {
		last, known := cache.Event(rowID)
		if otherRoot, name, listed := placeOf(cache, rowID); listed {
			events = append(events, former{Path: name}.event(rowID, otherRoot, now))
		} else if !known || formerOf(last).Gone {
			events = append(events, former{}.event(rowID, root, now))
		}
	}
	return events
}

// appendLeaving adds the event of a row that is no longer at a path. Where ids are paths, all below it is gone too.
func appendLeaving(events []store.Event, cache *store.Store, row store.Row, root, name string, now time.Time) []store.Event {
	was := former{Path: name, Gone: IsPathID(row.ID)}
	if below, listed := cache.Listing(row.ID); listed && was.Gone {
		for _, child := range ownRows(below) {
			events = appendLeaving(events, cache, child, root, path.Join(name, child.Name), now)
		}
		return events
	}
	if text, ok := cache.LastCopy(row.ID); ok && was.Gone && len(text) > 0 {
		was.Sum = sumOf(text)
	}
	return append(events, was.event(row.ID, root, now))
}

// History implements vfs.Historian.
func (f *FS) History(_ context.Context, since time.Time) (vfs.History, error) {
	f = f.bound()
	root, err := f.find("/")
	if err != nil {
		return vfs.History{}, err
	}
	cache := root.dir.cache
	events := cache.Events()
	moves, sums := make([]vfs.Move, len(events)), map[int]uint64{}
	var lookups errgroup.Group
	lookups.SetLimit(8)
	for i, e := range events {
		if space, shown := f.cachedPath(root, e.Root); shown && !e.At.Before(since) {
			sums[i] = formerOf(e).Sum
			lookups.Go(func() (err error) {
				moves[i], err = f.moveOf(root, space, e)
				return err
			})
		}
	}
	if err := lookups.Wait(); err != nil {
		return vfs.History{}, err
	}
	return vfs.History{Moves: f.paired(moves, sums), Earlier: f.earlier}, nil
}

// moveOf finds where the file of an event is now. The source is asked only once for one that has left.
func (f *FS) moveOf(root *file, space string, e store.Event) (m vfs.Move, err error) {
	was := formerOf(e)
	m = vfs.Move{At: e.At, Dir: e.ID == FileID(EntryID(e.ID), ChildrenDir)}
	if was.Path != "" {
		m.From = path.Join(space, was.Path)
	}
	if _, listed := f.cachedPath(root, e.ID); !listed && (was.Gone || was.Path == "") {
		return m, nil
	}
	if m.To, err = f.Locate(e.ID); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return m, err
	}
	if !f.options.Offline && !errors.Is(err, vfs.ErrElsewhere) {
		was.Gone = true
		root.dir.cache.PutEvents(was.event(e.ID, e.Root, e.At))
	}
	m.To = ""
	return m, nil
}

// paired joins each file that is gone with a new one that has its text. It drops the moves that go nowhere.
func (f *FS) paired(moves []vfs.Move, sums map[int]uint64) (kept []vfs.Move) {
	gone := map[uint64][]int{}
	for i, m := range moves {
		if m.To == "" && sums[i] != 0 {
			gone[sums[i]] = append(gone[sums[i]], i)
		}
	}
	var claim func(name string)
	claim = func(name string) {
		found, err := f.find(name)
		if err != nil || len(gone) == 0 {
			return // It stays a new file, and the walk reports any failure.
		}
		if found.IsDir() {
			children, _ := f.list(name)
			for _, child := range children {
				claim(path.Join(name, child.Name()))
			}
		} else if text, err := f.content(found); err == nil {
			if sum := sumOf(text); len(gone[sum]) > 0 {
				gone[sum] = takeLikeliest(moves, gone[sum], name)
			}
		}
	}
	for _, m := range moves {
		if m.From == "" && m.To != "" {
			claim(m.To)
		}
	}
	for _, m := range moves {
		if m.From != m.To {
			kept = append(kept, m)
		}
	}
	return kept
}

// takeLikeliest ends one of some moves at a path, one that keeps its name if it can, and returns the rest.
func takeLikeliest(moves []vfs.Move, among []int, to string) []int {
	best := max(slices.IndexFunc(among, func(i int) bool { return path.Base(moves[i].From) == path.Base(to) }), 0)
	moves[among[best]].To = to
	return slices.Delete(among, best, best+1)
}

func (f *FS) earlier(name string) (vfs.Earlier, bool) {
	found, err := f.findFile(name)
	if err != nil {
		return vfs.Earlier{}, false
	}
	// Each user has earlier copies of their own, and so sees none from before they had access.
	if f.isShared(found.dir.entry.SpaceID) {
		own, held := found.dir.cache.LastCopy(found.ID())
		if text, isCurrent := found.Cached(); held && isCurrent && !bytes.Equal(own, text) {
			found.dir.cache.Supersede(found.ID(), f.options.Now(), text)
		}
	}
	kept, ok := found.dir.cache.Earlier(found.ID())
	return vfs.Earlier{Text: kept.Text, Seen: kept.Fetched, Replaced: kept.Replaced}, ok
}

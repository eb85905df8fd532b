package kb

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/kb/internal/store"
	"lx/vfs"
)

// MostlyCached implements vfs.Catalog. One text in ten may be missing, as after a busy
// day, but no listing: an unknown directory could hold any number.
func (f *FS) MostlyCached(dir string) bool {
	f = f.bound()
	if len(f.options.Shared.Spaces) > 0 {
		f.listShared(dir)
	}
	found, err := f.find(dir)
	if _, searches := f.backend.(Searcher); err != nil || !searches || !found.IsDir() || f.options.Offline || f.options.InProcess {
		return true
	}
	if f.isShared(found.entry().SpaceID) {
		return true // What is missing is fetched once, for everyone.
	}
	cache := found.dir.cache
	filter := cache.Filter(vfs.Query{Op: vfs.QueryOr}, f.snapshot.usable)
	id := found.ID()
	if id == allSpacesID {
		id = f.spacesKey()
	}
	isEnough := func(skips func(time.Time) bool) bool {
		count := cacheCount{fs: f, cache: cache, filter: filter, skips: skips}
		return count.add(id, 0) && count.missing*10 <= count.rows
	}
	// The directories that lack nothing need counting only if the others lack too much.
	return isEnough(func(time.Time) bool { return true }) || isEnough(nil)
}

// cacheCount counts what the cache lacks. Its filter admits nothing, and so keeps only the rows in doubt.
type cacheCount struct {
	fs            *FS
	cache         *store.Store
	filter        *store.Filter
	skips         func(checked time.Time) bool
	rows, missing int
}

// add reports whether a directory, and each below it, is listed.
func (c *cacheCount) add(id string, depth int) bool {
	listing, ok := c.cache.Listing(id)
	if !ok || depth > maxDepth {
		return false
	}
	c.rows += listing.Len()
	for _, index := range c.filter.Keep(listing, c.skips) {
		row, intact := listing.Row(index)
		if intact && id == c.fs.spacesKey() && c.fs.isShared(entryOf(row, "").SpaceID) {
			continue
		} else if !intact || fileTypeOf(row.Flags) == ChildrenDir && !c.add(row.ID, depth+1) {
			return false
		}
		if fileTypeOf(row.Flags) == ChildrenDir || row.Flags&flagOpaque != 0 {
			continue
		}
		if fileTypeOf(row.Flags) == ExtractFile && entryOf(row, "").holdsText() {
			continue // A search reads the attachment itself.
		}
		if text, _, ok := c.cache.Text(row.ID, row.Version); !ok || text.Fetched.Before(c.fs.snapshot.oldestCopy) {
			c.missing++
		}
	}
	return true
}

// The service cannot be told a directory, so a search of one asks for this many hits, and keeps those inside.
const hitsToFilter = 100

// Search implements vfs.Catalog. A hit that the mounted spaces do not hold is dropped.
func (f *FS) Search(dir string, search vfs.Search) (found []vfs.Hit, err error) {
	f = f.bound()
	hits, err := f.ask(dir, search)
	for batch := range slices.Chunk(hits, max(search.Limit, 1)) {
		paths := make([]string, len(batch))
		var group errgroup.Group
		group.SetLimit(vfs.MaxFetches)
		for i, hit := range batch {
			group.Go(func() (err error) {
				paths[i], err = f.textOf(hit.EntryID)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		for i, name := range paths {
			if name != "" && vfs.Within(name, dir) {
				found = append(found, vfs.Hit{Path: name, Excerpt: batch[i].Excerpt})
			}
		}
		if len(found) >= search.Limit {
			break
		}
	}
	return found, err
}

// ask puts the question to each space that dir covers, and takes their hits in turn.
func (f *FS) ask(dir string, search vfs.Search) (hits []Hit, err error) {
	searcher, ok := f.backend.(Searcher)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	if f.options.Offline {
		return nil, errors.New("the service cannot search while --offline is set")
	}
	spaces, everywhere := []shownSpace{{}}, dir == "/" && len(f.options.Spaces) == 0
	if !everywhere {
		if spaces, err = f.spacesAt(dir); err != nil {
			return nil, err
		}
	}
	if entry, _, _ := f.Entry(dir); entry.ParentID != "" {
		search.Limit = max(search.Limit, hitsToFilter)
	}
	answers := make([][]Hit, len(spaces))
	var group errgroup.Group
	for i, space := range spaces {
		group.Go(func() (err error) {
			answers[i], err = searcher.Search(f.ctx, Search{Words: search.Words, SpaceID: space.id, Semantic: search.Semantic, Limit: search.Limit})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for rank := 0; slices.ContainsFunc(answers, func(answer []Hit) bool { return rank < len(answer) }); rank++ {
		for _, answer := range answers {
			if rank < len(answer) {
				hits = append(hits, answer[rank])
			}
		}
	}
	return hits, nil
}

// textOf returns the path of an entry's text, or "" if none is shown.
func (f *FS) textOf(id string) (string, error) {
	name, err := f.Locate(id)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	found, err := f.find(name)
	if err == nil && (found.Opaque() || found.IsDoubled() && found.Superseded()) {
		return f.Locate(FileID(id, ExtractFile))
	}
	return name, err
}

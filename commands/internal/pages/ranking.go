package pages

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"lx/commands/command"
	"lx/internal/search/rank"
	"lx/internal/search/wordindex"
	"lx/vfs"
)

// A search walks twice. The first walk yields only the files that no index has
// as they are now, and those are read. The second yields the few that the
// indexes rank highest. So whatever decides what a walk sees, such as drafts,
// freshness and ignore files, also decides what is found.

const (
	// repeatShare lowers each further passage of a page, so that other pages are seen too.
	repeatShare = 0.75
	// spareHits is how many more passages are read than are shown, as the nearness of words can change their order.
	spareHits = 4
)

// ranking is one question put to some files.
type ranking struct {
	*rank.Search
	call *command.Call
	// limit is how many passages are wanted, and perPage how many of one page.
	limit, perPage int

	// read has the files that were read, in order.
	read []file
	// scope has been narrowed to the files that no index has. It has no roots if every file was read.
	scope tree
	// points has the mount of each index.
	points map[*wordindex.Index]string
}

func (s *search) newRanking(c *command.Call, q *rank.Question) *ranking {
	r := &ranking{Search: rank.NewSearch(q), call: c, limit: s.limit, perPage: s.limit, points: map[*wordindex.Index]string{}}
	if s.namesOnly || s.engine == semanticEngine {
		r.perPage = 1
	}
	return r
}

// addFiles reads files. One that comes twice is read once.
func (r *ranking) addFiles(files func(*vfs.View) iter.Seq[file]) {
	seen := map[string]bool{}
	read := func(_ *vfs.View, f *file, text []byte) wordindex.Reading { return r.Read(f.path, text) }
	for f, reading := range each(r.call, asProse(files), read) {
		switch {
		case seen[f.path]:
		case f.unreadable:
			r.Unreadable++
		default:
			r.AddPage(reading)
			r.read = append(r.read, *f)
		}
		seen[f.path] = true
	}
}

// asProse has files read as a search reads them, with the text of documents.
func asProse(files func(*vfs.View) iter.Seq[file]) func(*vfs.View) iter.Seq[file] {
	return func(view *vfs.View) iter.Seq[file] {
		return func(yield func(file) bool) {
			for f := range files(view) {
				f.prose = true
				if !yield(f) {
					return
				}
			}
		}
	}
}

// addTree takes what it can of a tree from indexes, and reads the rest.
func (r *ranking) addTree(scope tree) error {
	r.scope = scope.narrowed(r.call.FS, vfs.Query{Op: vfs.QueryOr})
	r.addFiles(r.scope.files)
	for _, view := range r.scope.views {
		for point, indexer := range vfs.Layers[rank.Indexer](view) {
			all, err := indexer.LeftOut()
			if err != nil {
				return err
			}
			for _, pages := range all {
				r.AddIndexed(pages)
				r.points[pages.Index] = point
			}
		}
	}
	return nil
}

// indexedFile says which page of which mount's index a file is.
type indexedFile struct{ point, id string }

// locate returns the files of those of some pages that a walk reaches.
func (r *ranking) locate(pages []rank.Page) map[indexedFile]file {
	query, found := vfs.Query{Op: vfs.QueryOr}, map[indexedFile]file{}
	for _, page := range pages {
		if page.Index != nil {
			query.Sub = append(query.Sub, vfs.Query{Op: vfs.QueryID, Text: page.ID})
		}
	}
	if len(query.Sub) == 0 {
		return nil
	}
	view := r.call.FS
	for f := range r.scope.narrowed(view, query).files(view) {
		if indexed, ok := f.entry.(rank.IndexedFile); ok && f.err == nil {
			_, point, _ := view.Mounted(f.path)
			found[indexedFile{point, indexed.IndexID()}] = f
		}
	}
	return found
}

// fileOf returns the file of a page that was read, or that is among those located.
func (r *ranking) fileOf(page rank.Page, located map[indexedFile]file) (file, bool) {
	if page.Index == nil {
		return r.read[page.Number], true
	}
	f, ok := located[indexedFile{r.points[page.Index], page.ID}]
	return f, ok
}

// finalists returns the files of the best pages, with the passages that are worth reading in each.
func (r *ranking) finalists() (files []file, chosen map[string]*rank.Page, err error) {
	wanted := r.limit
	if r.HasNeighbours() {
		wanted += spareHits
	}
	// An ignore file or a twin can rule out a page that the index offers, so it may have to be asked for more.
	for count := wanted; ; count *= 4 {
		pages, err := r.Best(count)
		if err != nil {
			return nil, nil, err
		}
		located := r.locate(pages)
		files, chosen = nil, map[string]*rank.Page{}
		for _, page := range pages {
			f, ok := r.fileOf(page, located)
			if ok && chosen[f.path] == nil && (f.doubled == nil || !f.doubled.Superseded()) {
				page.Passages = page.Passages[:min(len(page.Passages), r.perPage+spareHits)]
				files, chosen[f.path] = append(files, f), &page
			}
		}
		if len(files) >= wanted || len(pages) < count {
			return r.inReach(files, chosen, wanted), chosen, nil
		}
	}
}

// inReach keeps the files and passages that are among the best so far.
func (r *ranking) inReach(files []file, chosen map[string]*rank.Page, wanted int) []file {
	lowered := func(p rank.Scored, place int) float64 { return p.Score * math.Pow(repeatShare, float64(place)) }
	var scores []float64
	for _, f := range files {
		passages := chosen[f.path].Passages
		for place, p := range passages[:min(len(passages), r.perPage)] {
			scores = append(scores, lowered(p, place))
		}
	}
	if len(scores) <= wanted {
		return files
	}
	slices.Sort(scores)
	least := scores[len(scores)-wanted]
	return slices.DeleteFunc(files, func(f file) bool {
		page, kept := chosen[f.path], 0
		// A passage that is not shown itself may still overtake the one before it.
		for place, p := range page.Passages {
			if lowered(p, min(place, r.perPage-1)) >= least {
				kept++
			}
		}
		page.Passages = page.Passages[:kept]
		return kept == 0
	})
}

// hits returns the best passages, best first.
func (r *ranking) hits() (hits []hit, err error) {
	files, chosen, err := r.finalists()
	if err != nil {
		return nil, err
	}
	cut := func(_ *vfs.View, f *file, text []byte) (found []clipping) {
		find := chosen[f.path].Finder(f.path, text)
		for _, p := range chosen[f.path].Passages {
			if located, ok := find(p.Passage); ok {
				found = append(found, clip(f.path, text, located, p.Score))
			} else if len(found) == 0 {
				found = append(found, clipping{path: f.path, score: p.Score})
			}
		}
		return found
	}
	byScore := func(a, b clipping) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path)) }
	var clippings []clipping
	hasNeighbours := r.HasNeighbours()
	for _, found := range each(r.call, asProse(vfs.Each(files)), cut) {
		for i := 0; i < len(found) && hasNeighbours; i++ {
			found[i].matches = r.Match(found[i].text)
			found[i].score += r.Nearness(found[i].matches)
		}
		slices.SortStableFunc(found, byScore)
		for place, c := range found[:min(len(found), r.perPage)] {
			c.score *= math.Pow(repeatShare, float64(place))
			clippings = append(clippings, c)
		}
	}
	slices.SortStableFunc(clippings, byScore)
	for _, c := range clippings[:min(len(clippings), r.limit)] {
		hits = append(hits, hit{Path: c.path, Score: c.score, clipping: c, search: r.Search})
	}
	return hits, nil
}

// rankFiles ranks files that are all read.
func (s *search) rankFiles(c *command.Call, q *rank.Question, files []file) []hit {
	r := s.newRanking(c, q)
	r.addFiles(vfs.Each(files))
	_ = r.Score() // Only an index can fail.
	hits, _ := r.hits()
	return hits
}

// rankTree ranks all the files of a tree, and notes what it could not find or read. how says if meaning had a part.
func (s *search) rankTree(c *command.Call, q *rank.Question, scope tree, useIndex bool) (hits []hit, how string, err error) {
	r, models := s.newRanking(c, q), askModels(c.FS, q, scope.roots)
	defer models.close()
	if useIndex {
		err = r.addTree(scope)
	} else {
		r.addFiles(scope.files)
	}
	if err == nil {
		err = r.Score()
	}
	if err == nil {
		how = models.addTo(r.Search, c)
		hits, err = r.hits()
	}
	if errors.Is(err, wordindex.ErrDamaged) || errors.Is(err, rank.ErrOutdated) {
		return s.rankTree(c, q, scope, false)
	}
	r.noteMisses()
	return hits, how, err
}

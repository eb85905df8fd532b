package profile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"lx/kb"
	"lx/vfs"
)

// maxDepth ends folders that have no bottom.
const maxDepth = 100

// errMiscounted marks a listing that has not as many pages as the server says.
var errMiscounted = errors.New("so it is not whole")

// Tree implements kb.Lister.
func (s *Server) Tree(ctx context.Context, space string) (map[string][]kb.Entry, error) {
	pages, err := s.list(ctx, space)
	if errors.Is(err, errMiscounted) { // A page may have come or gone between two calls.
		pages, err = s.list(ctx, space)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, fs.ErrPermission) {
		err = vfs.Unavailable(err) // It must not pass for a missing file.
	}
	if err != nil {
		return nil, err
	}
	if s.profile.byParent {
		return s.treeOfParents(space, pages), nil
	}
	return s.treeOfPaths(space, pages), nil
}

// Children implements kb.Backend. kb itself uses Tree.
func (s *Server) Children(ctx context.Context, parent kb.Entry) ([]kb.Entry, error) {
	tree, err := s.Tree(ctx, parent.SpaceID)
	return tree[parent.ID], err
}

// listing is one run of the list step over a space.
type listing struct {
	*Server
	mu    sync.Mutex
	pages []page
	seen  map[string]bool
	// unlisted has the pages whose children take a call of their own.
	unlisted []page
}

func (s *Server) list(ctx context.Context, space string) ([]page, error) {
	l := &listing{Server: s, seen: map[string]bool{}, unlisted: []page{{space: space, dir: true}}}
	for depth := 0; len(l.unlisted) > 0; depth++ {
		if depth > maxDepth || len(l.pages) > maxResults {
			return nil, fmt.Errorf("list: the folders of %s have no end", s.Name())
		}
		level := l.unlisted
		l.unlisted = nil
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(s.profile.parallel)
		for _, parent := range level {
			group.Go(func() error { return l.below(ctx, parent) })
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return l.pages, nil
}

func (l *listing) below(ctx context.Context, parent page) error {
	r, count := l.profile.steps["list"].last(), 0
	total, err := l.runPaged(ctx, "list", parent.variables(), func(result value) (bool, error) {
		fields, err := r.out.fieldsOf(result, pageKeys("unlisted")...)
		if err != nil {
			return false, err
		}
		if isTrue(fields["unlisted"]) && fields["path"] == nil && fields["id"] == nil && fields["ref"] != nil {
			return l.addPart(page{space: parent.space, ref: plain(fields["ref"]), dir: true}), nil
		}
		p, err := l.listedPage(r.out, parent.space, fields)
		if err != nil || !l.add(p, isTrue(fields["unlisted"])) {
			return false, err
		}
		count++
		return true, nil
	})
	if err == nil && total > count {
		return fmt.Errorf("list: %s has sent %d of the %d pages that it counts, %w", l.Name(), count, total, errMiscounted)
	}
	return err
}

// add reports whether a page is new. Paging can repeat one while the server changes.
func (l *listing) add(p page, unlisted bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := fmt.Sprint(p.dir, p.id, "\x00", p.ref, "\x00", p.path)
	if l.profile.byParent {
		key = p.id
	}
	if l.seen[key] {
		return false
	}
	l.seen[key] = true
	l.pages = append(l.pages, p)
	if unlisted {
		l.unlisted = append(l.unlisted, p)
	}
	return true
}

// addPart is add for a part of the listing that takes a call of its own, and is no page.
func (l *listing) addPart(part page) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := "part\x00" + part.ref
	if l.seen[key] {
		return false
	}
	l.seen[key] = true
	l.unlisted = append(l.unlisted, part)
	return true
}

// impliedType is the Type of a directory that the server does not list, and that is only a part of its pages' paths.
const impliedType = "implied folder"

func (s *Server) treeOfPaths(space string, pages []page) map[string][]kb.Entry {
	tree, taken := map[string][]kb.Entry{kb.PathRoot(space): nil}, map[string]bool{}
	// Folders go first, from the top down, so that none is taken for implied and no page takes one's id.
	slices.SortStableFunc(pages, func(a, b page) int { return strings.Compare(a.path, b.path) })
	for _, p := range pages {
		if p.dir {
			s.addDir(tree, p, "folder")
		} else {
			s.addDirsAbove(tree, p)
		}
	}
	for _, p := range pages {
		if p.dir {
			continue
		}
		e := s.entry(p)
		// Two pages may have one title, or the name of a directory. Neither must be hidden.
		for _, isDir := tree[e.ID]; isDir || taken[e.ID]; _, isDir = tree[e.ID] {
			e.ID += "%00"
		}
		taken[e.ID] = true
		tree[e.ParentID] = append(tree[e.ParentID], e)
	}
	return tree
}

func (s *Server) addDir(tree map[string][]kb.Entry, dir page, kind string) {
	e := s.entry(dir)
	if _, known := tree[e.ID]; !known {
		e.Type = kind
		s.addDirsAbove(tree, dir)
		tree[e.ID], tree[e.ParentID] = nil, append(tree[e.ParentID], e)
	}
}

func (s *Server) addDirsAbove(tree map[string][]kb.Entry, p page) {
	if names := levels(p.path); len(names) > 1 {
		s.addDir(tree, page{space: p.space, path: strings.Join(names[:len(names)-1], "/"), dir: true}, impliedType)
	}
}

// treeOfParents puts at the top a page whose parent is not listed, and one of each circle.
func (s *Server) treeOfParents(space string, pages []page) map[string][]kb.Entry {
	slices.SortFunc(pages, func(a, b page) int { return strings.Compare(a.id, b.id) })
	parents := make(map[string]string, len(pages))
	for _, p := range pages {
		parents[p.id] = p.parent
	}
	hasChildren := map[string]bool{}
	for i, p := range pages {
		above := p.parent
		for depth := 0; above != "" && above != p.id && depth <= maxDepth; depth++ {
			above = parents[above]
		}
		if _, listed := parents[p.parent]; !listed || above != "" {
			pages[i].parent, parents[p.id] = "", ""
		}
		hasChildren[pages[i].parent] = true
	}
	tree := map[string][]kb.Entry{s.rootID(space): nil}
	for _, p := range pages {
		e := s.entry(p)
		e.HasChildren = p.dir || hasChildren[p.id]
		tree[e.ParentID] = append(tree[e.ParentID], e)
		if p.dir && !hasChildren[p.id] {
			tree[e.ID] = nil
		}
	}
	return tree
}

package pages

import (
	"errors"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/vfs"
)

func isHeld(view *vfs.View, root string) bool { return root == "-" || view.MostlyCached(root) }

// askService lets the service choose the pages, and finds the passages in them here.
func (s *search) askService(c *command.Call, words string, q *question, scope tree) (hits []hit, err error) {
	var found []vfs.Hit
	var others []file
	var drafted []string
	for _, root := range scope.roots {
		if s.engine == eitherEngine && isHeld(c.FS, root) {
			others = slices.AppendSeq(others, scope.at(root).files(c.FS))
			continue
		}
		switch more, err := s.serviceHits(c.FS, root, words, q); {
		case errors.Is(err, errors.ErrUnsupported):
			c.Failf("%s: no service searches this path; leave out --service and --semantic", root)
		case err != nil:
			c.Failf("%s: %v", root, err)
		default:
			if found = append(found, more...); s.engine == eitherEngine && len(more) < s.limit {
				others = append(others, relatedPages(c.FS, root, words)...)
			}
			// The service has not seen the drafts.
			for _, name := range c.FS.Drafted(root) {
				drafted = append(drafted, asTyped(c.FS, root, name))
			}
		}
	}
	if s.engine == semanticEngine {
		return s.locateExcerpts(c, found)
	}
	return s.rerank(c, q, found, others, drafted), nil
}

// serviceHits asks with the words as typed, and again with only the keywords, since the service may want them all.
func (s *search) serviceHits(view *vfs.View, root, words string, q *question) ([]vfs.Hit, error) {
	asked := vfs.Search{Words: words, Semantic: s.engine == semanticEngine, Limit: s.limit}
	if !asked.Semantic {
		asked.Limit = max(s.limit, leastShortlist)
	}
	hits, err := view.Search(root, asked)
	if keywords := strings.Join(q.keywords, " "); err == nil && len(hits) < s.limit && !asked.Semantic && keywords != words && keywords != "" {
		asked.Words = keywords
		var more []vfs.Hit
		more, err = view.Search(root, asked)
		hits = append(hits, more...)
	}
	for i := range hits {
		hits[i].Path = asTyped(view, root, hits[i].Path)
	}
	return hits, err
}

// relatedPages asks the service by meaning, which suits a question that no page holds every word of.
func relatedPages(view *vfs.View, root, words string) (pages []file) {
	hits, _ := view.Search(root, vfs.Search{Words: words, Semantic: true, Limit: leastShortlist}) // Not every service can.
	for _, h := range hits {
		pages = append(pages, file{path: asTyped(view, root, h.Path)})
	}
	return pages
}

// asTyped spells an absolute path below root as a walk of root would.
func asTyped(view *vfs.View, root, name string) string {
	below := strings.TrimPrefix(strings.TrimPrefix(name, view.Abs(root)), "/")
	switch {
	case below == "":
		return root
	case root == ".":
		return below
	}
	return vfs.Child(root, below)
}

// rerank ranks the service's pages, others and drafts together. A page in which
// we find no term keeps the service's excerpt, unless a draft has outdated that.
func (s *search) rerank(c *command.Call, q *question, found []vfs.Hit, others []file, drafted []string) []hit {
	for _, name := range drafted {
		others = append(others, file{path: name})
	}
	for _, h := range found {
		others = append(others, file{path: h.Path})
	}
	seen := map[string]bool{}
	hits := s.rank(c, q, vfs.Each(slices.DeleteFunc(others, func(f file) bool {
		repeated := seen[f.path]
		seen[f.path] = true
		return repeated
	})))
	for _, h := range found {
		if !slices.Contains(drafted, h.Path) && !slices.ContainsFunc(hits, func(ranked hit) bool { return ranked.Path == h.Path }) {
			hits = append(hits, excerptHit(h))
		}
	}
	return hits
}

func excerptHit(h vfs.Hit) hit {
	return hit{Path: h.Path, Line: 1, Snippet: shorten(h.Excerpt), Text: h.Excerpt}
}

// locateExcerpts keeps the service's order, and finds each excerpt in its page.
func (s *search) locateExcerpts(c *command.Call, found []vfs.Hit) (hits []hit, err error) {
	paths := make([]string, min(len(found), s.limit))
	for i := range paths {
		paths[i] = found[i].Path
	}
	for name := range c.Prefetched(paths) {
		h := found[len(hits)]
		q, err := newQuestion(h.Excerpt)
		if err != nil {
			return nil, err
		}
		hits = append(hits, append(s.rank(c, q, vfs.Each([]file{{path: name}})), excerptHit(h))[0])
		hits[len(hits)-1].Score = 0 // Scores against different excerpts do not compare.
	}
	return hits, nil
}

package pages

import (
	"errors"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/internal/search/rank"
	"lx/vfs"
)

// servicePages is how many pages, at least, the service is asked for.
const servicePages = 24

func isHeld(view *vfs.View, root string) bool { return root == "-" || view.MostlyCached(root) }

// bySource puts the sources of a group in its place, since each has a service of its own, or none.
func bySource(view *vfs.View, roots []string) (split []string) {
	for _, root := range roots {
		members := view.Members(root)
		if members == nil {
			split = append(split, root)
		}
		for _, point := range members {
			split = append(split, asTyped(view, root, point))
		}
	}
	return split
}

// askService lets the service choose the pages, and finds the passages in them here.
func (s *search) askService(c *command.Call, q *rank.Question, scope tree) []hit {
	var found []vfs.Hit
	var others []file
	var drafted []string
	for _, root := range bySource(c.FS, scope.roots) {
		if s.engine == eitherEngine && isHeld(c.FS, root) {
			others = slices.AppendSeq(others, scope.at(root).files(c.FS))
			continue
		}
		switch more, err := s.serviceHits(c.FS, root, q); {
		case errors.Is(err, errors.ErrUnsupported):
			c.Failf("%s: no service searches this path; leave out --service and --semantic", root)
		case err != nil:
			c.Failf("%s: %v", root, err)
		default:
			if found = append(found, more...); s.engine == eitherEngine && len(more) < s.limit {
				others = append(others, relatedPages(c.FS, root, q.Phrasings()[0])...)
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
	return s.rerank(c, q, found, others, drafted)
}

// serviceHits asks with each phrasing as typed, and again with only the keywords, since the service may want them all.
func (s *search) serviceHits(view *vfs.View, root string, q *rank.Question) (hits []vfs.Hit, err error) {
	asked := vfs.Search{Semantic: s.engine == semanticEngine, Limit: s.limit}
	if !asked.Semantic {
		asked.Limit = max(s.limit, servicePages)
	}
	ask := func(words string) {
		var more []vfs.Hit
		if err == nil {
			asked.Words = words
			more, err = view.Search(root, asked)
		}
		for _, h := range more {
			if !slices.Contains(hits, h) {
				hits = append(hits, h)
			}
		}
	}
	for _, words := range q.Phrasings() {
		ask(words)
	}
	if keywords := strings.Join(q.Keywords, " "); len(hits) < s.limit && !asked.Semantic && keywords != q.Phrasings()[0] && keywords != "" {
		ask(keywords)
	}
	for i := range hits {
		hits[i].Path = asTyped(view, root, hits[i].Path)
	}
	return hits, err
}

// relatedPages asks the service by meaning, which suits a question that no page holds every word of.
func relatedPages(view *vfs.View, root, words string) (pages []file) {
	hits, _ := view.Search(root, vfs.Search{Words: words, Semantic: true, Limit: servicePages}) // Not every service can.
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
func (s *search) rerank(c *command.Call, q *rank.Question, found []vfs.Hit, others []file, drafted []string) []hit {
	for _, name := range drafted {
		others = append(others, file{path: name})
	}
	for _, h := range found {
		others = append(others, file{path: h.Path})
	}
	hits := s.rankFiles(c, q, others)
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
func (s *search) locateExcerpts(c *command.Call, found []vfs.Hit) (hits []hit) {
	paths := make([]string, min(len(found), s.limit))
	for i := range paths {
		paths[i] = found[i].Path
	}
	for name := range c.Prefetched(paths) {
		h := found[len(hits)]
		hits = append(hits, append(s.rankFiles(c, rank.NewQuestion(h.Excerpt), []file{{path: name}}), excerptHit(h))[0])
		hits[len(hits)-1].Score = 0 // Scores against different excerpts do not compare.
	}
	return hits
}

package pages

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/vfs"
)

// engine is who finds the pages.
type engine uint8

const (
	eitherEngine engine = iota
	localEngine
	keywordEngine
	semanticEngine
)

const (
	defaultHits = 8
	// mostHits keeps a multiple of the limit from overflowing.
	mostHits = math.MaxInt32 / 4
	// defaultFloor is the share of the best score below which a hit only costs its reader.
	defaultFloor = 0.3
	// leastShortlist is how many pages, at least, have their passages scored.
	leastShortlist = 24
)

type search struct {
	limit                       int
	floor                       float64
	engine                      engine
	full, urls, json, namesOnly bool
}

func (s *search) Flags(set *option.Set) {
	s.limit = -1
	set.Count(&s.limit, "-n, --limit=N", "print N hits (default: up to 8, less any far behind the best)", "number of hits")
	set.Bool(&s.full, "-f, --full", "print each passage whole")
	set.Bool(&s.urls, "-u, --urls", "add each page's web address, to cite")
	set.Bool(&s.namesOnly, "-l, --files", "print only the paths of the best pages")
	set.Bool(&s.json, "-j, --json", "print a line of JSON for each hit")
	option.Choice(set, &s.engine, localEngine, "--local", "rank here, and fetch the pages that are not in the store")
	option.Choice(set, &s.engine, keywordEngine, "--service", "use the service's keyword search")
	option.Choice(set, &s.engine, semanticEngine, "--semantic", "use the service's search by meaning")
	set.Ignore("-i, --ignore-case", "")
}

func (s *search) Run(_ context.Context, c *command.Call) error {
	words, roots := splitOperands(c)
	if strings.TrimSpace(words) == "" {
		return command.Usagef("missing WORDS")
	}
	if s.limit < 0 {
		s.limit, s.floor = defaultHits, defaultFloor
	}
	if s.limit = min(s.limit, mostHits); s.limit == 0 {
		return command.Usagef("the number of hits must be 1 or more")
	}
	q, err := newQuestion(words)
	if err != nil {
		return err
	}
	if len(q.terms) == maxTerms {
		c.Note("only the first %d terms are used", maxTerms)
	}
	hits, used, err := s.find(c, words, q, newTree(c, roots))
	if err != nil {
		return err
	}
	hits = hits[:min(len(hits), s.limit)]
	s.print(c, slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return h.Score > 0 && h.Score < s.floor*hits[0].Score }))
	if len(hits) > 0 || c.Status == 0 {
		c.Note("searched %s", used)
	}
	if len(hits) == 0 && c.Status == 0 {
		c.Status = 1
	}
	return nil
}

// splitOperands parts the words from the paths that follow them. In an unquoted
// question a word may be a directory's name too, so there only the last operands are paths.
func splitOperands(c *command.Call) (question string, roots []string) {
	if len(c.Args) == 0 {
		return "", nil
	}
	isWord := func(operand string) bool {
		_, err := c.FS.Stat(operand)
		return operand != "-" && vfs.IsMissing(err) && !strings.Contains(operand, "/") && !isMarkdown(operand)
	}
	quoted, end := strings.Contains(c.Args[0], " "), len(c.Args)
	for end > 1 && !isWord(c.Args[end-1]) {
		end--
	}
	words := []string{c.Args[0]}
	for _, operand := range c.Args[1:end] {
		_, err := c.FS.Stat(operand)
		if quoted && !isWord(operand) || err == nil && strings.Contains(operand, "/") {
			roots = append(roots, operand)
		} else {
			words = append(words, operand)
		}
	}
	if quoted && len(words) > 1 {
		c.Note("no such path, so taken as more words: %s", strings.Join(words[1:], " "))
	}
	return strings.Join(words, " "), append(roots, c.Args[end:]...)
}

// find returns the hits, best first, and says what was searched.
func (s *search) find(c *command.Call, words string, q *question, scope tree) (hits []hit, used string, err error) {
	switch {
	case s.engine == keywordEngine:
		used = "with the service"
	case s.engine == semanticEngine:
		used = "with the service, by meaning"
	case s.engine == eitherEngine && slices.ContainsFunc(scope.roots, func(root string) bool { return !isHeld(c.FS, root) }):
		used = "with the service, which can miss pages; --local, or 'lx sync', fetches them all"
	default:
		names := q.finder()
		defer names.release()
		scope.query, scope.rescues = q.query(), func(name string) bool { return names.in([]byte(name)) != 0 }
		return s.rank(c, q, scope.files), "the local store", nil
	}
	hits, err = s.askService(c, words, q, scope)
	return hits, used, err
}

// rank scores the passages of files.
func (s *search) rank(c *command.Call, q *question, files func(*vfs.View) iter.Seq[file]) []hit {
	var candidates []candidate
	for f, sketched := range each(c, files, q.sketch) {
		if sketched.windows != nil {
			candidates = append(candidates, candidate{file: f, sketch: sketched})
		}
	}
	worth := q.weigh(candidates)
	byPath := map[string]*candidate{}
	var finalists []file
	for _, finalist := range worth.shortlist(candidates, min(max(3*s.limit, leastShortlist), len(candidates))) {
		if byPath[finalist.path] == nil {
			byPath[finalist.path], finalists = finalist, append(finalists, *finalist.file)
		}
	}
	perPage := s.limit
	if s.namesOnly || s.engine == semanticEngine {
		perPage = 1
	}
	score := func(_ *vfs.View, f *file, text []byte) (found []clipping) {
		page := scorer{q.finder(), worth, text}
		defer page.release()
		for i, p := range page.best(byPath[f.path], perPage) {
			p.score *= math.Pow(repeatShare, float64(i))
			found = append(found, clip(f.path, text, p))
		}
		return found
	}
	var passages []clipping
	for _, found := range each(c, vfs.Each(finalists), score) {
		passages = append(passages, found...)
	}
	return s.bestHits(q, worth, passages)
}

func (s *search) bestHits(q *question, worth weights, passages []clipping) (hits []hit) {
	slices.SortStableFunc(passages, func(a, b clipping) int { return cmp.Compare(b.score, a.score) })
	find := q.finder()
	defer find.release()
	for _, p := range passages[:min(len(passages), s.limit)] {
		hits = append(hits, scorer{find, worth, p.text}.hit(p))
	}
	return hits
}

func (s *search) print(c *command.Call, hits []hit) {
	cited := map[string]bool{}
	for _, h := range hits {
		if s.urls && (s.json || !cited[h.Path]) && h.Path != "-" {
			var err error
			if h.URL, err = addressOf(c.FS, h.Path); err != nil {
				c.Failf("%s: %v", h.Path, err)
			}
			cited[h.Path] = true
		}
		if !s.full {
			h.Text = ""
		}
		if h.Score = math.Round(h.Score*100) / 100; s.json {
			printJSON(c, h)
		} else {
			s.printLine(c.Out, h)
		}
	}
}

func (s *search) printLine(out *command.Output, h hit) {
	if out.Print(h.Path); !s.namesOnly {
		out.Printf(":%d:", h.Line)
		if h.Heading != "" {
			out.Printf(" [%s]", h.Heading)
		}
		if !s.full && h.Snippet != "" {
			out.Print(" " + h.Snippet)
		}
	}
	if h.URL != "" {
		out.Printf(" <%s>", h.URL)
	}
	if out.Byte('\n'); s.full && !s.namesOnly {
		out.Println(h.Text + "\n")
	}
}

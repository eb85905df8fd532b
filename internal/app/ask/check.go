package ask

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lx/internal/app/ask/chat"
	"lx/internal/search/link"
	"lx/internal/search/passage"
	"lx/mdx"
	"lx/vfs"
)

// notePages remembers the pages that a command names, and those that it prints hits in.
func (t *turn) notePages(ctx context.Context, script, stdout string) {
	if !slices.Contains(t.dirs, t.shell.Dir()) {
		t.dirs = append(t.dirs, t.shell.Dir())
	}
	f := newFinder(t.files(ctx), t.dirs, nil)
	var pages []string
	for line := range strings.Lines(script) {
		for _, c := range f.inLine(line) {
			pages = append(pages, c.Path)
		}
	}
	var hits []string
	for _, hit := range regexp.MustCompile(`(?m)^([^:\n]+):\d+:`).FindAllStringSubmatch(stdout, -1) {
		if len(hits) < maxWatched && !slices.Contains(hits, hit[1]) {
			hits, pages = append(hits, hit[1]), append(pages, f.resolve(hit[1]))
		}
	}
	t.noteNamed(pages)
}

// noteNamed puts pages first, since the latest are likeliest to be meant.
func (t *turn) noteNamed(pages []string) {
	seen := map[string]bool{"": true}
	t.named = slices.DeleteFunc(append(pages, t.named...), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// checker checks citations against what the model has been shown.
type checker struct {
	view  *vfs.View
	shown []showing
	// changed has the files that the model has changed, or has been told have changed.
	changed map[string]bool
	pages   map[string]*page
}

// checkAnswer marks the citations that fail.
func (t *turn) checkAnswer(ctx context.Context, text string) Answer {
	k := checker{view: t.files(ctx), changed: map[string]bool{}, pages: map[string]*page{}}
	for _, m := range withOutputsCut(t.Messages, t.room) {
		for _, call := range m.Calls {
			if script, err := scriptOf(call); err == nil {
				stdout, _, _ := strings.Cut("\n"+call.Result, "\n[stderr]\n")
				k.shown = append(k.shown, newShowing(script, stdout))
			}
		}
		if told, _, ok := strings.Cut(m.Text, "</changes>\n"); ok && m.Role == chat.User {
			k.shown = append(k.shown, newShowing("", told))
		}
	}
	for _, c := range t.byHand {
		k.changed[c.path] = true
	}
	drafts, _ := draftsOf(ctx, t.shell.Sources) // The end of the turn reports an error.
	for name, d := range drafts {
		if slices.Contains(d.Authors.List(), t.author()) {
			k.changed[name], k.changed[cmp.Or(d.from, name)] = true, true
		}
	}
	named := slices.Concat(t.named, slices.Sorted(maps.Keys(k.changed)), slices.Sorted(maps.Keys(t.Files)))
	answer, from := Answer{Citations: []Citation{}, Unread: outputBytes(t.Messages) == 0}, 0
	var marked strings.Builder
	var cited []string
	for _, c := range newFinder(k.view, t.dirs, named).inProse(text) {
		if c.Path == "" && c.name != "" && c.anchor == "" && len(c.lines) == 0 && k.quotes(c.name) {
			continue // A page speaks of such a file.
		}
		c.Problem = k.problem(&c)
		if c.Verified = c.Problem == ""; !c.Verified {
			marked.WriteString(text[from:c.end] + " [unverified: " + c.Problem + "]")
			from = c.end
		} else {
			cited = append(cited, c.Path)
		}
		answer.Citations = append(answer.Citations, c)
	}
	t.noteNamed(cited)
	answer.Text = marked.String() + text[from:]
	return answer
}

// quotes reports whether some output holds a name or an address, whole, and not only as the echo of its command.
func (k checker) quotes(text string) bool {
	whole := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(text, "")) + `/?($|[^A-Za-z0-9/_%-])`)
	return slices.ContainsFunc(k.shown, func(s showing) bool { return whole.MatchString(s.output) && !strings.Contains(s.command, text) })
}

// problem says why a citation fails, or is empty. It finds the path of a link.
func (k checker) problem(c *Citation) string {
	if c.address != "" {
		if name, err := k.view.Resolve(c.address); err == nil {
			// A page's id may be found in an address that leads elsewhere.
			if own, _ := k.view.URL(name); own == c.address || k.quotes(c.address) {
				c.Path = name
			}
		}
		if c.Path == "" && k.quotes(c.address) {
			return ""
		} else if c.Path == "" {
			return "no output had this link"
		}
	}
	if c.Path == "" {
		return "there is no such page"
	} else if k.changed[c.Path] && c.anchor == "" && len(c.lines) == 0 {
		return ""
	}
	p, err := k.page(c.Path)
	switch {
	case vfs.IsMissing(err):
		return "there is no such page"
	case err != nil:
		return "it cannot be read: " + vfs.Reason(err)
	case c.anchor != "":
		return p.sectionProblem(c.anchor)
	case len(c.lines) == 0 && !p.wasRead():
		return "the page was not read"
	}
	for _, r := range c.lines {
		if problem := p.linesProblem(r); problem != "" {
			return problem
		}
	}
	return ""
}

func (k checker) page(name string) (*page, error) {
	if p, known := k.pages[name]; known {
		return p, nil
	}
	text, err := readPage(k.view, name)
	if err == nil && passage.IsBinary(text) {
		text, err = passage.Text(k.view.Context(), name, text)
	}
	if err != nil {
		return nil, err
	}
	k.pages[name] = newPage(name, passage.Clean(text), k.shown, k.changed[name])
	return k.pages[name], nil
}

// wasRead asks for more than the title, which a listing shows too.
func (p *page) wasRead() bool {
	title, onlyTitle := letters(path.Base(p.name)), true
	for i, line := range p.lines {
		if line != "" && !strings.Contains(title, line) {
			if onlyTitle = false; p.shownByName(i) {
				return true
			}
		}
	}
	if onlyTitle {
		return slices.ContainsFunc(p.shown, func(s showing) bool { return s.names })
	}
	return p.mostShown(0, len(p.lines))
}

func (p *page) linesProblem(r lineRange) string {
	if r.first < 1 || r.last < r.first || r.last > len(p.lines) {
		return "the page has no such line"
	}
	from, to := r.first-1, r.last
	// A line with no words stands for those around it.
	for !slices.ContainsFunc(p.lines[from:to], func(line string) bool { return line != "" }) && to-from < len(p.lines) {
		from, to = max(from-1, 0), min(to+1, len(p.lines))
	}
	if p.mostShown(from, to) {
		return ""
	} else if r.first == r.last {
		return "that line was not read"
	}
	return "those lines were not read"
}

func (p *page) sectionProblem(anchor string) string {
	headings := passage.Headings(p.name, p.text)
	at := headingAt(headings, anchor)
	if at < 0 {
		return "the page has no such heading"
	}
	lineAt := func(offset int) int { return strings.Count(string(p.text[:offset]), "\n") }
	h := headings[at]
	from, to, hasBody := lineAt(h.Body-1)+1, min(lineAt(h.End-1)+1, len(p.lines)), false
	for i := from; i < to; i++ {
		if hasBody = hasBody || p.lines[i] != ""; p.shownByName(i) {
			return ""
		}
	}
	if hasBody && p.mostShown(from, to) || !hasBody && p.mostShown(h.Line-1, h.Line) {
		return ""
	}
	return "that section was not read"
}

// headingAt returns the index of the heading with an anchor, or -1. Letters and digits will do, as they do for section.
func headingAt(headings []mdx.Heading, anchor string) int {
	wanted, repeats, best, longest := letters(anchor), map[string]int{}, -1, 0
	for i, h := range headings {
		slug := link.Slug(passage.WithoutTags(passage.WithoutID(h)))
		name := letters(slug)
		if repeats[slug] > 0 {
			name += strconv.Itoa(repeats[slug])
		}
		repeats[slug]++
		if wanted == name || wanted == letters(h.ID) && h.ID != "" {
			return i
		}
		// Chinese prose may go on with no space after the anchor.
		if rest, ok := strings.CutPrefix(wanted, name); ok && rest != "" && rest[0] > '~' && len(name) > longest {
			best, longest = i, len(name)
		}
	}
	return best
}

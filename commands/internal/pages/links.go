package pages

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/plural"
	"lx/mdx"
	"lx/vfs"
)

type links struct {
	back, broken, json bool
	// page is the absolute path that --back asks about, and id its entry's.
	page, id string
	// wholeMount says that no PATH was given for --back.
	wholeMount bool
	resolver   resolver
}

func (l *links) Flags(set *option.Set) {
	set.Bool(&l.back, "-b, --back, --backlinks", "list the links to PAGE, from PATH or from its whole mount")
	set.Bool(&l.broken, "--broken", "list only links to a missing page, entry or heading")
	set.Bool(&l.json, "-j, --json", "print a line of JSON for each link")
}

// link is one line of output.
type link struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Target is as written, and To is the file that it leads to, if any.
	Target string `json:"target"`
	To     string `json:"to,omitempty"`
	Anchor string `json:"anchor,omitempty"`
	// Broken says what is missing.
	Broken string `json:"broken,omitempty"`
	// Templated marks a target that a site's generator has yet to fill in.
	Templated bool `json:"templated,omitempty"`

	err error
}

func (l *links) Run(_ context.Context, c *command.Call) error {
	pages, ok := l.pages(c)
	if !ok {
		return command.Exit(1)
	}
	pages.markdown = true
	templated := 0
	for _, found := range each(c, pages.files, l.read) {
		for _, one := range found {
			if one.Templated {
				templated++
			}
			if !one.Templated || !l.back && !l.broken {
				l.print(c, one)
			}
		}
	}
	if templated > 0 {
		c.Note("could not follow %s", plural.Count(templated, "templated link", "templated links"))
	}
	return nil
}

func (l *links) pages(c *command.Call) (pages tree, ok bool) {
	switch {
	case !l.back && l.broken:
		return newTree(c, c.Args), true
	case !l.back:
		return newTree(c, operandsOrPipe(c)), true
	case len(c.Args) == 0:
		c.Failf("--back needs a PAGE")
		return pages, false
	}
	name := pathOrAddress(c.FS, c.Args[0])
	info, err := c.FS.Stat(name)
	if err != nil {
		c.Failf("%s: %v", name, err)
		return pages, false
	}
	l.page = c.FS.Abs(name)
	if info.IsDir() {
		l.page = pageOfDirectory(c.FS, l.page)
	}
	if record, err := c.FS.Record(l.page); err == nil {
		l.id = record.ID
	}
	roots := c.Args[1:]
	if _, point, _ := c.FS.Mounted(l.page); len(roots) == 0 {
		roots, l.wholeMount = []string{relative(c.FS, point)}, true
	}
	pages = newTree(c, roots)
	pages.query = l.mentions(c.FS)
	return pages, true
}

// mentions is what a page must hold to link to l.page: its id, or the longest
// run of letters and digits in its name, plain or escaped. A page that stands
// for a directory can be reached as "..", so then there is no such text.
func (l *links) mentions(view *vfs.View) vfs.Query {
	stem := stemOf(l.page)
	hasChildren := exists(view, strings.TrimSuffix(l.page, path.Ext(l.page)))
	runs := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if hasChildren || len(runs) == 0 || slices.Contains(indexNames(), path.Base(l.page)) {
		return vfs.Query{}
	}
	longest := slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) })
	query := vfs.Query{Op: vfs.QueryOr}
	for _, text := range []string{longest, escapePath(longest), cmp.Or(l.id, longest)} {
		query.Sub = append(query.Sub, vfs.Query{Op: vfs.QueryText, Text: text})
	}
	return query
}

func (l *links) read(view *vfs.View, f *file, text []byte) (found []link) {
	from := view.Abs(f.path)
	if l.back && from == l.page {
		return nil
	}
	for _, written := range mdx.Links(text) {
		ref := parseReference(written)
		templated := written.Kind == mdx.TemplatedLink
		if l.back && !templated && !l.mayLeadBack(ref) {
			continue
		}
		one := link{Path: f.path, Line: written.Line, Text: oneLine(written.Text), Target: written.Target, Anchor: ref.anchor, Templated: templated}
		one.To, one.Broken, one.err = l.resolver.resolve(view, from, ref)
		if l.broken && one.To != "" && one.Anchor != "" {
			one.Broken, one.err = l.resolver.checkAnchor(view, one.To, one.Anchor, from, text)
		}
		if one.err != nil || templated || (!l.back || one.To == l.page) && (!l.broken || one.Broken != "") {
			found = append(found, one)
		}
	}
	return found
}

// mayLeadBack saves looking up, perhaps remotely, the links that plainly lead elsewhere.
func (l *links) mayLeadBack(ref reference) bool {
	if ref.entry != "" {
		return l.id != "" && strings.Contains(ref.entry, l.id)
	}
	return ref.file != ""
}

func (l *links) print(c *command.Call, one link) {
	if one.err != nil {
		c.Failf("%s:%d: %s: %v", one.Path, one.Line, oneLine(one.Target), one.err)
		return
	}
	if l.wholeMount {
		one.Path = relative(c.FS, one.Path)
	}
	shown := one.Target
	if one.To != "" {
		one.To = relative(c.FS, one.To)
		if shown = one.To; one.Anchor != "" {
			shown += "#" + one.Anchor
		}
	}
	switch {
	case l.json:
		printJSON(c, one)
	case one.Broken != "":
		c.Out.Printf("%s:%d: %s (%s)\n", one.Path, one.Line, oneLine(one.Target), one.Broken)
	default:
		c.Out.Printf("%s:%d: %s\n", one.Path, one.Line, printable(shown))
	}
}

package pages

import (
	"slices"

	"lx/commands/command"
	"lx/internal/base/plural"
	"lx/internal/search/passage"
	"lx/mdx"
	"lx/vfs"
)

// targets is where one page's links lead.
type targets struct {
	// paths are absolute, and the page's own is not among them.
	paths     []string
	templated int
	failed    []foundLink
}

// listOrphans prints the pages to which no other page of the whole knowledge base links.
func (l *links) listOrphans(c *command.Call) error {
	if l.back || l.broken || l.fix || slices.Contains(c.Args, "-") {
		return command.Usagef("--orphans takes only paths, and --json")
	}
	asked := newTree(c, c.Args)
	asked.markdown, asked.unread = true, true
	var candidates, wholes []string
	for f := range asked.files(c.FS) {
		if f.err != nil {
			c.Failf("%s: %v", f.path, f.err)
		} else {
			candidates = append(candidates, f.path)
		}
	}
	for _, root := range asked.roots {
		if whole := c.FS.Whole(root); len(candidates) > 0 && !slices.Contains(wholes, whole) {
			wholes = append(wholes, whole)
		}
	}
	linked, templated := map[string]bool{}, 0
	for _, found := range each(c, tree{roots: wholes, markdown: true}.files, l.targetsOf) {
		for _, name := range found.paths {
			linked[name] = true
		}
		for _, one := range found.failed {
			l.print(c, one)
		}
		templated += found.templated
	}
	for _, name := range candidates {
		switch {
		case linked[c.FS.Abs(name)]:
		case l.json:
			printJSON(c, struct {
				Path string `json:"path"`
			}{name})
		default:
			c.Out.Println(name)
		}
	}
	if templated > 0 {
		c.Note("could not follow %s, which may lead to some of these", plural.Count(templated, "templated link", "templated links"))
	}
	return nil
}

func (l *links) targetsOf(view *vfs.View, f *file, text []byte) (found targets) {
	for _, written := range passage.Links(f.path, text) {
		ref := l.resolver.reference(view, f.path, written)
		if written.Kind == mdx.TemplatedLink && ref.File == "" {
			found.templated++
			continue
		}
		if to, _, err := l.resolver.resolve(view, f.path, ref); err != nil {
			found.failed = append(found.failed, foundLink{Path: f.path, Line: written.Line, Target: written.Target, err: err})
		} else if to != "" && to != f.path {
			found.paths = append(found.paths, to)
		}
	}
	return found
}

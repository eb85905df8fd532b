package pages

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lx/internal/search/link"
	"lx/internal/search/wikitext"
	"lx/mdx"
	"lx/vfs"
)

// This file has what differs for a page in wikitext.

// findTitle returns the page that a link in wikitext leads to, or what is missing. Both are
// empty for a title such as File:A.png or de:Berlin, of whose namespace the wiki shows no page.
func (r *resolver) findTitle(view *vfs.View, from, title string) (to, broken string, err error) {
	roots := wikiRoots(view, from)
	if link.IsSubpage(title) {
		page := path.Join(strings.TrimSuffix(from, path.Ext(from)), title)
		roots, title = []string{path.Dir(page)}, path.Base(page)
	}
	for _, root := range roots {
		to, err = r.files.get(root+"\x00"+title, func() (string, error) { return firstFile(among{r.layout, view}, root, link.FilesOf(title)) })
		if to != "" || err != nil {
			return to, "", err
		}
	}
	// In "Star Wars: A New Hope" the colon is only a colon.
	if namespace := link.Namespace(title); namespace != "" && !strings.Contains(title, ": ") {
		if !slices.ContainsFunc(roots, func(root string) bool { return r.showsNamespace(view, root, namespace) }) {
			return "", "", nil
		}
	}
	return "", "no such page", nil
}

// wikiRoots returns the directories that a page's titles may start from. In a folder that is any above it, from the top.
func wikiRoots(view *vfs.View, page string) []string {
	_, point, inner := view.Mounted(page)
	roots := []string{point}
	for part := range strings.SplitSeq(strings.TrimPrefix(path.Dir(inner), "/"), "/") {
		if part != "" && !view.HasCatalog(page) {
			roots = append(roots, path.Join(roots[len(roots)-1], part))
		}
	}
	return roots
}

// firstFile returns the first of some paths below root that is a file's, or "".
func firstFile(view stater, root string, names []string) (string, error) {
	for _, name := range names {
		if name = path.Join(root, name); len(path.Base(name)) > vfs.MaxName || !vfs.Within(name, root) {
			continue
		}
		if info, err := view.Stat(name); err == nil && !info.IsDir() || err != nil && !vfs.IsMissing(err) {
			return name, err
		}
	}
	return "", nil
}

func (r *resolver) showsNamespace(view *vfs.View, root, namespace string) bool {
	shown, _ := r.namespaces.get(root+"\x00"+namespace, func() (bool, error) {
		entries, err := view.ReadDir(root) // Looking for the page has met any error already.
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), namespace+":") }), err
	})
	return shown
}

// editWikiSection returns a page in wikitext with one section changed.
func editWikiSection(text []byte, h mdx.Heading, change sectionChange, added string) []byte {
	switch change {
	case deleting:
		return deleteSection(text, h, "")
	case appending:
		return appendToWikiSection(text, h, added)
	}
	added = withoutBlankEnds([]byte(added)).of(added)
	headings, _ := wikitext.Layout([]byte(added))
	return replaceAfter(text, h, added, headings)
}

// appendToWikiSection starts a new paragraph, unless added goes on with the list or the table that ends the section.
func appendToWikiSection(text []byte, h mdx.Heading, added string) []byte {
	added = withoutBlankEnds([]byte(added)).of(added)
	end := h.Start + withoutBlankEnds(text[h.Start:h.End]).end
	start := bytes.LastIndexByte(text[:end], '\n') + 1
	isItem := func(line string) bool { return line != "" && strings.IndexByte("*#:;", line[0]) >= 0 }
	switch last := string(text[start:end]); {
	case added == "":
		return text
	case isItem(last) && isItem(added):
		return splice(text, h, span{end, end}, "\n"+added)
	case strings.TrimSpace(last) == "|}" && strings.HasPrefix(added, "|-"):
		return splice(text, h, span{start, start}, added+"\n")
	case end == h.Start:
		return replaceAfter(text, h, added, nil)
	}
	return splice(text, h, span{end, end}, "\n\n"+added)
}

package pages

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"lx/mdx"
	"lx/vfs"
)

// slugs yields each heading's index with its anchors, folded, and numbered where they repeat.
func slugs(headings []mdx.Heading) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		seen := map[string]int{}
		for i, h := range headings {
			slug := folded(h.Text)
			if seen[slug]++; seen[slug] > 1 {
				slug += strconv.Itoa(seen[slug] - 1)
			}
			if !yield(i, slug) || strings.ContainsAny(h.Text, "<{") && !yield(i, folded(markup().ReplaceAllString(h.Text, ""))) {
				return
			}
		}
	}
}

// anchoredAt returns the indexes of the headings that an anchor may mean. Folding makes Step 1-1 and Step 11 alike.
func anchoredAt(headings []mdx.Heading, anchor string) (found []int) {
	anchor = folded(anchor)
	for i, slug := range slugs(headings) {
		if slug == anchor || anchor != "" && folded(headings[i].Text) == anchor {
			found = append(found, i)
		}
	}
	return slices.Compact(found)
}

var namedAnchor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\{ ?#|(?:id|name)=["']?)([^\s"'}>]+)`) })

// anchorsOf returns a page's anchors, folded: those of its headings, and those given by name.
func anchorsOf(text []byte) map[string]bool {
	anchors := map[string]bool{}
	for _, slug := range slugs(mdx.Outline(text)) {
		anchors[slug] = true
	}
	for _, opening := range []string{"{#", "{ #", "id=", "name="} {
		for rest := text; ; rest = rest[1:] {
			at := bytes.Index(rest, []byte(opening))
			if at < 0 {
				break
			}
			rest = rest[at:]
			if match := namedAnchor().FindSubmatch(rest); match != nil {
				anchors[folded(string(match[1]))] = true
			}
		}
	}
	return anchors
}

// checkAnchor says what is missing, if the page to lacks an anchor. text is that of the page from.
func (r *resolver) checkAnchor(view *vfs.View, to, anchor, from string, text []byte) (broken string, err error) {
	if to != from && !isMarkdown(to) || anchor == "top" {
		return "", nil
	}
	anchors, err := r.anchors.get(to, func() (_ map[string]bool, err error) {
		if to != from {
			text, err = (&file{path: to}).read(view, new(bytes.Buffer))
		}
		return anchorsOf(text), err
	})
	if err == nil && !anchors[folded(anchor)] {
		broken = "no such heading"
	}
	return broken, err
}

package pages

import (
	"bytes"
	"cmp"
	"strings"

	"lx/internal/search/passage"
	"lx/vfs"
)

// Heading is the two ways to name a section.
type Heading struct{ Name, Anchor string }

// Headings returns those of a page, or none if it is no page that can be read. A name that
// is not the only one of its kind has the headings above it too.
func Headings(view *vfs.View, page string) []Heading {
	if !passage.IsPage(page) {
		return nil
	}
	text, _ := (&file{path: page}).read(view.As(vfs.Role{Direct: true}), new(bytes.Buffer))
	headings := passage.Headings(page, passage.Clean(text))
	all, uses := make([]Heading, len(headings)), map[string]int{}
	for i, slug := range slugs(headings) {
		all[i] = Heading{oneLine(passage.WithoutTags(passage.WithoutID(headings[i]))), cmp.Or(headings[i].ID, slug)}
		uses[all[i].Name]++
	}
	for i, path := range passage.Paths(headings) {
		if uses[all[i].Name] > 1 {
			all[i].Name = oneLine(passage.WithoutTags(strings.Join(passage.Trail(headings, path), trailSeparator)))
		}
	}
	return all
}

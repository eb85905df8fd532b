package pages

import (
	"bytes"

	"lx/mdx"
)

// sectionsOf is mdx.Outline with each section kept within the element that holds its heading.
// Package mdx knows only the service's tags, and an edit must not run on past a site's </Tab>.
func sectionsOf(text []byte) []mdx.Heading {
	headings := mdx.Outline(text)
	starts := map[string][]int{}
	var unclosed []*mdx.Heading
	offset, next, fenced := 0, 0, false
	for line := range bytes.Lines(text) {
		for ; next < len(headings) && headings[next].Body <= offset; next++ {
			unclosed = append(unclosed, &headings[next])
		}
		trimmed := bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		fenced = fenced != isFence(trimmed)
		switch name, closes := elementEdge(trimmed); {
		case fenced || name == "":
		case !closes:
			starts[name] = append(starts[name], offset)
		case len(starts[name]) > 0:
			last := len(starts[name]) - 1
			for n := len(unclosed) - 1; n >= 0 && unclosed[n].Start > starts[name][last]; n-- {
				unclosed[n].End, unclosed = min(unclosed[n].End, offset), unclosed[:n]
			}
			starts[name] = starts[name][:last]
		}
		offset += len(line)
	}
	return headings
}

func isFence(trimmed []byte) bool {
	return bytes.HasPrefix(trimmed, []byte("```")) || bytes.HasPrefix(trimmed, []byte("~~~"))
}

// elementEdge names the tag, comment or ::: block that a line starts by closing, or opens and leaves open.
func elementEdge(line []byte) (name string, closes bool) {
	switch {
	case bytes.HasPrefix(line, []byte(":::")):
		return ":::", len(bytes.Trim(line, ":")) == 0
	case bytes.HasPrefix(line, []byte("-->")):
		return "!--", true
	case !bytes.HasPrefix(line, []byte("<")):
		return "", false
	}
	tag, closes := bytes.CutPrefix(line[1:], []byte("/"))
	if end := bytes.IndexAny(tag, " \t>"); end >= 0 {
		tag = tag[:end]
	}
	name = string(tag)
	if !closes && (bytes.HasSuffix(line, []byte("/>")) || bytes.HasSuffix(line, []byte("-->")) || bytes.Contains(line, []byte("</"+name+">"))) {
		return "", false
	}
	return name, closes
}

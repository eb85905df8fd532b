package mdx

import (
	"bytes"
	"cmp"
	"strings"
)

// MergeText merges two edits of a text by block, as [Merge] does. A top-level
// block that only one side changed keeps that side's spelling.
func MergeText(base, ours, theirs []byte) ([]byte, []Conflict) {
	return mergeText(base, ours, theirs, (*merger).doubts)
}

func mergeText(base, ours, theirs []byte, prepare func(*merger) []doubt) ([]byte, []Conflict) {
	switch {
	case bytes.Equal(base, ours):
		return theirs, nil
	case bytes.Equal(base, theirs) || bytes.Equal(ours, theirs):
		return ours, nil
	}
	b, o, t := readSource(base), readSource(ours), readSource(theirs)
	m := newMerger(b.blocks, o.blocks, t.blocks)
	page, conflicts := m.merge(prepare(m))
	if conflicts != nil {
		return nil, conflicts
	}
	if bytes.Equal(Render(o.blocks), ours) && bytes.Equal(Render(t.blocks), theirs) {
		return Render(page), nil
	}

	// Writing a block afresh would lose whatever in it blocks cannot hold.
	canRender := o.storable && t.storable
	text, rendered := splice(topLevel(nil, m.root), b, o, t)
	switch {
	case (canRender || !rendered) && Equal(readSource([]byte(text)).blocks, page):
	case canRender:
		text = string(Render(page))
	default:
		return nil, []Conflict{{1, "changed on both sides, and not all of it can be merged by block", string(ours), string(theirs)}}
	}
	if line, _, _ := bytes.Cut(ours, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	if bytes.HasPrefix(ours, []byte(byteOrderMark)) {
		text = byteOrderMark + text
	}
	return []byte(text), nil
}

// source is a text cut into its top-level blocks.
type source struct {
	blocks   []*Block
	chunks   map[*Block]chunk
	storable bool
}

// chunk is the lines of one block, and the blank lines after them.
type chunk struct {
	text, gap string
	next      *Block
}

func readSource(text []byte) source {
	var p parser
	s := source{blocks: p.parse(string(text)), chunks: map[*Block]chunk{}}
	s.storable = p.err == nil
	lines := strings.SplitAfter(strings.TrimPrefix(string(text), byteOrderMark), "\n")
	for i, b := range s.blocks {
		start, next := b.Line-1, len(lines)
		if i == 0 {
			start = 0
		}
		if i+1 < len(s.blocks) {
			next = max(s.blocks[i+1].Line-1, start)
		}
		end := next
		for end > start && strings.TrimSpace(lines[end-1]) == "" {
			end--
		}
		body := strings.TrimSuffix(strings.Join(lines[start:end], ""), "\n") + "\n"
		c := chunk{text: body, gap: strings.Join(lines[end:next], "")}
		if i+1 < len(s.blocks) {
			c.next = s.blocks[i+1]
		}
		s.chunks[b] = c
	}
	return s
}

// chunkOf returns the chunk of a node, if it is a top-level block.
func (s source) chunkOf(n *node) (chunk, bool) {
	if n == nil {
		return chunk{}, false
	}
	c, ok := s.chunks[n.Block]
	return c, ok
}

// topLevel appends the merged blocks of e that only headings stand above.
func topLevel(list []*entity, e *entity) []*entity {
	for _, child := range e.children {
		list = append(list, child)
		if cmp.Or(child.ours, child.theirs).isSection() {
			list = topLevel(list, child)
		}
	}
	return list
}

// splice writes the merged blocks, from the sources where one has them as they
// should be. It reports whether any had to be rendered.
func splice(page []*entity, base, ours, theirs source) (text string, rendered bool) {
	var out strings.Builder
	for i, e := range page {
		if i > 0 {
			out.WriteString(gapBetween(page[i-1], e, ours, theirs))
		}
		merged := []*Block{e.merged}
		was, _ := base.chunkOf(e.base)
		our, isOurs := ours.chunkOf(e.ours)
		their, isTheirs := theirs.chunkOf(e.theirs)
		isOurs = isOurs && Equal(merged, []*Block{e.ours.Block})
		isTheirs = isTheirs && Equal(merged, []*Block{e.theirs.Block})
		switch {
		case isOurs && (!isTheirs || our.text != was.text):
			out.WriteString(our.text)
		case isTheirs:
			out.WriteString(their.text)
		default:
			out.Write(Render(merged))
			rendered = true
		}
	}
	return out.String(), rendered
}

func gapBetween(a, b *entity, ours, theirs source) string {
	if c, ok := ours.chunkOf(a.ours); ok && b.ours != nil && c.next == b.ours.Block {
		return c.gap
	}
	if c, ok := theirs.chunkOf(a.theirs); ok && b.theirs != nil && c.next == b.theirs.Block {
		return c.gap
	}
	if a.merged.Type == b.merged.Type && isTight(a.merged) {
		return ""
	}
	return "\n"
}

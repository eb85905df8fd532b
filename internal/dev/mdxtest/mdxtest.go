// Package mdxtest makes random pages and random edits of them, for property
// tests. The same seed gives the same results.
package mdxtest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// Generator is a seeded source of pages and edits.
type Generator struct {
	// Hostile fills texts with bits of Markdown syntax, and repeats blocks.
	// Without it, every text holds a word that no other does.
	Hostile bool

	rand   *rand.Rand
	serial int
}

// New returns a generator for a seed.
func New(seed uint64) *Generator {
	return &Generator{rand: rand.New(rand.NewPCG(seed, 0))}
}

// Page returns about size top-level blocks of every type, as the service would
// hold them: with ids, split runs, and fields and types that mdx does not know.
func (g *Generator) Page(size int) []*mdx.Block {
	page := g.blocks(size, 0, true)
	for b := range mdx.All(page) {
		b.ID = g.unique("b")
		if blockapi.Creatable(b.Type) && g.chance(5) {
			b.Extra.Payload = `,"revision":7`
		}
	}
	return page
}

func pick[T any](g *Generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

// chance is true once in n times.
func (g *Generator) chance(n int) bool { return g.rand.IntN(n) == 0 }

// sometimes returns value once in n times, and else its zero.
func sometimes[T any](g *Generator, n int, value T) (zero T) {
	if g.chance(n) {
		return value
	}
	return zero
}

func (g *Generator) unique(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

const (
	ordinary = "the|server|timeout|max_conn|Vec<T>|{x}|a*b|超时|配置|注意：|R&D|C:\\temp|50%|(see)|backup"
	hostile  = "*~**~***~_~__~`~``~```~[~]~](~)~(~![~!~<~>~\\~&~&amp;~&#32;~#~# ~- ~-~--~---~===~+ ~1. ~2) ~|~|-|~:~ ~ ~  ~\t~\n~\n~\r~" +
		"<b>~</b>~<br>~</td>~<td>~<callout>~</callout>~</details>~<p />~<Tabs>~<mention staff=\"x\" />~<http://a.b>~[ ] ~[x]: y~" +
		" {color=\"red\"}~ {due=\"x\"}~\"~'~a~b~1~中~，~\u3000~\uFEFF~mermaid~![a](b)~" +
		"$~$~$$~$$\n~\n$$~\\(~\\)~\\[~\\]~\\hat{y}_{i}~^~3. ~0.~<!--~-->~{/*~*/}~<div>~</div>~<h2>~</h2>~<pre>~</pre>~<hr>~<li>~</li>~" +
		"<img src=x>~<kbd>~</kbd>~<X a=\"*\">~<a@b.c>~[x]:~@~\\begin{a}~\\end{a}~\\|~$a|b$~http://a.b/~<table>~<tr>~<b hidden>~5"
)

func (g *Generator) words() string {
	var words []string
	if g.Hostile {
		for range g.rand.IntN(5) {
			words = append(words, pick(g, append(strings.Split(hostile, "~"), "~", "~~", "~~~")...))
		}
		return strings.Join(words, "")
	}
	for range g.rand.IntN(4) {
		words = append(words, pick(g, strings.Split(ordinary, "|")...))
	}
	return strings.Join(append(words, g.unique("w")), " ")
}

func (g *Generator) style() mdx.Style {
	if g.chance(2) {
		return mdx.Style{}
	}
	return mdx.Style{
		Bold: g.chance(3), Italic: g.chance(4), Underline: g.chance(8), Strike: g.chance(8), Code: g.chance(5),
		Link:  sometimes(g, 5, sometimes(g, 2, "https://example.com/")+g.words()),
		Color: sometimes(g, 10, "#FF0000"), Background: sometimes(g, 10, "#FFFF00"),
	}
}

func (g *Generator) text(foreign bool) mdx.Text {
	text := mdx.Text{{Content: g.words(), Style: g.style()}}
	for g.chance(2) {
		span := mdx.Span{Content: sometimes(g, 2, " ") + g.words(), Style: g.style()}
		switch g.rand.IntN(12) {
		case 0:
			span = mdx.Span{Kind: pick(g, mdx.MentionStaff, mdx.MentionEntry), Content: g.unique("id")}
		case 1:
			span = mdx.Span{Kind: mdx.MentionDate, Content: "2026-03-01", Time: sometimes(g, 2, "09:30:00")}
		case 2:
			if source := g.unique("x^"); foreign {
				span = mdx.Span{Kind: "equation", Content: source, Extra: mdx.Extra{Outer: `,"equation":{"content":"` + source + `"}`}}
			}
		}
		text = append(text, span)
	}
	return text
}

func (g *Generator) blocks(n, depth int, foreign bool) []*mdx.Block {
	var blocks []*mdx.Block
	for range n {
		b := g.block(depth, foreign)
		blocks = append(blocks, b)
		if g.Hostile && b.Type.Known() && g.chance(6) {
			blocks = append(blocks, mdx.Clone([]*mdx.Block{b})...)
		}
	}
	return blocks
}

// block makes a block with no id. A foreign one may be beyond a client's making.
func (g *Generator) block(depth int, foreign bool) *mdx.Block {
	types := []mdx.Type{
		mdx.Paragraph, mdx.Paragraph, mdx.Paragraph, mdx.Paragraph, mdx.Bulleted, mdx.Bulleted, mdx.Numbered, mdx.Numbered, mdx.Task,
		pick(g, mdx.Heading1, mdx.Heading2, mdx.Heading3, mdx.Heading4, mdx.Heading5),
		mdx.Code, pick(g, mdx.Mermaid, mdx.PlantUML, mdx.Divider),
	}
	if depth < 2 {
		types = append(types, mdx.Toggle, mdx.Callout, mdx.Table, mdx.ColumnList)
	}
	if foreign {
		types = append(types, mdx.Image, pick(g, mdx.Attachment, mdx.Video), mdx.Quote, "sheet")
	}
	b := &mdx.Block{Type: pick(g, types...)}
	g.fill(b, foreign)
	children := func() []*mdx.Block { return g.blocks(1+g.rand.IntN(3), depth+1, foreign && depth < 2) }
	switch {
	case b.Type == mdx.Table:
		g.fillTable(b, children)
	case b.Type == mdx.ColumnList:
		b.Columns = 2
		for range b.Columns {
			b.Children = append(b.Children, &mdx.Block{Type: mdx.Column, Attrs: mdx.Attrs{Width: 0.5}, Children: children()})
		}
	case b.Type.NeedsChildren() || b.Type == mdx.Quote || !b.Type.Leaf() && depth < 3 && g.chance(5):
		b.Children = children()
	}
	return b
}

func (g *Generator) fill(b *mdx.Block, foreign bool) {
	switch b.Type {
	case mdx.Code:
		b.Language, b.Wrap = pick(g, "", "go", g.words()), g.chance(2)
		fallthrough
	case mdx.Mermaid, mdx.PlantUML:
		b.Text = mdx.Plain(g.words() + "\n  " + g.words())
	case mdx.Task:
		b.Text, b.Done, b.DueDate = mdx.Plain(g.words()), g.chance(2), sometimes(g, 4, "2026-03-01")
		b.Assignees = sometimes(g, 4, []mdx.Assignee{{StaffID: "s1"}, {StaffID: "s2"}})
	case mdx.Callout:
		b.Icon, b.Color = "1f4a1", sometimes(g, 2, "#E0F0FF")
	case mdx.Image, mdx.Video:
		b.Width, b.Height = 640, 480
		fallthrough
	case mdx.Attachment:
		b.Text, b.FileID = mdx.Plain(g.words()), g.unique("f")
	case "sheet":
		title := g.unique("Budget ")
		b.Text, b.Extra.Outer = mdx.Plain(title), `,"sheet":{"sheet_id":"s9","title":"`+title+`"}`
	default:
		if b.Type.HasElements() {
			b.Text, b.Align, b.Color = g.text(foreign), sometimes(g, 10, "center"), sometimes(g, 10, "#EEEEEE")
		}
	}
}

func (g *Generator) fillTable(t *mdx.Block, children func() []*mdx.Block) {
	t.Rows, t.Columns, t.HeaderRow = 1+g.rand.IntN(3), 1+g.rand.IntN(3), g.chance(2)
	for range t.Columns {
		t.ColumnWidths = append(t.ColumnWidths, float64(80+g.rand.IntN(200)))
	}
	for range t.Rows * t.Columns {
		cell := g.cell()
		if g.chance(12) {
			cell.Children, cell.Align = children(), sometimes(g, 2, "right")
		}
		t.Children = append(t.Children, cell)
	}
	if t.Columns > 1 && g.chance(8) {
		t.Children[0].Columns = 2
	}
}

func (g *Generator) cell() *mdx.Block {
	return &mdx.Block{Type: mdx.TableCell, Children: []*mdx.Block{{Type: mdx.Paragraph, Text: g.text(false)}}}
}

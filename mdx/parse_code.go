package mdx

import "strings"

// codeBlock is a fenced or indented block that the parser is reading.
type codeBlock struct {
	block  *Block
	marker string // what closes it; empty if it is indented
	indent int
	lines  []string
}

func (p *parser) startCode(marker, info string, indent int) {
	b := &Block{Type: Type(info)}
	if b.Type != Mermaid && b.Type != PlantUML {
		b.Type, b.Language = Code, strings.TrimPrefix(info, `\`)
	}
	p.code = &codeBlock{block: p.add(b), marker: marker, indent: indent}
}

// continueCode reports whether the line belongs to the open code block.
func (p *parser) continueCode(line string) bool {
	c := p.code
	content, indented := dedent(line, c.indent)
	indent, s := cutIndent(content)
	switch {
	case c.marker == "" && !indented && s != "":
		p.endCode()
		return false
	case c.marker != "" && indent < codeIndent && closesFence(s, c.marker):
		p.endCode()
	case p.scan == nil:
		c.lines = append(c.lines, content)
	}
	return true
}

func (p *parser) endCode() {
	lines := p.code.lines
	for p.code.marker == "" && len(lines) > 0 && trim(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	p.code.block.Text, p.code = Plain(strings.Join(lines, "\n")), nil
}

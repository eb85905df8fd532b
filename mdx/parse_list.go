package mdx

func (p *parser) afterNumbered() bool {
	siblings := p.stack[p.matched-1].block.Children
	return len(siblings) > 0 && siblings[len(siblings)-1].Type == Numbered
}

func (p *parser) startsItem(m listMarker) bool {
	if p.inParagraph() {
		return m.interrupts()
	}
	return m.number <= maxListStart || p.afterNumbered()
}

func (p *parser) openItem(m listMarker, indent int) string {
	column, line := m.content(indent)
	f := frame{block: &Block{Type: Bulleted}, indent: column, wantsText: true}
	done, name, isTask := cutTaskBox(line)
	switch {
	case isTask:
		f.block.Type, f.block.Done, f.wantsText, line = Task, done, name != "", name
	case m.number >= 0 && m.number != 1 && p.lenient && !p.afterNumbered():
		return p.openUnlisted(m.text, line, column)
	case m.number >= 0:
		f.block.Type = Numbered
	}
	p.add(f.block)
	p.push(f)
	return line
}

// openUnlisted keeps as text a number that a list would change.
func (p *parser) openUnlisted(number, line string, column int) string {
	p.closeUnmatched()
	p.push(frame{block: p.top().block, indent: column})
	if startsBlock(trimLeft(line), false) {
		p.textLine(`\` + number)
		p.closeUnmatched()
		return line
	}
	return `\` + number + " " + line
}

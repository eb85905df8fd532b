package mdx

// numbering is the state of the latest numbered list among a block's children.
type numbering struct {
	last      *Block // its last item
	next      int    // the number that the service will give a further one
	delimiter byte   // . or ), or 0 once something that makes no block has ended the list
	noted     bool
}

func lastChild(b *Block) *Block {
	if len(b.Children) == 0 {
		return nil
	}
	return b.Children[len(b.Children)-1]
}

func (p *parser) startsItem(m listMarker) bool {
	if p.inParagraph() {
		return m.interrupts()
	}
	last := lastChild(p.stack[p.matched-1].block)
	return m.number <= maxListStart || last != nil && last.Type == Numbered
}

func (p *parser) openItem(m listMarker, indent int) string {
	column, line := m.content(indent)
	f := frame{indent: column, wantsText: true}
	done, name, isTask := cutTaskBox(line)
	switch {
	case isTask:
		f.block = p.add(&Block{Type: Task, Attrs: Attrs{Done: done}})
		f.wantsText, line = name != "", name
		if m.number >= 0 {
			f.block.Text = Plain(m.text)
			p.differ(p.line, "a task has no number, so %s becomes part of its name", m.text)
		}
	case m.number >= 0:
		f.block = p.addNumbered(m, false)
	default:
		f.block = p.addNew(Bulleted)
	}
	p.push(f)
	return line
}

// addNumbered adds an item. The service stores no number and counts from 1, so
// an item that it would count wrongly is a paragraph that opens with its number.
// Markdown counts on whatever is written, but the number of an <li> is exact.
func (p *parser) addNumbered(m listMarker, exact bool) *Block {
	if p.scan != nil {
		return p.addNew(Numbered)
	}
	p.closeUnmatched()
	parent, delimiter := p.top().block, m.text[len(m.text)-1]
	list := p.lists[parent]
	follows := list.last != nil && list.last == lastChild(parent)
	switch {
	case follows && (list.delimiter == delimiter && !exact || list.next == m.number):
		if list.next != m.number && !list.noted {
			list.noted = true
			p.differ(p.line, "the list counts on, so the number %s becomes %s", m.text, numberMarker(list.next))
		}
	case m.number == 1:
		if follows {
			p.addNew(Paragraph)
			p.differ(p.line, "an empty paragraph is added, so that this list starts at 1")
		}
		list = numbering{next: 1}
	default:
		reason := "a list can only start at 1"
		if follows && exact {
			reason = "a list cannot skip"
		}
		p.differ(p.line, "%s, so the number %s is kept as text", reason, m.text)
		return p.add(&Block{Type: Paragraph, Text: Plain(m.text)})
	}
	list.last, list.delimiter = p.addNew(Numbered), delimiter
	list.next++
	if p.lists == nil {
		p.lists = map[*Block]numbering{}
	}
	p.lists[parent] = list
	return list.last
}

// endList keeps the next item from counting on from those before it.
func (p *parser) endList() {
	if list, ok := p.lists[p.top().block]; ok {
		list.delimiter = 0
		p.lists[p.top().block] = list
	}
}

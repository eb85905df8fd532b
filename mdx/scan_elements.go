package mdx

import "strings"

// This file pairs the starts and ends of a site's own elements: <Tabs>, :::tip
// and {{< tabs >}}. To the service they are text, but no section may hold one without the other.

// elements are those that are open.
type elements struct {
	byName map[string][]element
	open   int
	ended  []int // the headings whose sections have ended within one
}

type element struct {
	offset int // of its line
	ended  int // how many sections had ended before it
}

// scanEdges looks at a line of text for the starts and ends of elements.
func (p *parser) scanEdges(line string) {
	line = trim(line)
	if strings.HasPrefix(line, ":::") {
		if isBare := strings.Trim(line, ":") == ""; isBare && len(p.scan.elements.byName[":::"]) > 0 {
			p.closeElement(":::", true)
		} else if isBare || !strings.HasSuffix(line, ":::") {
			p.openElement(":::")
		}
		return
	}
	if strings.IndexByte(line, '<') < 0 && !strings.Contains(line, "{%") {
		return
	}
	var ticks backticks
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			run, size := ticks.span(line[i:])
			i += max(run, size) - 1
		case '<', '{':
			switch name, closes, size := elementEdge(line[i:]); {
			case name == "":
			case closes:
				p.closeElement(name, i == 0)
				i += size - 1
			default:
				p.openElement(name)
				i += size - 1
			}
		}
	}
}

// elementEdge names the element that s starts by closing, or by opening and leaving open.
// The size reaches to the end of the name.
func elementEdge(s string) (name string, closes bool, size int) {
	for _, opener := range []string{"{{<", "{{%", "{%"} {
		if rest, ok := strings.CutPrefix(s, opener); ok {
			rest, hasSlash := strings.CutPrefix(strings.TrimLeft(rest, "- "), "/")
			name, rest = cutName(trimLeft(rest))
			name, hasEnd := strings.CutPrefix(name, "end")
			return "{" + name, hasSlash || hasEnd, len(s) - len(rest)
		}
	}
	rest, isTag := strings.CutPrefix(s, "<")
	rest, closes = strings.CutPrefix(rest, "/")
	name, rest = cutName(rest)
	if !isTag || rest != "" && !isBlank(rest[0]) && rest[0] != '>' && rest[0] != '.' && rest[0] != ':' {
		return "", false, 0
	}
	if end := strings.IndexAny(rest, "<>"); end > 0 && rest[end-1:end+1] == "/>" {
		return "", false, 0
	}
	return name, closes, len(s) - len(rest)
}

func (p *parser) openElement(name string) {
	e := &p.scan.elements
	if e.byName == nil {
		e.byName = map[string][]element{}
	}
	e.byName[name] = append(e.byName[name], element{p.offset, len(e.ended)})
	e.open++
}

// closeElement ends the sections that began in an element. One that began
// before it, and that a heading in it has ended, ends where the element starts.
func (p *parser) closeElement(name string, leadsLine bool) {
	s, e := p.scan, &p.scan.elements
	open := e.byName[name]
	if len(open) == 0 {
		return
	}
	closed := open[len(open)-1]
	e.byName[name] = open[:len(open)-1]
	p.endWithin(leadsLine, func(_ section, h *Heading) bool { return h.Start > closed.offset })
	from := min(closed.ended, len(e.ended))
	kept := e.ended[:from]
	for _, i := range e.ended[from:] {
		if h := &s.headings[i]; h.Start < closed.offset {
			h.End, kept = min(h.End, closed.offset), append(kept, i)
		}
	}
	e.ended = kept
	e.open--
}

package awk

import "lx/commands/internal/awk/syntax"

func wholeRecordNode() *syntax.Node {
	return &syntax.Node{Kind: syntax.Field, Kids: []*syntax.Node{{Kind: syntax.Number}}}
}

func (c *compiler) print(n *syntax.Node) func() flow {
	m, args, redirection := c.machine, n.Kids[0].Kids, n.Text
	var compose func()
	if n.Kind == syntax.Printf {
		compose = c.formatting(args)
	} else {
		compose = c.line(args)
	}
	var destination func() string
	if redirection != "" {
		destination = c.text(n.Kids[1])
	}
	return func() flow {
		start := len(m.buffer)
		if destination == nil {
			compose()
			m.writeOut(m.buffer[start:])
		} else {
			name := destination()
			compose()
			m.writeTo(redirection, name, m.buffer[start:])
		}
		m.buffer = m.buffer[:start]
		return flowOn
	}
}

// line compiles the arguments of print, to put their text in the buffer.
func (c *compiler) line(args []*syntax.Node) func() {
	if len(args) == 0 {
		args = []*syntax.Node{wholeRecordNode()}
	}
	m, items := c.machine, compileEach(args, c.value)
	return func() {
		for i, item := range items {
			v := item()
			if i > 0 {
				m.buffer = m.appendValue(m.buffer, m.ofs.value, m.convfmt)
			}
			m.buffer = m.appendValue(m.buffer, v, m.ofmt)
		}
		m.buffer = m.appendValue(m.buffer, m.ors.value, m.convfmt)
	}
}

// formatting compiles the arguments of printf or sprintf, to put their text in the buffer.
func (c *compiler) formatting(args []*syntax.Node) func() {
	m := c.machine
	if len(args) == 0 {
		return func() { m.fatalf("printf: no arguments") }
	}
	source, items := c.text(args[0]), compileEach(args[1:], c.value)
	var lastSource string
	var lastLayout layout
	return func() {
		format, base := source(), len(m.stack)
		for _, item := range items {
			v := item()
			m.stack = append(m.stack, v)
		}
		if format != lastSource {
			lastSource, lastLayout = format, m.layoutOf(format)
		}
		m.buffer = m.appendFormatted(m.buffer, lastLayout, m.stack[base:])
		m.stack = m.stack[:base]
	}
}

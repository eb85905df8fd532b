package awk

import (
	"maps"
	"slices"

	"lx/commands/internal/awk/syntax"
	"lx/vfs"
)

// Go cannot recover from a full stack, so calls are counted against an estimate of it.
const (
	maxStackBytes   = 192 << 20
	stackBytesLevel = 128
)

// function is a user's function.
type function struct {
	name       string
	locals     int
	stackBytes int
	body       func() flow
}

// newCompiler compiles the program's functions.
func newCompiler(m *machine, program *syntax.Program) *compiler {
	m.functions = map[string]*function{}
	for name, source := range program.Functions {
		locals := len(source.Parameters)
		m.functions[name] = &function{name: name, locals: locals, stackBytes: stackBytesLevel*source.Depth + cellBytes*locals + stackBytesLevel}
	}
	for _, name := range slices.Sorted(maps.Keys(program.Functions)) {
		source := program.Functions[name]
		m.functions[name].body = (&compiler{m, source.Parameters}).statement(source.Body)
	}
	return &compiler{machine: m}
}

func (m *machine) functionNamed(name string) *function {
	f := m.functions[name]
	if f == nil {
		m.fatalf("function `%s' not defined", name)
	}
	return f
}

// enter makes a frame for f. Fill in the arguments, then invoke it.
func (m *machine) enter(f *function) []cell {
	if m.stackBytes += f.stackBytes; m.stackBytes > maxStackBytes {
		m.fatalf("function `%s', %d calls deep: %v", f.name, m.depth, &vfs.LimitError{Limit: "recursion limit"})
	}
	m.checkpoint()
	if m.depth == len(m.frames) {
		m.frames = append(m.frames, nil)
	}
	frame := slices.Grow(m.frames[m.depth][:0], f.locals)[:f.locals]
	clear(frame)
	m.frames[m.depth] = frame
	m.depth++
	return frame
}

func (m *machine) invoke(f *function, frame []cell) (result value) {
	callers, line := m.locals, m.line
	m.locals = frame
	switch ended := f.body(); ended {
	case flowOn:
	case flowReturn:
		result = m.result
	default:
		panic(ended)
	}
	for i := range frame {
		if frame[i].array != nil || frame[i].text != "" {
			frame[i] = cell{}
		}
	}
	m.locals, m.line = callers, line
	m.depth--
	m.stackBytes -= f.stackBytes
	return result
}

// argument compiles what is passed to a function: an array by reference, and a scalar by value.
func (c *compiler) argument(n *syntax.Node) func() cell {
	if !isCell(n) {
		compute := c.value(n)
		return func() cell {
			v := compute()
			v.kind = max(v.kind, kindUnassigned)
			return cell{value: v}
		}
	}
	locate := c.cell(n)
	return func() cell {
		passed := locate()
		if passed.kind == kindUntyped && passed.array == nil {
			passed.array = new(array)
		}
		return *passed
	}
}

func (c *compiler) userCall(n *syntax.Node) func() value {
	m, args, name := c.machine, n.Kids, constant(n.Text)
	if n.Kind == syntax.Indirect {
		args, name = args[1:], c.text(args[0])
	}
	known, arguments := c.functions[n.Text], compileEach(args, c.argument)
	if known != nil && len(args) > known.locals {
		c.warnf("function `%s' called with more arguments than declared", n.Text)
	}
	return func() value {
		f := known
		if f == nil {
			f = m.functionNamed(name())
		}
		frame := m.enter(f)
		for i, argument := range arguments {
			if passed := argument(); i < len(frame) {
				frame[i] = passed
			}
		}
		return m.invoke(f, frame)
	}
}

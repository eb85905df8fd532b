package calc

import (
	"fmt"
	"maps"
	"math"
	"strings"

	"lx/commands/command"
	"lx/vfs"
)

// calculator is the state of a run of bc.
type calculator struct {
	call                         *command.Call
	scale, inputBase, outputBase int
	lineLength, column           int
	last, result                 decimal
	// variables holds scalars by name, and arrays by name and "[]".
	variables map[string]*binding
	functions map[string]*function
	// depth is the nesting of the calls that are running, and callBase is ibase as the innermost found it.
	depth, callBase int
}

// binding is what a name means now. A call hides the old meanings of its locals until it returns.
type binding struct{ *storage }

// storage is a scalar, at index 0, or an array.
type storage struct {
	values map[int]decimal
	bytes  int
}

func (m *calculator) binding(name string) *binding {
	if m.variables[name] == nil {
		m.variables[name] = &binding{new(storage)}
	}
	return m.variables[name]
}

func (m *calculator) store(s *storage, index int, d decimal) {
	const entryBytes = 96
	growth := entryBytes + d.int().BitLen()/8
	if old, ok := s.values[index]; ok {
		growth -= entryBytes + old.int().BitLen()/8
	} else if s.values == nil {
		s.values = map[int]decimal{}
	}
	m.call.Reserve(growth)
	s.values[index], s.bytes = d, s.bytes+growth
}

// place is something that can be assigned.
type place struct {
	get func() decimal
	set func(decimal)
}

func (m *calculator) placeIn(s *storage, index int) place {
	return place{func() decimal { return s.values[index] }, func(d decimal) { m.store(s, index, d) }}
}

// special is the place of a built-in variable, if name is one.
func (m *calculator) special(name string) (p place, ok bool) {
	setting := func(target *int, least, most int) (place, bool) {
		return place{func() decimal { return whole(*target) }, func(d decimal) {
			if *target = min(max(d.small(), least), most); *target != d.small() {
				m.warn(fmt.Sprintf("%s out of range, set to %d", name, *target))
			}
		}}, true
	}
	switch name {
	case "scale":
		return setting(&m.scale, 0, math.MaxInt32)
	case "ibase":
		return setting(&m.inputBase, 2, 36)
	case "obase":
		return setting(&m.outputBase, 2, math.MaxInt32)
	}
	return place{func() decimal { return m.last }, func(d decimal) { m.last = d }}, name == "last" || name == "."
}

func (m *calculator) warn(message string) {
	m.call.Out.Flush()
	fmt.Fprintf(m.call.Stderr, "Runtime warning: %s\n", message)
}

func (m *calculator) write(text string) {
	for _, b := range []byte(text) {
		if m.column++; b == '\n' {
			m.column = 0
		} else if m.column == m.lineLength-1 {
			m.call.Out.Print("\\\n")
			m.column = 1
		}
		m.call.Out.Byte(b)
	}
}

func (m *calculator) show(d decimal) {
	m.last = d
	m.write(d.text(m.outputBase))
}

func (m *calculator) apply(a decimal, operator string, b decimal) decimal {
	m.call.Checkpoint()
	switch operator {
	case "+":
		return a.add(b)
	case "-":
		return a.sub(b)
	case "*":
		return a.mul(b, m.scale)
	case "/":
		return a.div(b, m.scale)
	case "%":
		return a.mod(b, m.scale)
	case "^":
		if b.scale > 0 {
			m.warn("non-zero scale in exponent")
		}
		if b.abs().small() == math.MaxInt32 {
			panic(runtimeError("exponent too large in raise"))
		}
		return a.pow(b.small(), m.scale)
	}
	return truth(holds(operator, a.cmp(b)))
}

func (m *calculator) read() decimal {
	line, _ := m.call.Open("-")
	text, negative := strings.CutPrefix(strings.TrimSpace(string(line.Line('\n'))), "-")
	if text == "" || numberLength(text) < len(text) {
		panic(runtimeError("read() found no number"))
	}
	if negative {
		return parseDecimal(text, m.inputBase).neg()
	}
	return parseDecimal(text, m.inputBase)
}

// function is a user's function, or one of the math library.
type function struct {
	// locals is the parameters, then the auto variables.
	locals     []local
	parameters int
	void       bool
	// nesting is how deep its statements go.
	nesting int
	body    statement
}

type local struct {
	*binding
	isArray, byReference bool
}

// argument is an expression or a whole array.
type argument struct {
	value func() decimal
	array *binding
}

func (m *calculator) defineNative(name string, parameters int, compute func(args []decimal) decimal) {
	f := &function{parameters: parameters}
	for range parameters {
		f.locals = append(f.locals, local{binding: new(binding)})
	}
	f.body = func() flow {
		var args []decimal
		for _, parameter := range f.locals {
			args = append(args, parameter.values[0])
		}
		m.result = compute(args)
		return flowReturn
	}
	m.functions[name] = f
}

func (m *calculator) invoke(name string, args []argument) decimal {
	const maxDepth = 400_000
	f := m.functions[name]
	switch {
	case f == nil:
		panic(runtimeError("Function " + name + " not defined."))
	case len(args) != f.parameters:
		panic(runtimeError("Parameter number mismatch"))
	case m.depth > maxDepth:
		panic(&vfs.LimitError{Limit: "recursion limit"})
	}
	m.call.Checkpoint()
	fresh, callBase := m.pass(f, args), m.callBase
	swap := func() {
		for i, local := range f.locals {
			local.storage, fresh[i] = fresh[i], local.storage
		}
	}
	swap()
	m.depth, m.callBase = m.depth+f.nesting+1, m.inputBase
	defer func() {
		swap()
		m.depth, m.callBase = m.depth-f.nesting-1, callBase
		for i, local := range f.locals {
			if !local.byReference {
				m.call.Release(fresh[i].bytes)
			}
		}
	}()
	if f.body() != flowReturn {
		return decimal{}
	}
	return m.result
}

// pass makes the storage for a call's locals.
func (m *calculator) pass(f *function, args []argument) []*storage {
	fresh := make([]*storage, len(f.locals))
	for i, local := range f.locals {
		switch fresh[i] = new(storage); {
		case i >= len(args):
		case local.isArray != (args[i].array != nil):
			panic(runtimeError("Parameter type mismatch"))
		case local.byReference:
			fresh[i] = args[i].array.storage
		case local.isArray:
			m.call.Reserve(args[i].array.bytes)
			fresh[i] = &storage{maps.Clone(args[i].array.values), args[i].array.bytes}
		default:
			m.store(fresh[i], 0, args[i].value())
		}
	}
	return fresh
}

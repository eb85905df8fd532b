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
	// turn is 2π, and logTwo is ln 2.
	turn, logTwo constant
}

// binding is what a name means now. A call hides the old meanings of its locals until it returns.
type binding struct{ *storage }

// storage is an array, or a scalar at index 0.
type storage struct {
	first decimal
	rest  map[int]decimal
	bytes int
}

func (s *storage) at(index int) decimal {
	if index == 0 {
		return s.first
	}
	return s.rest[index]
}

func (m *calculator) binding(name string) *binding {
	if m.variables[name] == nil {
		m.variables[name] = &binding{new(storage)}
	}
	return m.variables[name]
}

func (m *calculator) store(s *storage, index int, d decimal) {
	const entryBytes = 96
	entries, growth := len(s.rest), d.bytes()-s.at(index).bytes()
	switch {
	case index == 0:
		s.first = d
	case s.rest == nil:
		s.rest = map[int]decimal{index: d}
	default:
		s.rest[index] = d
	}
	if growth += entryBytes * (len(s.rest) - entries); growth != 0 {
		m.call.Reserve(growth)
		s.bytes += growth
	}
}

// place is something that can be assigned: an element of a storage, or else a built-in variable.
type place struct {
	storage *storage
	index   int
	special *special
}

type special struct {
	get func() decimal
	set func(decimal)
}

func (p place) get() decimal {
	if p.special != nil {
		return p.special.get()
	}
	return p.storage.at(p.index)
}

func (m *calculator) assign(p place, d decimal) {
	if p.special != nil {
		p.special.set(d)
	} else {
		m.store(p.storage, p.index, d)
	}
}

// builtIn returns nil unless name is a built-in variable.
func (m *calculator) builtIn(name string) *special {
	setting := func(target *int, least, most int) *special {
		return &special{func() decimal { return whole(*target) }, func(d decimal) {
			if *target = min(max(d.small(), least), most); *target != d.small() {
				m.warn(fmt.Sprintf("%s out of range, set to %d", name, *target))
			}
		}}
	}
	switch name {
	case "scale":
		return setting(&m.scale, 0, math.MaxInt32)
	case "ibase":
		return setting(&m.inputBase, 2, 36)
	case "obase":
		return setting(&m.outputBase, 2, math.MaxInt32)
	case "last", ".":
		return &special{func() decimal { return m.last }, func(d decimal) { m.last = d }}
	}
	return nil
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
			args = append(args, parameter.first)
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
			fresh[i] = &storage{args[i].array.first, maps.Clone(args[i].array.rest), args[i].array.bytes}
		default:
			m.store(fresh[i], 0, args[i].value())
		}
	}
	return fresh
}

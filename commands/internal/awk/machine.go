package awk

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"lx/commands/command"
	"lx/commands/internal/awk/syntax"
	"lx/internal/base/concat"
)

const defaultNumberFormat = "%.6g"

// machine is one run of a program. The program is compiled to closures over it.
type machine struct {
	ctx  context.Context
	call *command.Call
	// cancelled mirrors ctx, at a cost that every turn of a loop can bear.
	cancelled atomic.Bool
	joiner    concat.Joiner
	budget
	specials

	globals   map[string]*cell
	functions map[string]*function
	// frames has the locals of each running call. Those past depth are kept for reuse.
	frames [][]cell
	depth  int
	locals []cell
	// stackBytes estimates the Go stack that running calls take.
	stackBytes int
	result     value
	// buffer and stack are scratch space. Whoever adds to their ends takes that off again.
	buffer []byte
	stack  []value
	spans  []span
	bounds [2]int

	record   record
	main     mainInput
	streams  streams
	texts    texts
	regexes  map[string]*pattern
	layouts  map[string]layout
	random   *rand.Rand
	seed     float64
	location *time.Location

	ignoreCase    bool
	warnedEscapes string
	status        int
	// origin and line say where the running statement was written.
	origin string
	line   int
}

// flow says how a statement ended. One that leaves a function call is raised as a panic.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowNext
	flowNextFile
	flowExit
)

// failure is the panic that ends a program with a message.
type failure struct {
	message string
	status  int
}

const (
	statusBadProgram = 1
	statusFatal      = 2
)

func (m *machine) place() string {
	if m.line == 0 {
		return ""
	}
	place := fmt.Sprintf("%s:%d: ", m.origin, m.line)
	if count := toInt(m.fnr.toNumber()); count > 0 {
		place += fmt.Sprintf("(FILENAME=%s FNR=%d) ", m.filename.text, count)
	}
	return place
}

func (m *machine) fatalf(format string, args ...any) {
	panic(failure{m.place() + "fatal: " + fmt.Sprintf(format, args...), statusFatal})
}

// reject is for a fault that is found before the program runs.
func (m *machine) reject(n *syntax.Node, format string, args ...any) {
	m.line = n.Line
	panic(failure{m.place() + "error: " + fmt.Sprintf(format, args...), statusBadProgram})
}

func (m *machine) warnf(format string, args ...any) {
	m.call.Warnf("%swarning: %s", m.place(), fmt.Sprintf(format, args...))
}

func (m *machine) warn(message string) { m.warnf("%s", message) }

func (m *machine) checkpoint() {
	if m.cancelled.Load() {
		m.call.Checkpoint()
	}
}

// catching runs part of the program, and returns a flow that was raised inside a function.
func (m *machine) catching(part func() flow) (ended flow) {
	locals, depth, stackBytes, loopBytes, buffered, stacked := m.locals, m.depth, m.stackBytes, m.loopBytes, len(m.buffer), len(m.stack)
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case flow:
			ended = raised
			m.locals, m.depth, m.stackBytes, m.loopBytes, m.buffer, m.stack = locals, depth, stackBytes, loopBytes, m.buffer[:buffered], m.stack[:stacked]
		default:
			panic(raised)
		}
	}()
	return part()
}

// section runs BEGIN, END or the like, from which there is no next record to go to.
func (m *machine) section(name string, actions func() flow) flow {
	ended := m.catching(actions)
	if ended == flowNext || ended == flowNextFile && name != "BEGINFILE" {
		m.fatalf("`next' and `nextfile' cannot be called from a `%s' rule", name)
	}
	return ended
}

func (m *machine) run(program *syntax.Program) {
	c := newCompiler(m, program)
	begin, rules, end := c.block(program.Begin), c.rules(program.Rules), c.block(program.End)
	m.main.begin, m.main.end, m.main.hasBegin = c.block(program.BeginFile), c.block(program.EndFile), len(program.BeginFile) > 0
	m.fillEnvironment()
	readsInput := len(program.Rules)+len(program.End)+len(program.BeginFile)+len(program.EndFile) > 0
	if m.section("BEGIN", begin) != flowExit && readsInput {
		for ended := flowNext; ended == flowNext || ended == flowNextFile; {
			if ended = m.catching(func() flow { return m.eachRecord(rules) }); ended == flowNextFile {
				m.main.skip = true
			}
		}
	}
	m.finishEdit()
	m.section("END", end)
	m.finishEdit()
}

func (m *machine) eachRecord(rules func() flow) flow {
	for {
		line, ok := m.nextRecord()
		if !ok {
			return flowOn
		}
		m.setRecord(line)
		if ended := rules(); ended > flowNext {
			return ended
		}
		m.checkpoint()
	}
}

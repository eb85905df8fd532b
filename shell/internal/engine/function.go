package engine

import (
	"errors"
	"maps"
	"strconv"
	"sync/atomic"

	"lx/shell/internal/fix"
	"lx/shell/internal/word"
)

// function is a defined function. It never changes.
type function struct {
	*fix.Function
	program    *fix.Program
	source     string
	lineOffset int
	exported   bool
	readOnly   bool
}

// frame is a function call or a sourced file that is running.
type frame struct {
	name         string // of the function, or "source"
	source       string
	callLine     int
	isSource     bool
	savedOptions *savedOptions // by "local -"
}

type savedOptions struct {
	shell options
	words word.Options
}

// with returns a copy of m that has value at key.
func with[V any](m map[string]V, key string, value V) map[string]V {
	changed := make(map[string]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

// without returns a copy of m that lacks key.
func without[V any](m map[string]V, key string) map[string]V {
	changed := maps.Clone(m)
	delete(changed, key)
	return changed
}

// setFunction copies the table only if it is shared, since a script may define thousands.
func (p *process) setFunction(name string, f *function) {
	if p.functionOwner != nil && p.functionOwner.Load() == p {
		p.functions[name] = f
		return
	}
	p.functions, p.functionOwner = with(p.functions, name, f), new(atomic.Pointer[process])
	p.functionOwner.Store(p)
}

func (p *process) define(step *fix.Function) {
	old := p.functions[step.Name]
	p.status = 0
	if old != nil && old.readOnly {
		p.Warn(step.Name + ": readonly function")
		p.status = 1
		return
	}
	f := &function{Function: step, program: p.program, source: p.sourceName(), lineOffset: p.lineOffset}
	f.exported = p.Options.AllExport || old != nil && old.exported
	p.setFunction(step.Name, f)
}

// sourceName is the file that the running command was read from.
func (p *process) sourceName() string {
	if len(p.frames) > 0 {
		return p.frames[len(p.frames)-1].source
	}
	return p.name
}

func (p *process) callFunction(f *function, args []string) {
	if limit := atoi(p.Vars.Get("FUNCNEST").String()); limit > 0 && len(p.frames) >= limit {
		p.abortLine(errors.New(args[0] + ": maximum function nesting level exceeded (" + strconv.Itoa(limit) + ")"))
		return
	}
	params, program, loops := p.params, p.program, p.loops
	p.params, p.program, p.loops = args[1:], f.program, 0
	p.Vars.PushFunction()
	getoptsOffset := p.getoptsOffset
	restoreTraps := p.hideTraps()
	p.inFrame(frame{name: args[0], source: f.source}, f.lineOffset, func() { p.interpret(f.Body) })
	restoreTraps()
	if p.getoptsOffset != getoptsOffset && p.Vars.IsLocal("OPTIND") { // the caller's getopts goes on where it was
		p.getoptsOffset = getoptsOffset
	}
	p.Vars.Pop()
	p.params, p.program, p.loops = params, program, loops
}

// inFrame runs the body of a function or a sourced file, which return can leave.
func (p *process) inFrame(f frame, lineOffset int, body func()) {
	f.callLine = p.line()
	outerOffset := p.lineOffset
	p.frames, p.lineOffset = append(p.frames, f), lineOffset
	p.increaseDepth()
	body()
	p.catch(returning)
	if !p.isUnwinding() {
		p.runTrap("RETURN")
	}
	if saved := p.frames[len(p.frames)-1].savedOptions; saved != nil {
		p.options, p.Options = saved.shell, saved.words
	}
	p.depth--
	p.frames, p.lineOffset = p.frames[:len(p.frames)-1], outerOffset
}

func (p *process) inFunction() bool {
	for _, f := range p.frames {
		if !f.isSource {
			return true
		}
	}
	return false
}

// callStack returns one field of each frame, innermost first, as FUNCNAME and BASH_SOURCE list them.
// A script file is the last frame.
func (p *process) callStack(field func(frame) string) (fields []string) {
	for i := range p.frames {
		fields = append(fields, field(p.frames[len(p.frames)-1-i]))
	}
	if p.isFile {
		fields = append(fields, field(frame{name: "main", source: p.name}))
	}
	return fields
}

func returnBuiltin(b *builtin) error {
	if len(b.frames) == 0 {
		return usageError("can only `return' from a function or sourced script")
	}
	return b.leave(returning)
}

func exitBuiltin(b *builtin) error {
	if b.inTrap {
		b.previousStatus = b.trapStatus
	}
	return b.leave(exiting)
}

func (b *builtin) leave(kind unwindKind) error {
	status, err := b.number(b.previousStatus)
	b.unwind(kind, status&0xff)
	return err
}

func caller(b *builtin) error {
	level, err := b.number(0)
	names := b.callStack(func(f frame) string { return f.name })
	sources := b.callStack(func(f frame) string { return f.source })
	if err != nil || level < 0 || level >= len(b.frames) || len(b.args) > 0 && level+1 >= len(names) {
		b.status = 1
		return err
	}
	b.printf("%d ", b.frames[len(b.frames)-1-level].callLine)
	if len(b.args) > 0 {
		b.printf("%s ", names[level+1])
	}
	b.println(append(sources, "NULL")[level+1])
	return nil
}

package engine

import (
	"fmt"
	"strings"

	"strconv"

	"lx/shell/internal/fix"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

// loop is a loop that is running.
type loop struct {
	outer  *loop
	turns  int // begun
	items  []string
	status int // of the last turn
}

func (p *process) runLoop(step *fix.Loop) {
	current := &loop{outer: p.loop}
	p.loop = current
	for again := true; again; again = p.unwinding.loops == 1 && p.catch(continuing) {
		p.interpret(step.Clause)
	}
	p.loop = current.outer
	switch p.unwinding.kind {
	case running:
		p.status = current.status
	case breaking, continuing:
		if p.unwinding.loops--; p.unwinding.loops == 0 {
			p.unwinding = unwinding{}
		}
	}
}

// startTurn is called before each test of the loop's condition.
func (l *loop) startTurn(status int) {
	if l.turns++; l.turns > 1 {
		l.status = status
	}
}

// goOnIf ends the condition of a for loop, which leaves $? alone.
func (p *process) goOnIf(more bool) {
	if p.statusIsKnown = more; !more && !p.isUnwinding() {
		p.status = 1
	}
}

func (p *process) nextItem(step *fix.NextItem) bool {
	l := p.loop
	first := l.turns == 1
	if first {
		items, err := p.Fields(step.Items...)
		if err != nil {
			p.abandon(err)
			return false
		}
		l.items = items
	}
	if len(l.items) == 0 {
		return false
	}
	if step.Select {
		return p.nextChoice(step.Name, first)
	}
	if p.options.xtrace {
		line := "for " + step.Name + " in"
		for _, item := range step.Items {
			line += " " + word.Source(item)
		}
		p.trace(line)
	}
	item := l.items[0]
	l.items = l.items[1:]
	return p.setLoopVariable(step.Name, item)
}

func (p *process) setLoopVariable(name, value string) bool {
	if p.Vars.Get(name).Has(vars.Reference) { // it refers to each word in turn
		p.Vars.Edit(name).Set(value)
		return true
	}
	err := p.Set(name, value)
	if err != nil {
		p.Warn(err.Error())
		p.loop.status = 1
	}
	return err == nil
}

// nextChoice asks the question of select.
func (p *process) nextChoice(name string, showMenu bool) bool {
	items := p.loop.items
	prompt, isSet := p.Lookup("PS3").Value()
	if !isSet {
		prompt = "#? "
	}
	for ; ; showMenu = true {
		for i := 0; showMenu && i < len(items); i++ {
			p.printError(fmt.Sprintf("%*d) %s\n", len(strconv.Itoa(len(items))), i+1, items[i]))
		}
		p.printError(prompt)
		line, found, _ := p.fds.Get(0).Until(p.ctx, nil, '\n', p.MaxSize) // an error ends the input
		if !found {
			_, _ = p.fds.Get(1).With(p.ctx).Write([]byte("\n")) // the loop fails in any case
			p.loop.status = 1
			return false
		}
		reply, choice := strings.TrimSuffix(string(line), "\n"), ""
		if n := atoi(reply); 0 < n && n <= len(items) {
			choice = items[n-1]
		}
		if reply != "" {
			return p.setLoopVariable("REPLY", reply) && p.setLoopVariable(name, choice)
		}
	}
}

func (p *process) nextCount(step *fix.NextCount) bool {
	advance := step.Post
	if p.loop.turns == 1 {
		advance = step.Init
	}
	value := 1
	_, ok := p.compute("((", advance)
	if ok && step.Cond != nil {
		value, ok = p.compute("((", step.Cond)
	}
	if !ok {
		p.loop.status = 1
	}
	return ok && value != 0
}

// leaveLoops is break and continue.
func leaveLoops(kind unwindKind) func(*builtin) error {
	return func(b *builtin) error {
		depth := 0
		for l := b.loop; l != nil; l = l.outer {
			depth++
		}
		if depth == 0 {
			b.complain("only meaningful in a `for', `while', or `until' loop")
			return nil
		}
		count, err := b.number(1)
		switch {
		case err != nil:
			b.unwind(exiting, 128)
			return err
		case count < 1:
			b.unwinding = unwinding{breaking, depth}
			return fmt.Errorf("%d: loop count out of range", count)
		}
		b.unwinding = unwinding{kind, min(count, depth)}
		return nil
	}
}

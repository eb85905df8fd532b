package engine

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/layout"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

// repeat runs body for as long as next returns more. The status is that of the last
// turn, or 1 if next was not ok.
func (p *process) repeat(body syntax.Command, next func() (more, ok bool)) {
	p.loops++
	status := 0
	for more := true; more; {
		ok := false
		more, ok = next()
		if !ok {
			status = 1
		} else if more && !p.isUnwinding() {
			p.interpret(body)
			status = p.status
		}
		p.checkSignals()
		if p.isUnwinding() {
			// Only a continue that names this very loop lets it go on.
			if more && p.unwinding.loops == 1 && p.catch(continuing) {
				continue
			}
			break
		}
	}
	p.loops--
	switch p.unwinding.kind {
	case running:
		p.status = status
	case breaking, continuing:
		p.unwinding.loops--
		if p.unwinding.loops == 0 {
			p.unwinding = unwinding{}
		}
	}
}

func (p *process) runWhile(step *fix.While) {
	p.repeat(step.Body, func() (more, ok bool) {
		p.interpret(step.Condition)
		return (p.status == 0) != step.Until, true
	})
}

func (p *process) runArithmeticFor(step *fix.ArithmeticFor) {
	advance := step.Init
	p.repeat(step.Body, func() (more, ok bool) {
		if _, ok := p.computeLoopPart(step, advance); !ok {
			return false, false
		}
		advance = step.Post
		value, ok := p.computeLoopPart(step, step.Cond)
		return ok && value != 0, ok
	})
}

// computeLoopPart evaluates one of the three expressions of for (( )). One that is left out counts as 1.
func (p *process) computeLoopPart(step *fix.ArithmeticFor, part syntax.ArithmExpr) (value int, ok bool) {
	if p.traps["DEBUG"].action != "" {
		p.beforeNode(layout.LoopPart(step.CStyleLoop, part))
	}
	if part == nil {
		return 1, true
	}
	return p.compute("((", part)
}

func (p *process) runFor(step *fix.For) {
	if !syntax.ValidName(step.Name) {
		p.Warn(word.InvalidNameError{Text: step.Name}.Error())
		p.status = 1
		return
	}
	items, err := p.Fields(step.Items...)
	if err != nil {
		p.abortLine(err)
		return
	}
	turn := -1
	p.repeat(step.Body, func() (more, ok bool) {
		turn++
		switch {
		case step.Select && len(items) > 0:
			ok = p.nextChoice(step.Name, items, turn == 0)
		case turn == len(items):
			return false, true
		default:
			p.beforeCommand()
			if p.options.xtrace {
				p.trace(layout.Head(step.Node))
			}
			ok = p.setLoopVariable(step.Name, items[turn])
		}
		return ok, ok
	})
}

func (p *process) setLoopVariable(name, value string) bool {
	if p.Vars.Get(name).Has(vars.Reference) { // it refers to each word in turn
		p.Vars.Edit(name).Set(value)
		return true
	}
	err := p.Set(name, value)
	if err != nil {
		p.Warn(err.Error())
	}
	return err == nil
}

// nextChoice asks the question of select.
func (p *process) nextChoice(name string, items []string, showMenu bool) bool {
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

// leaveLoops is break and continue.
func leaveLoops(kind unwindKind) func(*builtin) error {
	return func(b *builtin) error {
		if b.loops == 0 {
			b.complain("only meaningful in a `for', `while', or `until' loop")
			return nil
		}
		count, err := b.number(1)
		switch {
		case err != nil:
			b.unwind(exiting, 128)
			return err
		case count < 1:
			b.unwinding = unwinding{breaking, b.loops}
			return fmt.Errorf("%d: loop count out of range", count)
		}
		b.unwinding = unwinding{kind, min(count, b.loops)}
		return nil
	}
}

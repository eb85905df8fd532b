package engine

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/layout"
	"lx/shell/internal/word"
)

// perform carries out a step and leaves its status in p.status.
func (p *process) perform(step fix.Step, args []string) {
	if p.noticeInterruption(); p.isUnwinding() {
		return
	}
	site, outer, substitutions := step.Where(), p.site, len(p.substitutions)
	if p.site = site; site.Tested {
		p.tested++
	}
	_, hadErrTrap := p.traps["ERR"]
	isLeaf := p.dispatch(step, args)
	p.endSubstitutions(substitutions)
	if p.noticeInterruption(); isLeaf {
		p.judge(step, hadErrTrap)
	}
	if p.site = outer; site.Tested {
		p.tested--
	}
}

// dispatch reports whether the step's status is its own, not that of a command within it.
func (p *process) dispatch(step fix.Step, args []string) (isLeaf bool) {
	switch step := step.(type) {
	case *fix.Command:
		if step.IsStage { // its pipeline has run the DEBUG trap
			p.recordCommand(step.Node)
		} else {
			p.announce()
		}
		p.runSimple(step, args)
		return true
	case *fix.Test:
		p.announce()
		p.runTest(step)
		return true
	case *fix.Arithmetic:
		p.announce()
		p.runArithmetic(step)
		return true
	case *fix.Subshell:
		p.recordCommand(step.Node)
		child := p.fork()
		if p.isWholeJob() { // so that kill $! reaches its traps
			child.pid = p.pid
			child.makeKillable(p.ctx)
		}
		p.status = child.live(func() { child.interpret(step.Body) })
		return true
	case *fix.Pipeline:
		p.runPipeline(step)
		return true
	case *fix.Redirected:
		return !p.withRedirects(step.Redirects, func() { p.interpret(step.Body) })
	case *fix.Job:
		p.startJob(step)
	case *fix.Function:
		p.define(step)
	case *fix.While:
		p.runWhile(step)
	case *fix.For:
		p.runFor(step)
	case *fix.Count:
		p.runCount(step)
	case *fix.Case:
		p.runCase(step)
	case *fix.Timed:
		p.runTimed(step)
	case *fix.Refusal:
		p.refuse(step.Reason)
	}
	return false
}

// judge records a status in PIPESTATUS, and lets the ERR trap and set -e act on it.
// A trap that the step itself has set, in a function, does not count yet.
func (p *process) judge(step fix.Step, hadErrTrap bool) {
	if _, isPipeline := step.(*fix.Pipeline); !isPipeline {
		p.pipeStatus, p.leafStatus = nil, p.status
	}
	if simple, ok := step.(*fix.Command); p.status == 0 || p.tested > 0 || p.isUnwinding() || ok && simple.IsStage {
		return
	}
	if hadErrTrap && !p.isWholeJob() {
		p.runTrap("ERR")
	}
	if p.options.errexit && !p.isUnwinding() {
		p.unwind(exiting, p.status)
	}
}

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}

func (p *process) runArithmetic(step *fix.Arithmetic) {
	value, ok := 0, true
	for _, expression := range step.Expressions {
		if value, ok = p.compute(step.Name, expression); !ok {
			break
		}
	}
	if !p.isUnwinding() {
		p.status = statusOf(ok && value != 0)
	}
}

// compute evaluates the expression of a command, where a mistake only fails the command.
func (p *process) compute(command string, expression syntax.ArithmExpr) (value int, ok bool) {
	if p.options.xtrace && expression != nil {
		text := word.ExpressionText(expression)
		if written, ok := p.site.Node.(*syntax.ArithmCmd); ok {
			text = layout.Arithmetic(written)
		}
		if command == "let" {
			p.trace("let " + text)
		} else {
			p.trace("(( " + text + " ))")
		}
	}
	evaluate := p.Arithmetic
	if command == "let" {
		evaluate = p.Let
	}
	value, err := evaluate(expression)
	p.reportArithmetic(command, err)
	return value, err == nil
}

func (p *process) reportArithmetic(command string, err error) {
	if _, isMistake := errors.AsType[*word.ArithmeticError](err); isMistake {
		p.Warn(command + ": " + err.Error())
	} else if err != nil {
		p.abandon(err)
	}
}

func (p *process) runCase(step *fix.Case) {
	p.announce()
	if p.options.xtrace {
		p.trace("case " + word.Source(step.Subject) + " in")
	}
	subject, err := p.Text(step.Subject)
	if err != nil {
		p.abandon(err)
		return
	}
	status, fallsThrough := 0, false
	for _, arm := range step.Arms {
		if !fallsThrough && !p.matchesArm(arm, subject) {
			continue
		}
		if status = 0; len(arm.Stmts) > 0 { // an empty arm leaves $? to the next
			p.interpret(arm.Body)
			status = p.status
		}
		if fallsThrough = arm.Op == syntax.Fallthrough; arm.Op == syntax.Break || p.isUnwinding() {
			break
		}
	}
	if !p.isUnwinding() {
		p.status = status
	}
}

func (p *process) matchesArm(arm fix.Arm, subject string) bool {
	for _, pattern := range arm.Patterns {
		if p.isUnwinding() {
			break
		}
		if source, err := p.Pattern(pattern); err != nil {
			p.abandon(err)
		} else if p.Matches(subject, source) {
			return true
		}
	}
	return false
}

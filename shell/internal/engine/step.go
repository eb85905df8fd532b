package engine

import (
	"errors"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/layout"
	"lx/shell/internal/word"
)

// runStep carries out a step and leaves its status in p.status.
func (p *process) runStep(step fix.Step, args []string) {
	p.checkSignals()
	if p.isUnwinding() {
		return
	}
	site, outer, substitutions := step.Where(), p.site, len(p.substitutions)
	p.site = site
	if site.Tested {
		p.conditionDepth++
	}
	_, hadErrTrap := p.traps["ERR"]
	ownsStatus := p.dispatch(step, args)
	p.endSubstitutions(substitutions)
	p.checkSignals()
	if ownsStatus {
		p.checkStatus(step, hadErrTrap)
	}
	p.site = outer
	if site.Tested {
		p.conditionDepth--
	}
}

// dispatch runs a step. It reports whether the status is the step's own. A loop, say, only passes on
// that of its body, which set -e has seen already.
func (p *process) dispatch(step fix.Step, args []string) (ownsStatus bool) {
	switch step := step.(type) {
	case *fix.Command:
		if step.IsStage { // runPipeline has run the DEBUG trap for it
			p.recordCommand(step.Node)
		} else {
			p.beforeCommand()
		}
		p.runSimple(step, args)
		return true
	case *fix.Test:
		p.beforeCommand()
		p.runTest(step)
		return true
	case *fix.Arithmetic:
		p.beforeCommand()
		p.runArithmetic(step)
		return true
	case *fix.Subshell:
		p.recordCommand(step.Node)
		child := p.fork()
		if p.isWholeJob() { // so that kill $! reaches its traps
			child.pid = p.pid
			child.makeKillable(p.ctx)
		}
		p.status = child.runToExit(func() { child.interpret(step.Body) })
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
	case *fix.ArithmeticFor:
		p.runArithmeticFor(step)
	case *fix.Case:
		p.runCase(step)
	case *fix.Timed:
		p.runTimed(step)
	case *fix.Refusal:
		p.refuse(step.Reason)
	}
	return false
}

// checkStatus records a status in PIPESTATUS, and lets the ERR trap and set -e act on it.
// A trap that the step itself has set, in a function, does not count yet.
func (p *process) checkStatus(step fix.Step, hadErrTrap bool) {
	if _, isPipeline := step.(*fix.Pipeline); !isPipeline {
		p.pipeStatus, p.commandStatus = nil, p.status
	}
	if p.status == 0 || p.conditionDepth > 0 || p.isUnwinding() {
		return
	}
	if simple, ok := step.(*fix.Command); ok && simple.IsStage { // only the whole pipeline's status counts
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
		value, ok = p.compute(step.Name, expression)
		if !ok {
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
		p.abortLine(err)
	}
}

func (p *process) runCase(step *fix.Case) {
	p.beforeCommand()
	if p.options.xtrace {
		p.trace("case " + word.Source(step.Subject) + " in")
	}
	subject, err := p.Text(step.Subject)
	if err != nil {
		p.abortLine(err)
		return
	}
	status, fallsThrough := 0, false
	for _, arm := range step.Arms {
		if !fallsThrough && !p.matchesArm(arm, subject) {
			continue
		}
		status = 0
		if len(arm.Stmts) > 0 { // an empty arm leaves $? to the next
			p.interpret(arm.Body)
			status = p.status
		}
		fallsThrough = arm.Op == syntax.Fallthrough
		if arm.Op == syntax.Break || p.isUnwinding() {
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
			p.abortLine(err)
		} else if p.Matches(subject, source) {
			return true
		}
	}
	return false
}

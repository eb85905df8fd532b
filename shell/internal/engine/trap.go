package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/word"
)

// trap is an action for EXIT, ERR, DEBUG, RETURN or a signal, such as SIGINT.
type trap struct {
	action string
	// inactive marks a trap of an outer shell or function, which is listed but not run.
	inactive bool
}

func (p *process) inherits(condition string) bool {
	switch condition {
	case "ERR":
		return p.options.errtrace
	case "DEBUG", "RETURN":
		return p.options.functrace
	}
	return false
}

func (p *process) trapsOfSubshell() map[string]trap {
	traps := maps.Clone(p.traps)
	for condition, t := range traps {
		t.inactive = t.inactive || t.action != "" && !p.inherits(condition)
		traps[condition] = t
	}
	return traps
}

// hideTraps puts aside the traps that a function does not inherit, until restore.
func (p *process) hideTraps() (restore func()) {
	var hidden []string
	for _, condition := range []string{"ERR", "DEBUG", "RETURN"} {
		if t, isSet := p.traps[condition]; isSet && !t.inactive && !p.inherits(condition) {
			p.traps, hidden = with(p.traps, condition, trap{t.action, true}), append(hidden, condition)
		}
	}
	if hidden == nil {
		return func() {}
	}
	return func() {
		for _, condition := range hidden {
			if t, isSet := p.traps[condition]; isSet {
				p.traps = with(p.traps, condition, trap{action: t.action})
			}
		}
	}
}

// publishTrappedSignals tells kill, which runs in other goroutines, which signals have a trap.
func (p *process) publishTrappedSignals() {
	if p.signals == nil {
		return
	}
	var caught uint32
	for condition, t := range p.traps {
		if sig, err := parseSignal(condition); err == nil && !t.inactive {
			caught |= 1 << sig
		}
	}
	p.signals.caught.Store(caught &^ 1) // signal 0 is not EXIT
}

// runTrap runs a trap's action. $? stays as it was, unless the action exits or returns.
func (p *process) runTrap(condition string) {
	t := p.traps[condition]
	// Within a trap only EXIT and ERR fire, and ERR not within itself.
	mayFire := !p.inTrap || condition == "EXIT" || condition == "ERR" && !p.inErrTrap
	if t.action == "" || t.inactive || !mayFire {
		return
	}
	before := p.inherited
	p.inTrap, p.trapStatus, p.conditionDepth = true, p.status, 0
	p.inErrTrap = p.inErrTrap || condition == "ERR"
	p.evaluate(t.action)
	if !p.isUnwinding() {
		p.status = before.status
	}
	p.pipeStatus, p.commandStatus, p.conditionDepth = before.pipeStatus, before.commandStatus, before.conditionDepth
	p.inTrap, p.inErrTrap, p.trapStatus = before.inTrap, before.inErrTrap, before.trapStatus
}

// beforeCommand records the command that is about to run, and runs the DEBUG trap.
func (p *process) beforeCommand() { p.beforeNode(p.site.Node) }

// beforeNode is beforeCommand for a part of the current step.
func (p *process) beforeNode(node syntax.Node) {
	p.recordCommand(node)
	if p.traps["DEBUG"].action != "" {
		outer := p.site
		p.site = &fix.Site{Node: node} // for LINENO
		p.runTrap("DEBUG")
		p.site = outer
	}
}

// recordCommand sets BASH_COMMAND, which the commands of a trap leave alone.
func (p *process) recordCommand(node syntax.Node) {
	if !p.inTrap {
		p.command = node
	}
}

func (p *process) runExitTrap() {
	if t := p.traps["EXIT"]; t.action == "" || t.inactive {
		return
	}
	if p.ctx.Err() != nil && !errors.Is(context.Cause(p.ctx), sigKill) {
		p.setContext(p.run.ctx)
	}
	p.unwinding = unwinding{}
	p.runTrap("EXIT")
	p.traps = without(p.traps, "EXIT")
}

func parseCondition(text string) (string, error) {
	if upper := strings.ToUpper(text); upper == "ERR" || upper == "DEBUG" || upper == "RETURN" {
		return upper, nil
	}
	sig, err := parseSignal(text)
	if sig == 0 {
		return "EXIT", err
	}
	return sig.Error(), err
}

func trapBuiltin(b *builtin) error {
	flags, err := b.parseFlags("lp")
	switch {
	case err != nil:
		return err
	case flags.has('l'):
		return b.listSignals()
	case flags.has('p') || len(b.args) == 0:
		b.listTraps()
		return nil
	}
	action, conditions := b.args[0], b.args[1:]
	if _, err := parseCondition(action); len(conditions) == 0 && err != nil {
		return usageError("usage: trap [-lp] [[arg] signal_spec ...]")
	} else if len(conditions) == 0 || isDescriptor(action) && action != "-" {
		action, conditions = "-", b.args
	}
	b.traps = maps.Clone(b.traps)
	if b.subshells > 0 && len(b.frames) == 0 {
		maps.DeleteFunc(b.traps, func(_ string, t trap) bool { return t.inactive })
	}
	for _, text := range conditions {
		if condition, err := parseCondition(text); err != nil {
			b.check(err)
		} else if action == "-" {
			delete(b.traps, condition)
		} else {
			b.traps = with(b.traps, condition, trap{action: action})
		}
	}
	b.publishTrappedSignals()
	return nil
}

func (b *builtin) listTraps() {
	conditions := b.args
	if len(conditions) == 0 {
		conditions = slices.Concat(signalNames(), []string{"DEBUG", "ERR", "RETURN"})
	}
	for _, text := range conditions {
		condition, err := parseCondition(text)
		if t, isSet := b.traps[condition]; b.check(err) && isSet {
			b.printf("trap -- %s %s\n", word.SingleQuote(t.action), condition)
		}
	}
}

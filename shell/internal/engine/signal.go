package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// signal is a Linux signal number. As an error it is why a process was cancelled.
type signal int

const (
	sigKill signal = 9
	sigTerm signal = 15
)

func signalNames() []string {
	return strings.Fields(`EXIT HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT
		CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`)
}

func (s signal) String() string { return signalNames()[s] }
func (s signal) Error() string  { return "SIG" + s.String() }
func (s signal) status() int    { return 128 + int(s) }

func parseSignal(text string) (signal, error) {
	names := signalNames()
	n, err := strconv.Atoi(text)
	if err != nil {
		n = slices.Index(names, strings.TrimPrefix(strings.ToUpper(text), "SIG"))
	}
	if n < 0 || n >= len(names) {
		return 0, errors.New(text + ": invalid signal specification")
	}
	return signal(n), nil
}

func (s signal) isHarmless() bool {
	return s == 0 || slices.Contains([]string{"CHLD", "CONT", "URG", "WINCH"}, s.String())
}

func (s signal) suspends() bool {
	return slices.Contains([]string{"STOP", "TSTP", "TTIN", "TTOU"}, s.String())
}

// signals is the part of a process that other goroutines may touch.
type signals struct {
	cancel  context.CancelCauseFunc
	caught  atomic.Uint32 // a bit for each signal with a trap
	pending atomic.Uint32
	wake    chan struct{}
}

func (p *process) makeKillable(parent context.Context) {
	ctx, cancel := context.WithCancelCause(parent)
	p.setContext(ctx)
	p.signals = &signals{cancel: cancel, wake: make(chan struct{}, 1)}
	p.publishTrappedSignals()
	p.run.killable.Store(p.pid, p.signals)
}

func (s *signals) send(sig signal) {
	if bit := uint32(1) << sig; s.caught.Load()&bit != 0 && sig != sigKill {
		s.pending.Or(bit)
		notify(s.wake)
	} else if !sig.isHarmless() {
		s.cancel(sig)
	}
}

// checkSignals starts the exit of a process that has been killed or
// cancelled, and runs the traps of signals that have come.
func (p *process) checkSignals() {
	if p.ctx.Err() != nil {
		sig, wasKilled := errors.AsType[signal](context.Cause(p.ctx))
		if !wasKilled {
			sig = sigTerm
		}
		p.unwind(exiting, sig.status())
		return
	}
	if p.signals == nil || p.signals.pending.Load() == 0 || p.inTrap {
		return
	}
	pending := p.signals.pending.Swap(0)
	for sig := range signal(32) {
		if pending&(1<<sig) != 0 {
			p.runTrap(sig.Error())
		}
	}
}

func kill(b *builtin) (err error) {
	sig := sigTerm
	if len(b.args) > 0 && strings.HasPrefix(b.args[0], "-") {
		spec := b.args[0][1:]
		b.args = b.args[1:]
		switch {
		case spec == "l" || spec == "L":
			return b.listSignals()
		case spec == "-":
			spec = "TERM"
		case (spec == "s" || spec == "n") && len(b.args) > 0:
			spec, b.args = b.args[0], b.args[1:]
		}
		if sig, err = parseSignal(spec); err != nil {
			return err
		}
	}
	b.args = slices.DeleteFunc(slices.Clone(b.args), func(arg string) bool { return arg == "--" })
	if len(b.args) == 0 {
		return usageError("usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]")
	}
	if sig.suspends() {
		return errors.New(sig.Error() + ": jobs cannot be suspended in this shell")
	}
	for _, target := range b.args {
		b.check(b.sendSignal(target, sig))
	}
	return nil
}

func (b *builtin) sendSignal(target string, sig signal) error {
	pid, err := strconv.Atoi(target)
	if strings.HasPrefix(target, "%") {
		j, err := b.findJob(target)
		if err != nil {
			return err
		}
		pid = j.pid
	} else if err != nil {
		return errors.New(target + ": arguments must be process or job IDs")
	}
	if pid == 0 {
		pid = b.shellPID
	}
	if pid == b.pid && b.signals == nil {
		b.makeKillable(b.ctx)
	}
	found, isAlive := b.run.killable.Load(max(pid, -pid))
	if !isAlive {
		return errors.New("(" + strconv.Itoa(pid) + ") - No such process")
	}
	found.(*signals).send(sig)
	return nil
}

func (b *builtin) listSignals() error {
	names := signalNames()
	for n := 1; len(b.args) == 0 && n < len(names); n++ {
		separator := "\t"
		if n%5 == 0 || n == len(names)-1 {
			separator = "\n"
		}
		b.printf("%2d) SIG%s%s", n, names[n], separator)
	}
	for _, arg := range b.args {
		if n := atoi(arg); n > 128 {
			arg = strconv.Itoa(n - 128)
		}
		switch sig, err := parseSignal(arg); {
		case err != nil:
			b.check(err)
		case isDescriptor(arg):
			b.println(sig.String())
		default:
			b.println(strconv.Itoa(int(sig)))
		}
	}
	return nil
}

// Interrupted returns an error once the process has been told to stop.
func (p *process) Interrupted() error { return p.ctx.Err() }

package basic

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var sleepCommand = command.Command{
	Name: "sleep", Usage: "NUMBER[smhd]...", Summary: "wait for a time",
	New: func() command.Program { return command.Func(sleep) },
}

var timeoutCommand = command.Command{
	Name: "timeout", Usage: "[OPTION]... DURATION COMMAND [ARG]...", Summary: "run a command with a time limit",
	Details: "The status is 124 if the time ran out. A DURATION of 0 is no limit.",
	Failure: statusCannotStart, New: command.New[timeout],
}

const (
	statusTimedOut = 124
	// statusCannotStart is for trouble in a command that runs another.
	statusCannotStart = 125
	statusSignalBase  = 128
	signalKill        = 9
	signalTerminate   = 15
)

func parseSeconds(text string) (float64, error) {
	number, suffix, _ := cformat.ScanLong(text)
	unit := slices.Index([]string{"", "s", "m", "h", "d"}, suffix)
	if unit < 0 || suffix == text || number.NaN || number.Sign() < 0 {
		return 0, command.Usagef("invalid time interval %s", filter.Quote(text))
	}
	return number.Double() * []float64{1, 1, 60, 3600, 86400}[unit], nil
}

func duration(seconds float64) time.Duration {
	return time.Duration(min(math.Ceil(seconds*float64(time.Second)), math.MaxInt64/2))
}

func sleep(ctx context.Context, c *command.Call) error {
	if len(c.Args) == 0 {
		return command.Usagef("missing operand")
	}
	total := 0.0
	for _, arg := range c.Args {
		seconds, err := parseSeconds(arg)
		if err != nil {
			return err
		}
		total += seconds
	}
	select {
	case <-time.After(duration(total)):
	case <-ctx.Done():
	}
	return nil
}

type timeout struct {
	signal                  int
	preserveStatus, verbose bool
}

func signalNames() []string {
	return strings.Fields("0 HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM")
}

func (t *timeout) Flags(set *option.Set) {
	t.signal, set.StopAtOperand = signalTerminate, true
	set.Value("-s, --signal=SIGNAL", "end the command as SIGNAL would, not TERM", func(value string) error {
		names := signalNames()
		var err error
		if t.signal, err = strconv.Atoi(value); err != nil {
			t.signal = slices.Index(names, strings.TrimPrefix(strings.ToUpper(value), "SIG"))
		}
		if t.signal < 1 || t.signal >= len(names) {
			return command.Usagef("%s: invalid signal", filter.Quote(value))
		}
		return nil
	})
	set.Bool(&t.preserveStatus, "--preserve-status", "exit with the command's status, even when time runs out")
	set.Bool(&t.verbose, "-v, --verbose", "say so when time runs out")
	set.Ignore("-k, --kill-after=DURATION", "no effect: no command outlasts the first signal")
	set.Ignore("--foreground", "no effect")
}

func (t *timeout) Run(ctx context.Context, c *command.Call) error {
	if len(c.Args) < 2 {
		return command.Usagef("missing operand")
	}
	seconds, err := parseSeconds(c.Args[0])
	if err != nil {
		return err
	}
	if seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, duration(seconds))
		defer cancel()
	}
	status, err := c.Exec(ctx, command.Child{Args: c.Args[1:]})
	switch {
	case ctx.Err() != nil:
		if t.verbose {
			c.Warnf("sending signal %s to command %s", signalNames()[t.signal], filter.Quote(c.Args[1]))
		}
		if status = statusTimedOut; t.preserveStatus || t.signal == signalKill {
			status = statusSignalBase + t.signal
		}
	case err != nil:
		c.Warnf("failed to run command %s: %v", filter.Quote(c.Args[1]), err)
	}
	return command.Exit(status)
}

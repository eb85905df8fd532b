package engine

import (
	"fmt"
	"strings"
	"time"

	"lx/shell/internal/fix"
)

// runTimed reports the time that passed. Processor time is not known for one shell of many.
func (p *process) runTimed(step *fix.Timed) {
	start := time.Now()
	p.interpret(step.Body)
	format, isSet := p.Lookup("TIMEFORMAT").Value()
	if step.POSIX {
		format = "real %2R\nuser %2U\nsys %2S"
	} else if !isSet {
		format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	}
	if format != "" {
		p.printError(formatTimes(format, time.Since(start)) + "\n")
	}
}

func formatTimes(format string, elapsed time.Duration) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		text.WriteString(before)
		digits := 3
		if rest != "" && '0' <= rest[0] && rest[0] <= '9' {
			digits, rest = min(int(rest[0]-'0'), 3), rest[1:]
		}
		rest, long := strings.CutPrefix(rest, "l")
		if !found || rest == "" {
			return text.String()
		}
		shown := time.Duration(0)
		if rest[0] == 'R' {
			shown = elapsed
		}
		format = rest[1:]
		switch {
		case rest[0] == '%':
			text.WriteByte('%')
		case long:
			fmt.Fprintf(&text, "%dm%.*fs", shown/time.Minute, digits, (shown % time.Minute).Seconds())
		default:
			fmt.Fprintf(&text, "%.*f", digits, shown.Seconds())
		}
	}
}

package awk

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"time"

	"lx/commands/internal/awk/syntax"
	"lx/commands/internal/cformat"
	"lx/commands/internal/clock"
)

// mathBuiltin compiles the functions of numbers, bits and time.
func (c *compiler) mathBuiltin(n *syntax.Node) func() float64 {
	m, args := c.machine, n.Kids
	switch n.Text {
	case "int":
		x := c.number(args[0])
		return func() float64 { return math.Trunc(x()) }
	case "sin", "cos", "exp", "log", "sqrt":
		return c.realFunction(n.Text, c.number(args[0]))
	case "atan2":
		y, x := c.number(args[0]), c.number(args[1])
		return func() float64 { return math.Atan2(y(), x()) }
	case "rand":
		return m.rand
	case "srand":
		seed := c.numberOrNow(n, 0)
		return func() (previous float64) {
			next := math.Trunc(seed())
			previous, m.seed, m.random = m.seed, next, nil
			return previous
		}
	case "strtonum":
		operand := c.value(args[0])
		return func() float64 { return anyBase(operand()) }
	case "systime":
		return systime
	case "mktime":
		fields, utc := c.text(args[0]), optional(n, 1, c.condition, false)
		return func() float64 { return mktime(fields(), m.zone(utc())) }
	}
	return c.bitFunction(n.Text, compileEach(args, c.number))
}

func (c *compiler) realFunction(name string, operand func() float64) func() float64 {
	m, apply := c.machine, map[string]func(float64) float64{"sin": math.Sin, "cos": math.Cos, "exp": math.Exp, "log": math.Log, "sqrt": math.Sqrt}[name]
	needsPositive := name == "log" || name == "sqrt"
	return func() float64 {
		x := operand()
		if x < 0 && needsPositive {
			m.warnf("%s: received negative argument %g", name, x)
		}
		return withSignOfC(apply(x))
	}
}

func (m *machine) rand() float64 {
	if m.random == nil {
		m.random = rand.New(rand.NewPCG(math.Float64bits(m.seed), 0))
	}
	return m.random.Float64()
}

func anyBase(v value) float64 {
	digits := strings.TrimLeft(v.text, cformat.Spaces)
	if _, isNumber := v.numeric(); !isNumber && strings.HasPrefix(v.text, "0") || isNumber && strings.HasPrefix(digits, "0") {
		return syntax.NumberPrefix(digits)
	}
	return v.toNumber()
}

func (c *compiler) bitFunction(name string, operands []func() float64) func() float64 {
	m := c.machine
	natural := func(operand func() float64) uint64 {
		x := operand()
		if x < 0 {
			m.fatalf("%s: negative values are not allowed", name)
		}
		return uint64(x)
	}
	return func() float64 {
		result := natural(operands[0])
		for _, operand := range operands[1:] {
			switch next := natural(operand); name {
			case "and":
				result &= next
			case "or":
				result |= next
			case "xor":
				result ^= next
			case "lshift":
				result <<= next
			case "rshift":
				result >>= next
			}
		}
		if name == "compl" {
			result = ^result
		}
		// As in gawk, high bits go until the rest fits a double.
		const mantissaBits = 53
		return float64(result & (1<<(mantissaBits+bits.TrailingZeros64(result)) - 1))
	}
}

func systime() float64 { return float64(time.Now().Unix()) }

func (c *compiler) numberOrNow(call *syntax.Node, i int) func() float64 {
	if i < len(call.Kids) {
		return c.number(call.Kids[i])
	}
	return systime
}

func (m *machine) zone(utc bool) *time.Location {
	name := m.call.Getenv("TZ")
	if environ := m.globals["ENVIRON"]; environ != nil && environ.isArray() {
		if name = ""; environ.array.find(textKey("TZ")) != nil {
			name = environ.array.find(textKey("TZ")).text
		}
	}
	if utc {
		return time.UTC
	}
	if m.location == nil || m.location.String() != name {
		var err error
		m.location, err = clock.Zone(name)
		m.check(err)
	}
	return m.location
}

func mktime(fields string, zone *time.Location) float64 {
	var year, month, day, hour, minute, second int
	if _, err := fmt.Sscanf(strings.Join(strings.Fields(fields), " "), "%d %d %d %d %d %d", &year, &month, &day, &hour, &minute, &second); err != nil {
		return -1
	}
	return float64(time.Date(year, time.Month(month), day, hour, minute, second, 0, zone).Unix())
}

func (c *compiler) strftime(n *syntax.Node) func() string {
	m, seconds, utc := c.machine, c.numberOrNow(n, 1), optional(n, 2, c.condition, false)
	format := func() string { return m.element(m.procinfo, textKey("strftime")).text }
	if len(n.Kids) > 0 {
		format = c.text(n.Kids[0])
	}
	return func() string {
		formatted := clock.Format(format(), time.Unix(int64(toInt(seconds())), 0).In(m.zone(utc())))
		m.charge(len(formatted))
		return formatted
	}
}

package sorting

import (
	"errors"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

// pairing is what comm and join share: two inputs that should be sorted. Unless
// told otherwise, they complain of disorder only once a line has had no partner.
type pairing struct {
	terminator             byte
	strict, lax            bool
	seenUnpaired, disorder bool
	warned                 [2]bool
}

func (p *pairing) declare(set *option.Set) {
	set.Func("--check-order", "stop at the first line that is out of order", func() { p.strict, p.lax = true, false })
	set.Func("--nocheck-order", "do not check the order", func() { p.strict, p.lax = false, true })
	filter.Terminator(set, &p.terminator)
}

// read passes the two operands to walk.
func (p *pairing) read(c *command.Call, walk func(first, second *command.Input) error) error {
	if err := filter.Operands(c.Args, 2, 2); err != nil {
		return err
	}
	err := filter.Read(c, c.Args[0], func(first *command.Input) error {
		return filter.Read(c, c.Args[1], func(second *command.Input) error { return walk(first, second) })
	})
	if err == nil && p.disorder {
		return errors.New("input is not in sorted order")
	}
	return err
}

// checks reports whether the order of a side's lines matters now.
func (p *pairing) checks(side int) bool {
	return !p.lax && (p.strict || p.seenUnpaired) && !p.warned[side]
}

// outOfOrder warns, or returns the complaint if it ends the command.
func (p *pairing) outOfOrder(c *command.Call, side int, complaint error) error {
	if p.strict {
		return complaint
	}
	c.Warnf("%v", complaint)
	p.warned[side], p.disorder = true, true
	return nil
}

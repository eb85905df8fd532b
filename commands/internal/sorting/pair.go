package sorting

import (
	"errors"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

// read passes the two operands to walk.
func (p *pairing) read(c *command.Call, walk func(first, second *command.Input) error) error {
	if err := filter.Operands(c.Args, 2, 2); err != nil {
		return err
	}
	err := filter.Read(c, c.Args[0], func(first *command.Input) error {
		return filter.Read(c, c.Args[1], func(second *command.Input) error { return walk(first, second) })
	})
	if err == nil && (p.unsorted[0] || p.unsorted[1]) {
		return errors.New("input is not in sorted order")
	}
	return err
}

// orderCheck is what to do about a line that is out of order.
type orderCheck uint8

const (
	// warnOnceUnpaired lets disorder pass while every line has had a partner, since it has done no harm.
	warnOnceUnpaired orderCheck = iota
	stopAtDisorder
	ignoreDisorder
)

// pairing is what comm and join share: two inputs that should be sorted.
type pairing struct {
	terminator   byte
	check        orderCheck
	seenUnpaired bool
	unsorted     [2]bool
}

func (p *pairing) declare(set *option.Set) {
	option.Choice(set, &p.check, stopAtDisorder, "--check-order", "stop at the first line that is out of order")
	option.Choice(set, &p.check, ignoreDisorder, "--nocheck-order", "do not check the order")
	filter.Terminator(set, &p.terminator)
}

// checks reports whether the order of a side's lines matters now.
func (p *pairing) checks(side int) bool {
	if p.check == warnOnceUnpaired {
		return p.seenUnpaired && !p.unsorted[side]
	}
	return p.check == stopAtDisorder
}

// outOfOrder warns, or returns the complaint if it ends the command.
func (p *pairing) outOfOrder(c *command.Call, side int, complaint error) error {
	p.unsorted[side] = true
	if p.check == stopAtDisorder {
		return complaint
	}
	c.Warnf("%v", complaint)
	return nil
}

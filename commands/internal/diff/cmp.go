package diff

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/vfs"
)

type byteComparer struct {
	showBytes, listAll, silent bool
	skips                      [2]int
	limit                      int
}

func (b *byteComparer) Flags(set *option.Set) {
	b.limit = math.MaxInt
	set.Bool(&b.showBytes, "-b, -c, --print-bytes", "show each side's byte too")
	set.Value("-i, --ignore-initial=SKIP", "skip SKIP bytes of both files, or SKIP1:SKIP2", func(value string) error {
		first, second, found := strings.Cut(value, ":")
		if !found {
			second = first
		}
		return b.setSkips([]string{first, second})
	})
	set.Bool(&b.listAll, "-l, --verbose", "list every byte that differs")
	set.Value("-n, --bytes=LIMIT", "stop after LIMIT bytes", func(value string) (err error) {
		b.limit, err = filter.ParseSize(value, "--bytes value")
		return err
	})
	set.Bool(&b.silent, "-s, --quiet, --silent", "only set the status")
}

func (b *byteComparer) setSkips(values []string) (err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		b.skips[i], err = filter.ParseSize(values[i], "--ignore-initial value")
	}
	return err
}

func (b *byteComparer) Run(_ context.Context, c *command.Call) error {
	if b.listAll && b.silent {
		return command.Usagef("options -l and -s are incompatible")
	}
	if err := filter.Operands(c.Args, 1, 4); err != nil {
		return err
	}
	if err := b.setSkips(c.Args[min(2, len(c.Args)):]); err != nil {
		return err
	}
	names := append(c.Args, "-")[:2]
	var inputs [2]*command.Input
	for i, name := range names {
		in, err := c.Open(name)
		if err != nil && b.silent {
			return command.Exit(statusTrouble)
		} else if err != nil {
			c.Failf("%s: %v", name, err)
			return nil
		}
		defer in.Close()
		for left := b.skips[i]; left > 0 && len(in.Peek(1)) > 0; {
			step := min(left, len(in.Peek(1)))
			in.Discard(step)
			left -= step
		}
		inputs[i] = in
	}
	if inputs[0] == inputs[1] {
		return nil
	}
	return b.compare(c, inputs[0], inputs[1])
}

func (b *byteComparer) compare(c *command.Call, first, second *command.Input) error {
	const blockSize = 4096
	offset, line, atLineStart, width := 0, 1, true, b.offsetWidth(c, first.Name, second.Name)
	for offset < b.limit {
		left, right := first.Peek(1), second.Peek(1)
		size := min(len(left), len(right), b.limit-offset, blockSize)
		if size == 0 {
			return b.reportEnd(c, first, second, offset, line, atLineStart)
		}
		for i, same := 0, bytes.Equal(left[:size], right[:size]); i < size && !same; i++ {
			if left[i] == right[i] {
				continue
			}
			if c.Status = statusDiffer; b.listAll {
				c.Out.Int(int64(offset+i+1), width)
				c.Out.Println(b.describe(left[i], right[i]))
				continue
			}
			if !b.silent {
				line += bytes.Count(left[:i], newline)
				c.Out.Printf("%s %s differ: byte %d, line %d%s\n", first.Name, second.Name, offset+i+1, line, b.describe(left[i], right[i]))
			}
			return nil
		}
		offset, line, atLineStart = offset+size, line+bytes.Count(left[:size], newline), left[size-1] == '\n'
		first.Discard(size)
		second.Discard(size)
	}
	return nil
}

// offsetWidth is the width of the largest offset that -l can list.
func (b *byteComparer) offsetWidth(c *command.Call, names ...string) int {
	largest := b.limit
	for i, name := range names {
		if info, err := c.FS.Stat(name); b.listAll && err == nil && info.Mode().IsRegular() {
			size, _ := vfs.Size(info) // Reading reports the same failure.
			largest = min(largest, int(size)-b.skips[i])
		}
	}
	return len(strconv.Itoa(largest))
}

func (b *byteComparer) describe(left, right byte) string {
	switch {
	case b.listAll && b.showBytes:
		return fmt.Sprintf(" %3o %-4s %3o %s", left, visible(left), right, visible(right))
	case b.listAll:
		return fmt.Sprintf(" %3o %3o", left, right)
	case b.showBytes:
		return fmt.Sprintf(" is %3o %s %3o %s", left, visible(left), right, visible(right))
	}
	return ""
}

func visible(b byte) []byte { return filter.AppendVisible(nil, b) }

func (b *byteComparer) reportEnd(c *command.Call, shorter, longer *command.Input, offset, line int, atLineStart bool) error {
	if len(shorter.Peek(1)) > 0 {
		shorter, longer = longer, shorter
	}
	for _, in := range []*command.Input{shorter, longer} {
		if in.Err() != nil {
			return filter.Named(in.Name, in.Err())
		}
	}
	if len(longer.Peek(1)) == 0 {
		return nil
	}
	switch c.Status = statusDiffer; {
	case b.silent:
	case offset == 0:
		c.Warnf("EOF on %s which is empty", shorter.Name)
	case b.listAll:
		c.Warnf("EOF on %s after byte %d", shorter.Name, offset)
	case atLineStart:
		c.Warnf("EOF on %s after byte %d, line %d", shorter.Name, offset, line-1)
	default:
		c.Warnf("EOF on %s after byte %d, in line %d", shorter.Name, offset, line)
	}
	return nil
}

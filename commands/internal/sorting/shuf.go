package sorting

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var shufCommand = command.Command{
	Name: "shuf", Usage: "[OPTION]... [FILE]", Summary: "print lines in random order", New: command.New[shuf],
}

type shuf struct {
	echo, ranged, repeat bool
	low, high, most      int
	output, source       string
	terminator           byte
	random               *rand.Rand
}

const unlimited = math.MaxInt

func (s *shuf) Flags(set *option.Set) {
	s.most = unlimited
	set.Bool(&s.echo, "-e, --echo", "take the operands as the lines")
	set.Value("-i, --input-range=LOW-HIGH", "take the numbers from LOW to HIGH as the lines", func(value string) (err error) {
		low, high, _ := strings.Cut(value, "-")
		var lowErr, highErr error
		s.low, lowErr = strconv.Atoi(low)
		s.high, highErr = strconv.Atoi(high)
		if s.ranged = true; lowErr != nil || highErr != nil || s.high < s.low-1 || s.high-s.low == math.MaxInt {
			return fmt.Errorf("invalid input range: %s", filter.Quote(value))
		}
		return nil
	})
	set.Value("-n, --head-count=N", "print at most N lines", func(value string) error {
		most, err := filter.ParseInt(value, 0, "invalid line count")
		s.most = min(s.most, most)
		return err
	})
	set.String(&s.output, "-o, --output=FILE", "write to FILE, which may be the input")
	set.String(&s.source, "--random-source=FILE", "let the start of FILE decide the order")
	set.Bool(&s.repeat, "-r, --repeat", "let a line be chosen again")
	filter.Terminator(set, &s.terminator)
}

func (s *shuf) Run(ctx context.Context, c *command.Call) error {
	s.random = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	if s.source != "" {
		if err := filter.Read(c, s.source, s.seed); err != nil {
			return err
		}
	}
	return s.shuffle(ctx, c)
}

// seed makes the order depend only on the start of a source, which may be endless.
func (s *shuf) seed(in *command.Input) error {
	const seedBytes = 4096
	start, err := io.ReadAll(io.LimitReader(in, seedBytes))
	if err != nil {
		return filter.Named(in.Name, err)
	}
	if len(start) == 0 {
		return fmt.Errorf("%s: end of file", filter.Quote(in.Name))
	}
	s.random = rand.New(rand.NewChaCha8(sha256.Sum256(start)))
	return nil
}

func (s *shuf) shuffle(ctx context.Context, c *command.Call) error {
	count, line, err := s.lines(c)
	if err != nil {
		return err
	} else if s.repeat && count == 0 && s.most > 0 {
		return errors.New("no lines to repeat")
	}
	var chosen []int
	if !s.repeat {
		s.most = min(s.most, count)
		chosen = s.choose(c, count)
	}
	return filter.WriteFile(ctx, c, s.output, filter.Replace, func(out *command.Output) error {
		for i := range s.most {
			if s.repeat {
				out.Bytes(line(s.random.IntN(count)))
			} else {
				out.Bytes(line(chosen[i]))
			}
			out.Byte(s.terminator)
		}
		return nil
	})
}

// lines returns how many lines there are, and a way to get each.
func (s *shuf) lines(c *command.Call) (count int, line func(int) []byte, err error) {
	switch {
	case s.echo && s.ranged:
		return 0, nil, command.Usagef("cannot combine -e and -i options")
	case s.echo:
		return len(c.Args), func(i int) []byte { return []byte(c.Args[i]) }, nil
	case s.ranged:
		digits := make([]byte, 0, 20)
		return s.high - s.low + 1, func(i int) []byte { return strconv.AppendInt(digits, int64(s.low+i), 10) }, filter.Operands(c.Args, 0, 0)
	}
	var held [][]byte
	err = filter.Sole(c, func(in *command.Input) error {
		// Only a sample of a stream is held.
		size := unlimited
		if !s.repeat && filter.Size(c, in.Name) == filter.Unsized {
			size = s.most
		}
		if s.most > 0 {
			held = s.sample(c, in, size)
		}
		return nil
	})
	return len(held), func(i int) []byte { return held[i] }, err
}

// sample holds at most size lines, and gives every line the same chance to be among them.
func (s *shuf) sample(c *command.Call, in *command.Input, size int) (held [][]byte) {
	seen := 0
	for line := range in.Lines(s.terminator) {
		seen++
		if len(held) < size {
			c.Reserve(len(line) + recordCost)
			held = append(held, bytes.Clone(line))
		} else if i := s.random.IntN(seen); i < size {
			c.Release(len(held[i]))
			c.Reserve(len(line))
			held[i] = bytes.Clone(line)
		}
	}
	return held
}

// choose returns the start of a shuffle of count indexes. Those beyond it are held only once moved.
func (s *shuf) choose(c *command.Call, count int) []int {
	size := count
	if count/8 > s.most {
		size = s.most
	}
	c.Reserve(min(size, math.MaxInt/recordCost) * recordCost)
	order, moved := make([]int, size), map[int]int{}
	for i := range order {
		order[i] = i
	}
	for i := range s.most {
		if other := i + s.random.IntN(count-i); other < size {
			order[i], order[other] = order[other], order[i]
		} else {
			order[i], moved[other] = cmp.Or(moved[other], other+1)-1, order[i]+1
		}
	}
	return order
}

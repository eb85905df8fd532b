package text

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var splitCommand = command.Command{
	Name: "split", Usage: "[OPTION]... [FILE [PREFIX]]", Summary: "cut a file into pieces named xaa, xab and so on",
	Details: `CHUNKS is N for N pieces of equal size, l/N to keep lines whole, or r/N to deal lines out in
turn. With K/N in place of N, only piece K is made, and is printed.`,
	New: command.New[split],
}

type split struct {
	names pieceNames
	// method is the letter of the flag that gave size.
	method             byte
	size               int
	chunking           string
	only               int
	terminator         byte
	skipEmpty, verbose bool
	filterScript       string
}

func (s *split) Flags(set *option.Set) {
	s.terminator, s.size, s.names.digits = '\n', 1000, "abcdefghijklmnopqrstuvwxyz"
	sized := func(method byte, what string) func(string) error {
		return func(value string) (err error) {
			if s.method != 0 {
				return command.Usagef("cannot split in more than one way")
			}
			switch s.method = method; method {
			case 'n':
				return s.setChunks(value)
			case 'l':
				s.size, err = filter.ParseInt(value, 1, what)
			default:
				if s.size, err = filter.ParseSize(value, what); err == nil && s.size == 0 {
					err = fmt.Errorf("%s: %s", what, filter.Quote(value))
				}
			}
			return err
		}
	}
	filter.Int(set, &s.names.length, 0, "-a, --suffix-length=N", "use suffixes of N characters, not 2", "invalid suffix length")
	set.String(&s.names.ending, "--additional-suffix=TEXT", "end each name with TEXT")
	set.Value("-b, --bytes=SIZE", "put SIZE bytes in each piece", sized('b', "invalid number of bytes"))
	set.Value("-C, --line-bytes=SIZE", "put at most SIZE bytes of whole lines in each piece", sized('C', "invalid number of bytes"))
	s.names.declare(set, "0123456789", "-d", "--numeric-suffixes[=FROM]", "decimal")
	s.names.declare(set, "0123456789abcdef", "-x", "--hex-suffixes[=FROM]", "hexadecimal")
	set.Bool(&s.skipEmpty, "-e, --elide-empty-files", "with -n, make no empty piece")
	set.String(&s.filterScript, "--filter=COMMAND", "give each piece to COMMAND, with its name in $FILE")
	set.Value("-l, --lines=N", "put N lines in each piece, not 1000", sized('l', "invalid number of lines"))
	set.Value("-NUM", "", sized('l', "invalid number of lines"))
	set.Value("-n, --number=CHUNKS", "make a given number of pieces", sized('n', ""))
	set.Value("-t, --separator=CHAR", `lines end with CHAR; \0 is NUL`, func(value string) error {
		if value == `\0` {
			value = "\x00"
		} else if len(value) != 1 {
			return fmt.Errorf("the separator must be one byte, not %s", filter.Quote(value))
		}
		s.terminator = value[0]
		return nil
	})
	set.Ignore("-u, --unbuffered", "")
	set.Bool(&s.verbose, "--verbose", "name each piece as it is made")
}

func (s *split) setChunks(value string) (err error) {
	if strings.HasPrefix(value, "l/") || strings.HasPrefix(value, "r/") {
		s.chunking, value = value[:1], value[2:]
	}
	only, count, hasOnly := strings.Cut(value, "/")
	if !hasOnly {
		count = only
	}
	if s.size, err = filter.ParseInt(count, 1, "invalid number of chunks"); err == nil && hasOnly {
		if s.only, err = filter.ParseInt(only, 1, "invalid chunk number"); s.only > s.size {
			err = fmt.Errorf("invalid chunk number: %s", filter.Quote(only))
		}
	}
	return err
}

func (s *split) Run(ctx context.Context, c *command.Call) error {
	s.names.prefix = "x"
	if len(c.Args) > 1 {
		s.names.prefix = c.Args[1]
	}
	pieces := 0
	if s.method == 'n' {
		pieces = s.size
	}
	if err := cmp.Or(filter.Operands(c.Args, 0, 2), s.names.start(pieces)); err != nil {
		return err
	}
	return filter.Read(c, filter.Operand(c.Args, 0, "-"), func(in *command.Input) error {
		if s.method == 'n' {
			return s.makeChunks(ctx, c, in)
		}
		for len(in.Peek(1)) > 0 {
			if err := s.write(ctx, c, in, func(take func([]byte)) { s.takePiece(in, take) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *split) takePiece(in *command.Input, take func([]byte)) {
	part := excerpt{inBytes: s.method == 'b' || s.method == 'C', terminator: s.terminator}
	size := s.size
	if s.method == 'C' {
		if held := in.Peek(size); len(held) >= size {
			size = cmp.Or(bytes.LastIndexByte(held[:size], s.terminator)+1, size)
		}
	}
	part.takeFirst(in, size, take)
}

func (s *split) makeChunks(ctx context.Context, c *command.Call, in *command.Input) error {
	data := in.All()
	var dealt [][]byte
	if s.chunking == "r" {
		dealt = s.deal(c, data)
	}
	start, share := 0, max(len(data)/s.size, 1)
	for i := 0; i < s.size && in.Err() == nil; i++ {
		c.Checkpoint()
		end := s.chunkEnd(data, start, (i+1)*share, i == s.size-1)
		chunk := data[start:end]
		if start = end; s.chunking == "r" {
			if chunk = nil; i < len(dealt) {
				chunk = dealt[i]
			}
		}
		if s.only == i+1 {
			c.Out.Bytes(chunk)
			break
		} else if s.only > 0 || s.skipEmpty && len(chunk) == 0 {
			continue
		}
		if err := s.write(ctx, c, in, func(take func([]byte)) { take(chunk) }); err != nil {
			return err
		}
	}
	return nil
}

// chunkEnd is where the chunk that should end at goal does.
func (s *split) chunkEnd(data []byte, start, goal int, isLast bool) int {
	switch {
	case isLast || goal >= len(data):
		return len(data)
	case s.chunking != "l":
		return goal
	case goal <= start:
		return start
	}
	size, _ := firstLines(data[goal-1:], 1, s.terminator)
	return goal - 1 + size
}

func (s *split) deal(c *command.Call, data []byte) (hands [][]byte) {
	c.Reserve(len(data))
	for i := 0; len(data) > 0; i = (i + 1) % s.size {
		if i == len(hands) {
			hands = append(hands, nil)
		}
		size, _ := firstLines(data, 1, s.terminator)
		hands[i], data = append(hands[i], data[:size]...), data[size:]
	}
	return hands
}

// write makes the next piece from what fill passes on.
func (s *split) write(ctx context.Context, c *command.Call, in *command.Input, fill func(take func([]byte))) error {
	name, ok := s.names.next()
	switch {
	case !ok:
		return errors.New("output file suffixes exhausted")
	case s.filterScript != "":
		return s.runFilter(ctx, c, name, fill)
	case in.Name != "-" && c.FS.Abs(name) == c.FS.Abs(in.Name):
		return fmt.Errorf("%s would overwrite input; aborting", command.Quote(name))
	case s.verbose:
		c.Out.Println("creating file " + command.Quote(name))
	}
	return filter.WriteFile(ctx, c, name, filter.Replace, func(out *command.Output) error {
		fill(out.Bytes)
		return nil
	})
}

func (s *split) runFilter(ctx context.Context, c *command.Call, name string, fill func(take func([]byte))) error {
	if s.verbose {
		c.Out.Println("executing with FILE=" + command.QuoteIfNeeded(name))
	}
	var piece []byte
	fill(func(p []byte) {
		c.Reserve(len(p))
		piece = append(piece, p...)
	})
	defer c.Release(len(piece))
	env := []string{"FILE=" + name}
	for variable, value := range c.Env.All() {
		if variable != "FILE" {
			env = append(env, variable+"="+value)
		}
	}
	status, err := c.Exec(ctx, command.Child{Args: []string{"sh", "-c", s.filterScript}, Stdin: bytes.NewReader(piece), Env: env})
	if err == nil && status != 0 {
		c.Warnf("with FILE=%s, exit %d from command: %s", command.QuoteIfNeeded(name), status, s.filterScript)
		return command.Exit(status)
	}
	return err
}

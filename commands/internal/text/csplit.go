package text

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/regex"
)

var csplitCommand = command.Command{
	Name: "csplit", Usage: "[OPTION]... FILE PATTERN...", Summary: "cut a file at given lines into xx00, xx01 and so on",
	Details: `A PATTERN is a line number, /REGEX/[OFFSET] to cut before a matching line, or %REGEX%[OFFSET]
to skip to one. {N} repeats the pattern before it N times, and {*} as often as it can.`,
	New: command.New[csplit],
}

type csplit struct {
	prefix, format                    string
	digits                            int
	keep, quiet, skipEmpty, dropMatch bool

	lines [][]byte
	// taken lines are in a piece or skipped, and searches start after searched lines.
	taken, searched int
	made            []string
}

// cutPoint is a pattern. It is a line number unless re is set.
type cutPoint struct {
	text            string
	re              *regex.Regexp
	skips           bool
	number, repeats int
}

const forever = math.MaxInt

func (s *csplit) Flags(set *option.Set) {
	s.prefix, s.digits = "xx", 2
	set.String(&s.format, "-b, --suffix-format=FORMAT", "number the pieces with a printf format, not %02d")
	set.String(&s.prefix, "-f, --prefix=PREFIX", "start names with PREFIX, not xx")
	set.Bool(&s.keep, "-k, --keep-files", "keep the pieces after an error")
	set.Bool(&s.dropMatch, "--suppress-matched", "leave out the lines that are cut at")
	filter.Int(set, &s.digits, 0, "-n, --digits=N", "use N digits, not 2", "invalid number")
	set.Bool(&s.quiet, "-s, -q, --quiet, --silent", "do not print the sizes of the pieces")
	set.Bool(&s.skipEmpty, "-z, --elide-empty-files", "make no empty piece")
}

func (s *csplit) Run(ctx context.Context, c *command.Call) error {
	if err := cmp.Or(filter.Operands(c.Args, 2, math.MaxInt), s.settleFormat()); err != nil {
		return err
	}
	points, err := parseCutPoints(c, c.Args[1:])
	if err != nil {
		return err
	}
	data, err := c.ReadAll(c.Args[0])
	if err != nil {
		return filter.Because("cannot open "+command.Quote(c.Args[0])+" for reading", err)
	}
	const sliceSize = 24
	c.Reserve(sliceSize * bytes.Count(data, []byte{'\n'}))
	s.lines = slices.Collect(bytes.Lines(data))
	if err = s.cutAll(ctx, c, points); err != nil && !s.keep {
		for _, name := range s.made {
			err = cmp.Or(filter.Named(name, c.FS.Remove(name)), err)
		}
	}
	return err
}

// settleFormat makes format one that fmt reads as C would.
func (s *csplit) settleFormat() error {
	s.format = cmp.Or(s.format, "%0"+strconv.Itoa(s.digits)+"d")
	masked := strings.ReplaceAll(s.format, "%%", "\x00\x00")
	_, spec, found := strings.Cut(masked, "%")
	spec = strings.TrimLeft(spec, "-#0123456789.")
	switch {
	case !found:
		return errors.New("missing % conversion specification in suffix")
	case spec == "" || !strings.Contains("diuoxX", spec[:1]):
		return fmt.Errorf("invalid conversion specifier in suffix: %.1s", spec)
	case strings.Contains(spec, "%"):
		return errors.New("too many % conversion specifications in suffix")
	case spec[0] == 'i' || spec[0] == 'u':
		verb := len(s.format) - len(spec)
		s.format = s.format[:verb] + "d" + s.format[verb+1:]
	}
	return nil
}

func parseCutPoints(c *command.Call, args []string) (points []cutPoint, err error) {
	lastNumber := 0
	for len(args) > 0 {
		point, err := parseCutPoint(args[0])
		if args = args[1:]; err == nil && len(args) > 0 && strings.HasPrefix(args[0], "{") {
			point.repeats, err = parseRepeats(args[0])
			args = args[1:]
		}
		if err != nil {
			return nil, err
		}
		if points = append(points, point); point.re != nil {
			continue
		} else if point.number < lastNumber {
			return nil, fmt.Errorf("line number %s is smaller than preceding line number, %d", filter.Quote(point.text), lastNumber)
		} else if point.number == lastNumber {
			c.Warnf("warning: line number %s is the same as preceding line number", filter.Quote(point.text))
		}
		lastNumber = point.number
	}
	return points, nil
}

func parseCutPoint(text string) (point cutPoint, err error) {
	point = cutPoint{text: text, skips: strings.HasPrefix(text, "%")}
	if !point.skips && !strings.HasPrefix(text, "/") {
		if point.number, err = strconv.Atoi(text); err != nil || point.number < 0 {
			return point, fmt.Errorf("%s: invalid pattern", filter.Quote(text))
		} else if point.number == 0 {
			return point, fmt.Errorf("%s: line number must be greater than zero", text)
		}
		return point, nil
	}
	end := strings.LastIndexByte(text, text[0])
	if end == 0 {
		return point, fmt.Errorf("%s: closing delimiter '%c' missing", text, text[0])
	}
	offset, err := strconv.ParseInt(cmp.Or(text[end+1:], "0"), 10, 32)
	if point.number = int(offset); err != nil {
		return point, fmt.Errorf("%s: integer expected after delimiter", filter.Quote(text))
	}
	point.re, err = regex.Compile(text[1:end], regex.Options{Syntax: regex.Basic})
	return point, filter.Because(filter.Quote(text)+": invalid regular expression", err)
}

func parseRepeats(text string) (int, error) {
	if text == "{*}" {
		return forever, nil
	}
	if n, rest, ok := filter.CutNumber(text[1:]); ok && rest == "}" {
		return n, nil
	}
	return 0, fmt.Errorf("%s: integer required between '{' and '}'", filter.Quote(text))
}

var (
	errNoMatch    = errors.New("match not found")
	errOutOfRange = errors.New("line number out of range")
)

func (s *csplit) cutAll(ctx context.Context, c *command.Call, points []cutPoint) error {
	for _, point := range points {
		for round := 0; round <= point.repeats; round++ {
			c.Checkpoint()
			end, problem := s.find(point, round)
			if !point.skips {
				if err := s.write(ctx, c, s.lines[s.taken:end]); err != nil {
					return err
				}
			}
			switch {
			case errors.Is(problem, errNoMatch) && point.repeats == forever:
				return nil
			case problem != nil && round > 0:
				return fmt.Errorf("%s: %w on repetition %d", filter.Quote(point.text), problem, round)
			case problem != nil:
				return fmt.Errorf("%s: %w", filter.Quote(point.text), problem)
			}
			if s.taken = end; s.dropMatch {
				s.taken = min(end+1, len(s.lines))
			}
		}
	}
	return s.write(ctx, c, s.lines[s.taken:])
}

// find returns where the next piece ends. After a problem the piece is still made.
func (s *csplit) find(point cutPoint, round int) (end int, problem error) {
	if point.re == nil {
		end = max(point.number*(round+1)-1, s.taken)
		if end > len(s.lines) || max(end, s.searched) >= len(s.lines) && (!s.dropMatch || s.taken == end) {
			return min(end, len(s.lines)), errOutOfRange
		}
		return end, nil
	}
	for at := max(s.searched, s.taken); at < len(s.lines); at++ {
		text, _ := filter.Chomp(s.lines[at], '\n')
		if matched, err := point.re.Match(text); err != nil {
			return s.taken, err
		} else if !matched {
			continue
		}
		s.searched, end = at+1+max(point.number, 0), at+point.number
		if end < s.taken || end > len(s.lines) {
			return min(max(end, s.taken), len(s.lines)), errOutOfRange
		}
		return end, nil
	}
	return len(s.lines), errNoMatch
}

func (s *csplit) write(ctx context.Context, c *command.Call, lines [][]byte) error {
	if len(lines) == 0 && s.skipEmpty {
		return nil
	}
	name, size := s.prefix+fmt.Sprintf(s.format, len(s.made)), 0
	err := filter.WriteFile(ctx, c, name, filter.Replace, func(out *command.Output) error {
		s.made = append(s.made, name)
		for _, line := range lines {
			out.Bytes(line)
			size += len(line)
		}
		return nil
	})
	if err == nil && !s.quiet {
		c.Out.Println(strconv.Itoa(size))
	}
	return err
}

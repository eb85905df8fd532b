package pages

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/mdx"
)

type section struct {
	replace, body, numbered bool
	// Either heading or line picks the section.
	heading string
	line    int
}

func (s *section) Flags(set *option.Set) {
	set.Bool(&s.replace, "-r, --replace", "replace the section with TEXT, or with standard input")
	set.Bool(&s.body, "-b, --body", "print it without its heading")
	set.Bool(&s.numbered, "-n, --line-number", "number the lines, as in the page")
}

// Prepare keeps a TEXT that opens with a list item from being read as flags.
func (*section) Prepare(args []string) []string {
	if last := len(args) - 1; last > 0 && strings.HasPrefix(args[last], "- ") && !slices.Contains(args, "--") {
		return slices.Insert(slices.Clone(args), last, "--")
	}
	return args
}

func (s *section) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 0 {
		return command.Usagef("missing PAGE")
	}
	name, rest := c.Args[0], c.Args[1:]
	if name, s.line = cutLineNumber(c.FS, name); s.line == 0 {
		if len(rest) == 0 {
			return command.Usagef("missing HEADING; 'outline %s' lists them", command.QuoteIfNeeded(name))
		}
		s.heading, rest = rest[0], rest[1:]
	}
	if len(rest) > 1 || len(rest) == 1 && !s.replace {
		return command.Usagef("extra operand %s", command.Quote(rest[len(rest)-1]))
	}
	if !s.replace {
		s.print(c, name)
		return nil
	}
	replacement, err := readReplacement(c, rest)
	if err == nil {
		rewrite(c, name, func(text []byte) ([]byte, error) {
			h, err := s.find(text)
			if err != nil {
				return nil, err
			}
			return replaceSection(text, h, replacement), nil
		})
	}
	return err
}

func readReplacement(c *command.Call, operands []string) (string, error) {
	if len(operands) == 1 && operands[0] != "-" {
		return operands[0], nil
	}
	text, err := c.ReadAll("-")
	if err == nil && len(text) == 0 {
		// More likely a command before the pipe has failed.
		err = errors.New("standard input is empty; to empty the section, give '' as TEXT")
	}
	return strings.TrimPrefix(string(text), byteOrderMark), err
}

func (s *section) print(c *command.Call, name string) {
	page := newTree(c, []string{name}).stdin
	page.path = name
	text, err := page.read(c.FS, new(bytes.Buffer))
	var h mdx.Heading
	if err == nil {
		h, err = s.find(text)
	}
	if err != nil {
		c.Failf("%s: %v", name, err)
		return
	}
	if s.body {
		h.Start = h.Body
	}
	number := lineAt(text, h.Start)
	for line := range bytes.Lines(text[h.Start:h.End]) {
		if s.numbered {
			c.Out.Printf("%d:", number)
		}
		if c.Out.Bytes(line); line[len(line)-1] != '\n' {
			c.Out.Byte('\n')
		}
		number++
	}
}

// find returns the one section that is meant.
func (s *section) find(text []byte) (mdx.Heading, error) {
	headings := mdx.Outline(text)
	if s.line > 0 {
		return sectionAt(text, headings, s.line)
	}
	// Each way of matching is tried only if the stricter ones find nothing.
	ways := []func(heading, typed string) bool{
		func(heading, typed string) bool { return heading == typed },
		func(heading, typed string) bool { return folded(typed) != "" && folded(heading) == folded(typed) },
	}
	if !s.replace {
		ways = append(ways, func(heading, typed string) bool {
			return folded(typed) != "" && strings.Contains(folded(heading), folded(typed))
		})
	}
	level, typed := cutLevel(s.heading)
	all := trails(headings)
	for _, matches := range ways {
		var found []int
		for i, trail := range all {
			if (level == 0 || level == headings[i].Level) && trailMatches(trail, typed, matches) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return headings[found[0]], nil
		} else if len(found) > 1 {
			return mdx.Heading{}, fmt.Errorf("%d headings match %s; pick one as PAGE:LINE%s", len(found), command.Quote(s.heading), listHeadings(headings, found))
		}
	}
	every := make([]int, len(headings))
	for i := range every {
		every[i] = i
	}
	return mdx.Heading{}, fmt.Errorf("none of its %d headings is %s%s", len(headings), command.Quote(s.heading), listHeadings(headings, every))
}

func cutLevel(typed string) (level int, text string) {
	if marks, text, ok := strings.Cut(typed, " "); ok && strings.Trim(marks, "#") == "" {
		return len(marks), strings.TrimSpace(text)
	}
	return 0, strings.TrimSpace(typed)
}

// trailMatches reports whether typed names a trail's last heading, alone or after some of those above it.
func trailMatches(trail []string, typed string, matches func(heading, typed string) bool) bool {
	last := len(trail) - 1
	if matches(trail[last], typed) {
		return true
	}
	parts := strings.Split(typed, trailSeparator)
	if !matches(trail[last], parts[len(parts)-1]) {
		return false
	}
	parts = parts[:len(parts)-1]
	for _, above := range trail[:last] {
		if len(parts) > 0 && matches(above, parts[0]) {
			parts = parts[1:]
		}
	}
	return len(parts) == 0
}

func listHeadings(headings []mdx.Heading, chosen []int) string {
	var list strings.Builder
	all := trails(headings)
	for _, i := range chosen[:min(len(chosen), maxListed)] {
		fmt.Fprintf(&list, "\n  %d: %s", headings[i].Line, oneLine(strings.Join(all[i], trailSeparator)))
	}
	if len(chosen) > maxListed {
		list.WriteString("\n  ... 'outline' lists them all")
	}
	return list.String()
}

// sectionAt returns the smallest section that holds a line. Front matter, and
// the text before the first heading, are sections of level 0.
func sectionAt(text []byte, headings []mdx.Heading, line int) (mdx.Heading, error) {
	if count := lineCount(text); line > count {
		return mdx.Heading{}, fmt.Errorf("there are only %d lines", count)
	}
	start := len(text) - len(bytes.TrimPrefix(text, []byte(byteOrderMark)))
	if _, end := mdx.FrontMatter(text); end > 0 && line <= lineCount(text[:end]) {
		return mdx.Heading{Start: start, Body: start, End: end}, nil
	} else if end > 0 {
		start = end
	}
	found := mdx.Heading{Start: start, Body: start, End: len(text)}
	for _, h := range slices.Backward(headings) {
		switch {
		case h.Line > line:
			found.End = h.Start
		case line <= lastLine(text, h):
			return h, nil
		default: // The line follows a section that a quote or tag has closed.
			found.Start, found.Body = max(found.Start, h.End), max(found.Start, h.End)
		}
	}
	return found, nil
}

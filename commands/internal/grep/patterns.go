package grep

import (
	"errors"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
)

var errNoPattern = errors.New("no pattern")

// patternSources is the -e and -f flags, in order.
type patternSources struct {
	sources []patternSource
	// asRipgrep leaves newlines in a typed pattern, and drops carriage returns from a file's.
	asRipgrep bool
}

type patternSource struct {
	text   string
	isFile bool
}

func (p *patternSources) flags(set *option.Set) {
	add := func(isFile bool) func(string) error {
		return func(text string) error {
			p.sources = append(p.sources, patternSource{text, isFile})
			return nil
		}
	}
	set.Value("-e, --regexp=PATTERN", "search for PATTERN; may be repeated", add(false))
	set.Value("-f, --file=FILE", "search for the patterns in FILE, one a line", add(true))
}

// read returns the patterns, and the operands that remain.
func (p *patternSources) read(c *command.Call) (patterns, operands []string, err error) {
	sources, operands := p.sources, c.Args
	if len(sources) == 0 {
		if len(operands) == 0 {
			return nil, nil, errNoPattern
		}
		sources, operands = []patternSource{{text: operands[0]}}, operands[1:]
	}
	for _, source := range sources {
		switch {
		case source.isFile:
			lines, err := readLines(c, source.text, p.asRipgrep)
			if err != nil {
				return nil, nil, err
			}
			patterns = append(patterns, lines...)
		case p.asRipgrep:
			patterns = append(patterns, source.text)
		default:
			patterns = append(patterns, strings.Split(source.text, "\n")...)
		}
	}
	return patterns, operands, nil
}

func (p *patternSources) readStdin() bool {
	return slices.Contains(p.sources, patternSource{"-", true})
}

// readLines reports a file that it cannot read, and then ends the command.
func readLines(c *command.Call, name string, crlf bool) (lines []string, err error) {
	data, err := c.ReadAll(name)
	if err != nil {
		c.Failf("%s: %v", name, err)
		return nil, command.Exit(c.Status)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSuffix(line, "\n"); crlf {
			line = strings.TrimSuffix(line, "\r")
		}
		lines = append(lines, line)
	}
	return lines, nil
}

package text

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/regex"
)

var (
	tacCommand = command.Command{Name: "tac", Usage: "[OPTION]... [FILE]...", Summary: "print each file's lines, last first", New: command.New[tac]}
	revCommand = command.Command{Name: "rev", Usage: "[FILE]...", Summary: "reverse the characters of each line", New: command.New[rev]}
)

type tac struct {
	before, isRegex bool
	separator       string
}

// lastMatch finds the separator that starts last in text. start is -1 if there is none.
type lastMatch func(text []byte) (start, end int, err error)

func (t *tac) Flags(set *option.Set) {
	t.separator = "\n"
	set.Bool(&t.before, "-b, --before", "the separator starts a line, and does not end it")
	set.Bool(&t.isRegex, "-r, --regex", "the separator is a regular expression")
	set.String(&t.separator, "-s, --separator=TEXT", "part lines at TEXT, not at newlines")
}

func (t *tac) Run(_ context.Context, c *command.Call) error {
	find, err := t.finder(c)
	if err != nil {
		return err
	}
	for in := range c.InputsFailing(c.Args, "failed to open %q for reading: %v", "%s: read error: %v") {
		data := in.All()
		for unsearched := data; len(data) > 0; {
			start, end, err := find(unsearched)
			if err != nil {
				return err
			} else if start < 0 {
				start, end = 0, 0
			} else if t.before {
				end = start
			}
			c.Out.Bytes(data[end:])
			data, unsearched = data[:end], data[:start]
		}
	}
	return nil
}

func (t *tac) finder(c *command.Call) (lastMatch, error) {
	if !t.isRegex {
		separator := []byte(cmp.Or(t.separator, "\x00"))
		return func(text []byte) (start, end int, err error) {
			start = bytes.LastIndex(text, separator)
			return start, start + len(separator), nil
		}, nil
	}
	if t.separator == "" {
		return nil, errors.New("separator cannot be empty")
	}
	re, err := regex.Compile(t.separator, regex.Options{Syntax: regex.Emacs, Multiline: true})
	return func(text []byte) (int, int, error) {
		c.Checkpoint()
		return lastRegexMatch(re, text)
	}, err
}

// lastRegexMatch searches ever longer ends of text.
func lastRegexMatch(re *regex.Regexp, text []byte) (start, end int, err error) {
	start = -1
	for reach := 1; start < 0 && reach < 2*len(text); reach *= 2 {
		for from := max(len(text)-reach, 0); from < len(text); from = start + 1 {
			found, foundEnd, err := re.Find(text, from)
			if err != nil {
				return 0, 0, err
			} else if found < 0 || found == len(text) {
				break
			}
			start, end = found, foundEnd
		}
	}
	return start, end, nil
}

type rev struct{ terminator byte }

func (r *rev) Flags(set *option.Set) {
	r.terminator = '\n'
	option.Choice(set, &r.terminator, 0, "-0, --zero", "lines end with NUL, not newline")
}

func (r *rev) Run(_ context.Context, c *command.Call) error {
	for in := range c.InputsFailing(c.Args, "cannot open %s: %v", "%s: %v") {
		for line := range filter.WholeLines(in, r.terminator) {
			text, end := filter.Chomp(line, r.terminator)
			if !utf8.Valid(text) {
				c.Failf("%s: Invalid or incomplete multibyte or wide character", in.Name)
				break
			}
			for i := len(text) - 1; i >= 0; i-- {
				if text[i] < utf8.RuneSelf {
					c.Out.Byte(text[i])
				} else if utf8.RuneStart(text[i]) {
					_, size := utf8.DecodeRune(text[i:])
					c.Out.Bytes(text[i : i+size])
				}
			}
			c.Out.Bytes(end)
		}
	}
	return nil
}

package pages

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
)

// maxListed bounds the alternatives that a message names.
const maxListed = 12

type edit struct{ all bool }

func (e *edit) Flags(set *option.Set) {
	set.StopAtOperand = true // A list item starts with a dash.
	set.Bool(&e.all, "-a, --all", "replace every occurrence, of which there must be one or more")
}

func (e *edit) Run(_ context.Context, c *command.Call) error {
	switch {
	case len(c.Args) != 3:
		return command.Usagef("expected PAGE OLD NEW, each quoted, after any option")
	case c.Args[1] == "":
		return command.Usagef("OLD is empty")
	}
	rewrite(c, pathOrAddress(c.FS, c.Args[0]), func(text []byte) ([]byte, error) { return e.replace(text, c.Args[1], c.Args[2]) })
	return nil
}

func (e *edit) replace(text []byte, old, replacement string) ([]byte, error) {
	found := occurrences(text, old)
	switch {
	case len(found) == 0:
		return nil, notFound(text, old)
	case len(found) > 1 && !e.all:
		var lines []string
		for _, at := range found[:min(len(found), maxListed)] {
			lines = append(lines, strconv.Itoa(lineAt(text, at.start)))
		}
		return nil, fmt.Errorf("OLD occurs %d times (lines %s); give more of the text around it, or use --all", len(found), strings.Join(lines, ", "))
	}
	var edited []byte
	done := 0
	for _, at := range found {
		if at.start >= done {
			edited = append(append(edited, text[done:at.start]...), withLineEnds(replacement, text, at.start)...)
			done = at.end
		}
		if len(edited) > maxPageSize {
			return nil, fmt.Errorf("the result would be %w", errTooLarge)
		}
	}
	return append(edited, text[done:]...), nil
}

// occurrences finds old, overlapping too, where a newline in it stands for either line end.
func occurrences(text []byte, old string) (found []span) {
	lines := strings.Split(strings.ReplaceAll(old, "\r\n", "\n"), "\n")
	first := []byte(lines[0])
	for start := 0; start < len(text); start++ {
		next := bytes.Index(text[start:], first)
		if next < 0 {
			break
		}
		start += next
		withinLineEnd := len(first) == 0 && start > 0 && text[start-1] == '\r'
		if rest, ok := cutLines(text[start+len(first):], lines[1:]); ok && !withinLineEnd {
			found = append(found, span{start, len(text) - len(rest)})
		}
	}
	return found
}

func cutLines(text []byte, lines []string) (rest []byte, ok bool) {
	for _, line := range lines {
		if text, ok = bytes.CutPrefix(bytes.TrimPrefix(text, []byte("\r")), []byte("\n"+line)); !ok {
			return nil, false
		}
	}
	return text, true
}

// notFound shows where the page has nearly the text, if it does.
func notFound(text []byte, old string) error {
	loose := func(s string) string { return strings.ToLower(oneLine(s)) }
	before, _, found := strings.Cut(loose(string(text)), loose(old))
	words, number := strings.Count(before, " "), 0
	for line := range strings.Lines(string(text)) {
		number++
		if words -= len(strings.Fields(oneLine(line))); found && words < 0 {
			return fmt.Errorf("OLD does not occur, though a text that differs only in case or spacing starts in line %d:\n  %.200s", number, printable(line))
		}
	}
	return errors.New("OLD does not occur")
}

package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lx/commands/option"
	"lx/internal/base/linediff"
)

// The kinds of lines and of groups of lines. Only a group can be changed.
const (
	kindOld = iota
	kindNew
	kindUnchanged
	kindChanged
)

// formats is the templates of a merged listing. One that was not given is nil.
type formats struct {
	line  [3]*string
	group [4]*string
}

func (d *diff) declareFormats(set *option.Set) {
	declare := func(spec, help string, targets []*string) {
		set.Value(spec+"-format=FORMAT", help, func(format string) error {
			d.choose(styleMerged)
			for i := range targets {
				targets[i] = &format
			}
			return nil
		})
	}
	declare("--line", "print every line with FORMAT: %L is the line, %l lacks its newline, %dn is its number", d.line[:])
	for kind, name := range []string{"old", "new", "unchanged", "changed"} {
		if kind < len(d.line) {
			declare("--"+name+"-line", "print "+name+" lines with FORMAT", d.line[kind:kind+1])
		}
		declare("--"+name+"-group", "print groups of "+name+" lines with FORMAT: %<, %> and %= are the lines", d.group[kind:kind+1])
	}
	set.Value("-D, --ifdef=NAME", "merge the files with #ifdef NAME", func(name string) error {
		d.choose(styleMerged)
		for kind, format := range []string{"#ifndef @\n%<#endif /* ! @ */\n", "#ifdef @\n%>#endif /* @ */\n", "%=", "#ifndef @\n%<#else /* @ */\n%>#endif /* @ */\n"} {
			d.group[kind] = new(strings.ReplaceAll(format, "@", strings.ReplaceAll(name, "%", "%%")))
		}
		return nil
	})
}

func (d *diff) printMerged(result linediff.Diff) {
	old, added := *cmp.Or(d.group[kindOld], d.group[kindChanged], new("%<")), *cmp.Or(d.group[kindNew], d.group[kindChanged], new("%>"))
	byAction := map[string]string{"d": old, "a": added, "c": *cmp.Or(d.group[kindChanged], new(old+added))}
	eachGroup(result, func(group linediff.Change, common bool) {
		format := byAction[action(group)]
		if common {
			format = *cmp.Or(d.group[kindUnchanged], new("%="))
		}
		groupPrinter{d, result, group}.printGroup(format)
	})
}

type groupPrinter struct {
	*diff
	result linediff.Diff
	change linediff.Change
}

func (g groupPrinter) printGroup(format string) {
	for format != "" {
		if kind := slices.Index([]string{"%<", "%>", "%="}, format[:min(2, len(format))]); kind >= 0 {
			g.printLines(kind)
			format = format[2:]
		} else if chosen, rest, ok := g.cutChoice(format); ok {
			g.printGroup(chosen)
			format = rest
		} else {
			var text string
			text, format = cutDirective(format, g.number)
			g.call.Out.Print(text)
		}
	}
}

// cutChoice reads the %(A=B?THEN:ELSE) that starts a format, and returns the branch that applies.
func (g groupPrinter) cutChoice(format string) (chosen, rest string, ok bool) {
	rest, ok = strings.CutPrefix(format, "%(")
	if !ok {
		return "", "", false
	}
	g.call.Checkpoint()
	test, rest, _ := strings.Cut(rest, "?")
	left, right, _ := strings.Cut(test, "=")
	a, leftOK := g.operand(left)
	b, rightOK := g.operand(right)
	chosen, rest, _ = g.cutBranch(rest, ':')
	otherwise, rest, closed := g.cutBranch(rest, ')')
	if a != b {
		chosen = otherwise
	}
	return chosen, rest, leftOK && rightOK && closed
}

// cutBranch is strings.Cut, but passes over directives and nested choices.
func (g groupPrinter) cutBranch(format string, end byte) (branch, rest string, found bool) {
	depth := 0
	for rest = format; rest != ""; _, rest = cutDirective(rest, g.number) {
		switch {
		case depth == 0 && rest[0] == end:
			return format[:len(format)-len(rest)], rest[1:], true
		case strings.HasPrefix(rest, "%("):
			depth++
		case depth > 0 && rest[0] == ')':
			depth--
		}
	}
	return format, "", false
}

// operand is the value of a decimal constant, or of a letter that number knows.
func (g groupPrinter) operand(text string) (int, bool) {
	value, err := strconv.Atoi(text)
	if err != nil && len(text) == 1 {
		return g.number(text[0])
	}
	return value, err == nil
}

func (g groupPrinter) number(letter byte) (int, bool) {
	span := g.change.Old
	if letter < 'a' {
		span, letter = g.change.New, letter+'a'-'A'
	}
	i := strings.IndexByte("eflmn", letter)
	return [...]int{0, span.Start, span.Start + 1, span.End, span.End + 1, span.Len()}[i+1], i >= 0
}

func (g groupPrinter) printLines(kind int) {
	text, span := g.result.Old, g.change.Old
	if kind == kindNew {
		text, span = g.result.New, g.change.New
	}
	for i := span.Start; i < span.End; i++ {
		for format := *cmp.Or(g.line[kind], new("%l\n")); format != ""; {
			switch line := g.expand(text.Line(i)); format[:min(2, len(format))] {
			case "%L":
				g.call.Out.Bytes(line)
				format = format[2:]
			case "%l":
				g.call.Out.Bytes(bytes.TrimSuffix(line, newline))
				format = format[2:]
			default:
				var piece string
				piece, format = cutDirective(format, func(letter byte) (int, bool) { return i + 1, letter == 'n' })
				g.call.Out.Print(piece)
			}
		}
	}
}

// cutDirective expands the %%, %c'C' or number, such as %3dn, that starts a format, or else takes one byte.
func cutDirective(format string, number func(letter byte) (int, bool)) (text, rest string) {
	if strings.HasPrefix(format, "%%") {
		return "%", format[2:]
	}
	if quoted, ok := strings.CutPrefix(format, "%c'"); ok {
		if char, rest, ok := strings.Cut(quoted, "'"); ok && len(char) == 1 {
			return char, rest
		} else if code, err := strconv.ParseUint(strings.TrimPrefix(char, `\`), 8, 8); ok && err == nil {
			return string([]byte{byte(code)}), rest
		}
	}
	if rest := strings.TrimLeft(format[1:], "-'.0123456789"); format[0] == '%' && len(rest) > 1 && strings.IndexByte("doxX", rest[0]) >= 0 {
		if value, ok := number(rest[1]); ok {
			return fmt.Sprintf(strings.ReplaceAll(format[:len(format)-len(rest)+1], "'", ""), value), rest[2:]
		}
	}
	return format[:1], format[1:]
}

package sorting

import (
	"bytes"
	"cmp"
	"context"
	"math"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var uniqCommand = command.Command{Name: "uniq", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "print one of each run of equal lines", New: command.New[uniq]}

type uniq struct {
	count, onlyRepeated, onlyUnique, foldCase bool
	// allRepeated and group say where empty lines go. Each is empty unless its flag is given.
	allRepeated, group          string
	skipFields, skipBytes, most int
	terminator                  byte
	printedGroup                bool
}

func (u *uniq) Flags(set *option.Set) {
	u.most = math.MaxInt
	set.Bool(&u.count, "-c, --count", "put the number of copies before each line")
	set.Bool(&u.onlyRepeated, "-d, --repeated", "print only lines that are repeated")
	option.Choice(set, &u.allRepeated, "none", "-D", "print every copy of the lines that are repeated")
	set.Value("--all-repeated[=HOW]", "like -D, with empty lines between runs: none, prepend or separate", func(value string) (err error) {
		u.allRepeated, err = option.Match("--all-repeated", cmp.Or(value, "none"), "none", "prepend", "separate")
		return err
	})
	filter.Int(set, &u.skipFields, 0, "-f, --skip-fields=N", "do not compare the first N fields", "invalid number of fields to skip")
	filter.Int(set, &u.skipFields, 0, "-NUM", "", "invalid number of fields to skip")
	set.Value("--group[=HOW]", "print all lines, with empty ones around runs: separate, prepend, append or both", func(value string) (err error) {
		u.group, err = option.Match("--group", cmp.Or(value, "separate"), "prepend", "append", "separate", "both")
		return err
	})
	set.Bool(&u.foldCase, "-i, --ignore-case", "ignore the case of ASCII letters")
	filter.Int(set, &u.skipBytes, 0, "-s, --skip-chars=N", "do not compare the first N bytes", "invalid number of bytes to skip")
	set.Bool(&u.onlyUnique, "-u, --unique", "print only lines that are not repeated")
	filter.Int(set, &u.most, 0, "-w, --check-chars=N", "compare at most N bytes", "invalid number of bytes to compare")
	filter.Terminator(set, &u.terminator)
}

func (u *uniq) Run(ctx context.Context, c *command.Call) error {
	if err := filter.Operands(c.Args, 0, 2); err != nil {
		return err
	} else if u.group != "" && (u.count || u.onlyRepeated || u.onlyUnique || u.allRepeated != "") {
		return command.Usagef("--group is mutually exclusive with -c/-d/-D/-u")
	} else if u.count && u.allRepeated != "" {
		return command.Usagef("printing all duplicated lines and repeat counts is meaningless")
	}
	return filter.Read(c, filter.Operand(c.Args, 0, "-"), func(in *command.Input) error {
		return filter.WriteFile(ctx, c, filter.Operand(c.Args, 1, ""), filter.Replace, func(out *command.Output) error {
			u.filter(out, in)
			return nil
		})
	})
}

func (u *uniq) filter(out *command.Output, in *command.Input) {
	// A plain run prints a line at once, so that it streams. Others wait for the run's end.
	waits := u.count || u.onlyRepeated || u.onlyUnique || u.allRepeated != ""
	var held, heldKey []byte
	copies := 0
	for line := range in.Lines(u.terminator) {
		if copies > 0 && equalText(u.keyOf(line), heldKey, u.foldCase) {
			if copies++; u.group != "" {
				u.print(out, line)
			} else if u.allRepeated != "" {
				u.separate(out, u.allRepeated, copies == 2)
				u.print(out, held)
				held = append(held[:0], line...)
				heldKey = u.keyOf(held)
			}
			continue
		}
		if waits {
			u.endRun(out, held, copies)
		} else {
			u.separate(out, u.group, u.group != "")
			u.print(out, line)
		}
		held, copies = append(held[:0], line...), 1
		heldKey = u.keyOf(held)
	}
	if waits {
		u.endRun(out, held, copies)
	} else if copies > 0 && (u.group == "append" || u.group == "both") {
		out.Byte(u.terminator)
	}
}

func (u *uniq) keyOf(line []byte) []byte {
	if u.skipFields > 0 {
		line = line[skipFields(line, 0, u.skipFields, atBlanks):]
	}
	line = line[min(u.skipBytes, len(line)):]
	return line[:min(u.most, len(line))]
}

func equalText(a, b []byte, foldCase bool) bool {
	return len(a) == len(b) && (bytes.Equal(a, b) || foldCase && compareFolded(a, b) == 0)
}

func compareFolded(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if order := int(filter.Upper(a[i])) - int(filter.Upper(b[i])); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

// separate prints the empty line that goes before a run.
func (u *uniq) separate(out *command.Output, how string, startsRun bool) {
	if !startsRun {
		return
	}
	if how == "prepend" || how == "both" || u.printedGroup && how != "none" {
		out.Byte(u.terminator)
	}
	u.printedGroup = true
}

func (u *uniq) endRun(out *command.Output, line []byte, copies int) {
	if copies == 0 || copies == 1 && (u.onlyRepeated || u.allRepeated != "") || copies > 1 && u.onlyUnique {
		return
	}
	if u.count {
		out.Int(int64(copies), 7)
		out.Byte(' ')
	}
	u.print(out, line)
}

func (u *uniq) print(out *command.Output, line []byte) {
	out.Bytes(line)
	out.Byte(u.terminator)
}

package sorting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var sortCommand = command.Command{
	Name: "sort", Usage: "[OPTION]... [FILE]...", Summary: "print the lines of files in order", Failure: 2,
	Details: `KEY is F[.C][LETTERS][,F[.C][LETTERS]]: the field and byte where it starts and ends, counted
from 1. LETTERS are any of bdfgiMhnRrV, and replace the global flags for that key.`,
	New: command.New[sorter],
}

type sorter struct {
	collator
	global                modifiers
	stable, unique, merge bool
	check, checkQuietly   bool
	output, list          string
	terminator            byte
}

func (s *sorter) Flags(set *option.Set) {
	s.separator = atBlanks
	m := &s.global
	set.Func("-b, --ignore-leading-blanks", "skip blanks at the start of a key", func() { m.startBlanks, m.endBlanks = true, true })
	set.Bool(&m.dictionary, "-d, --dictionary-order", "compare only blanks, letters and digits")
	set.Bool(&m.fold, "-f, --ignore-case", "compare lower case as upper case")
	set.Bool(&m.general, "-g, --general-numeric-sort", "compare floating-point numbers, such as 1e3")
	set.Bool(&m.human, "-h, --human-numeric-sort", "compare sizes, such as 2K and 1G")
	set.Bool(&m.printableOnly, "-i, --ignore-nonprinting", "compare only printable ASCII")
	set.Bool(&m.month, "-M, --month-sort", "compare month names")
	set.Bool(&m.numeric, "-n, --numeric-sort", "compare decimal numbers")
	set.Bool(&m.randomized, "-R, --random-sort", "shuffle, keeping equal keys together")
	set.Bool(&m.reverse, "-r, --reverse", "reverse the order")
	set.Bool(&m.version, "-V, --version-sort", "compare version numbers within text")
	set.Value("--sort=WORD", "general-numeric, human-numeric, month, numeric, random or version", s.setOrder)
	set.Bool(&s.check, "-c", "only check the order, and name the first line out of it")
	set.Bool(&s.checkQuietly, "-C", "only check the order, and print nothing")
	set.Value("--check[=HOW]", "the same as -c, or with quiet or silent as -C", func(value string) error {
		how, err := option.Match("--check", cmp.Or(value, "diagnose-first"), "quiet", "silent", "diagnose-first")
		s.check, s.checkQuietly = how == "diagnose-first", how != "diagnose-first"
		return err
	})
	set.String(&s.list, "--files0-from=FILE", "read the names from FILE, each ended by NUL")
	set.Value("-k, --key=KEY", "sort by KEY; more keys break ties", func(value string) error {
		k, err := parseKey(value)
		s.keys = append(s.keys, k)
		return err
	})
	set.Bool(&s.merge, "-m, --merge", "merge files that are already sorted")
	set.String(&s.output, "-o, --output=FILE", "write to FILE, which may be an input")
	set.Bool(&s.stable, "-s, --stable", "keep lines with equal keys in their order")
	set.Value("-t, --field-separator=CHAR", "part fields at CHAR, not before blanks", func(value string) error {
		return setSeparator(&s.separator, value)
	})
	set.Bool(&s.unique, "-u, --unique", "print only the first of lines with equal keys")
	filter.Terminator(set, &s.terminator)
	for _, spec := range [...]string{"-S, --buffer-size=SIZE", "-T, --temporary-directory=DIR", "--parallel=N", "--batch-size=N", "--compress-program=NAME"} {
		set.Ignore(spec, "")
	}
	set.Refuse("--debug", "cut shows what a field holds")
	set.Refuse("--random-source=FILE", "use shuf --random-source")
}

func (s *sorter) setOrder(value string) error {
	words := []string{"general-numeric", "human-numeric", "month", "numeric", "random", "version"}
	word, err := option.Match("--sort", value, words...)
	if err == nil {
		s.global.set("ghMnRV"[slices.Index(words, word)])
	}
	return err
}

func setSeparator(separator *int, value string) error {
	switch {
	case value == `\0`:
		value = "\x00"
	case value == "":
		return errors.New("empty tab")
	case len(value) > 1:
		return fmt.Errorf("multi-character tab %s", filter.Quote(value))
	}
	if *separator != atBlanks && *separator != int(value[0]) {
		return errors.New("incompatible tabs")
	}
	*separator = int(value[0])
	return nil
}

// settleKeys gives the global flags to the keys that have none. A plain sort is left with no key.
func (s *sorter) settleKeys() error {
	if len(s.keys) == 0 && s.global != (modifiers{reverse: s.global.reverse}) {
		s.keys = []key{{endField: endOfLine}}
	}
	for i := range s.keys {
		k := &s.keys[i]
		k.modifiers = cmp.Or(k.modifiers, s.global)
		if err := k.check(); err != nil {
			return err
		}
	}
	s.seed = maphash.MakeSeed()
	return nil
}

func (s *sorter) Run(ctx context.Context, c *command.Call) error {
	names, err := filter.OrStdin(c.Args), s.settleKeys()
	if err == nil && s.list != "" {
		if names, err = filter.NamesFrom(c, s.list); err == nil && len(names) == 0 {
			err = fmt.Errorf("no input from %s", command.Quote(s.list))
		}
	}
	if err != nil {
		return err
	} else if s.check || s.checkQuietly {
		return s.checkOrder(c, names)
	} else if s.merge {
		return s.mergeFiles(ctx, c, names)
	}
	text, err := readLines(c, names, s.terminator)
	if err != nil {
		return err
	}
	lines, err := s.sorted(c, text)
	if err != nil {
		return err
	}
	return filter.WriteFile(ctx, c, s.output, filter.Replace, func(out *command.Output) error {
		for _, line := range lines {
			out.Bytes(text.data[line.start : line.end+1])
		}
		return nil
	})
}

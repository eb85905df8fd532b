package encoding

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/inplace"
	"lx/commands/option"
)

const lineEndDetails = "Files are changed in place. With none, standard input goes to standard output."

var (
	dos2unixCommand = command.Command{
		Name: "dos2unix", Usage: "[OPTION]... [FILE]...", Summary: "turn CRLF line endings into LF", Details: lineEndDetails,
		New: func() command.Program { return &lineEnds{ending: "\n", format: "Unix", dropsMark: true} },
	}
	unix2dosCommand = command.Command{
		Name: "unix2dos", Usage: "[OPTION]... [FILE]...", Summary: "turn LF line endings into CRLF", Details: lineEndDetails,
		New: func() command.Program { return &lineEnds{ending: "\r\n", format: "DOS"} },
	}
)

type lineEnds struct {
	ending, format           string
	dropsMark, forced, quiet bool
	inPairs, prints          bool
}

func (l *lineEnds) Flags(set *option.Set) {
	option.Choice(set, &l.dropsMark, false, "-b, --keep-bom", "keep a byte order mark")
	set.Bool(&l.dropsMark, "-r, --remove-bom", "drop a byte order mark, as dos2unix does by default")
	set.Bool(&l.forced, "-f, --force", "convert binary files too")
	set.Bool(&l.inPairs, "-n, --newfile", "take the operands as pairs of INPUT OUTPUT")
	set.Bool(&l.prints, "-O, --to-stdout", "print the result, and change no file")
	set.Bool(&l.quiet, "-q, --quiet", "do not name the files")
	set.Ignore("-o, -s, --oldfile, --safe", "")
}

func (l *lineEnds) Run(ctx context.Context, c *command.Call) error {
	step := 1
	if l.inPairs {
		if step = 2; len(c.Args) == 0 || len(c.Args)%2 == 1 {
			return command.Usagef("target of file not specified in new-file mode")
		}
	}
	for names := range slices.Chunk(filter.OrStdin(c.Args), step) {
		target := filter.Operand(names, step-1, "")
		if l.prints {
			target = ""
		}
		if err := l.convertFile(ctx, c, names[0], target); err != nil {
			c.Failf("%v", err)
		}
	}
	return nil
}

func (l *lineEnds) convertFile(ctx context.Context, c *command.Call, name, target string) error {
	if target == name {
		c.TakeTurn(name)
	}
	data, err := filter.ReadAll(c, name)
	if err != nil {
		return err
	}
	if !l.forced && slices.ContainsFunc(data, isBinary) {
		if target == "" {
			return errors.New("Skipping binary input; -f converts it")
		} else if !l.quiet {
			c.Warnf("Skipping binary file %s", name)
		}
		return nil
	}
	c.Reserve(2 * len(data))
	defer c.Release(2 * len(data))
	converted := bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte(l.ending))
	if l.dropsMark {
		converted = bytes.TrimPrefix(converted, []byte("\ufeff"))
	}
	if target == name && !l.quiet {
		c.Warnf("converting file %s to %s format...", name, l.format)
	} else if target != "" && !l.quiet {
		c.Warnf("converting file %s to file %s in %s format...", name, target, l.format)
	}
	switch {
	case target != name:
		return filter.Save(ctx, c, target, filter.Replace, converted)
	case bytes.Equal(converted, data):
		return nil
	}
	return filter.Named(name, inplace.ForceEdit(c.FS, name, data, converted))
}

func isBinary(b byte) bool { return b < ' ' && b != '\n' && b != '\r' && b != '\t' && b != '\f' }

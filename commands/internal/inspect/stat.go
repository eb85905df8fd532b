package inspect

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/clock"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var statCommand = command.Command{
	Name: "stat", Usage: "[OPTION]... FILE...", Summary: "describe files",
	Details: `In FORMAT: %n name, %N quoted name, %s size, %F type, %a and %A permissions, %y and %Y time,
%U owner, %G group, %i number, %b blocks, %m mount point.
Files have one time, that of their last change, which %w, %x and %z give too.`,
	New: command.New[stat],
}

const (
	terseFormat = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
	fullFormat  = "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-10i  Links: %h\n" +
		"Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	// sizeVerbs are the directives that need the size. %F tells an empty file from others.
	sizeVerbs = "sbF"
)

type stat struct {
	format                         string
	custom, escapes, terse, follow bool

	c    *command.Call
	zone *time.Location
}

// piece is text, then a directive unless Verb is 0.
type piece struct {
	text string
	cformat.Spec
	// half is H or L, for the major or minor number of a device.
	half byte
}

// described is a file that is being printed.
type described struct {
	fs.FileInfo
	path string
	size int64
}

// Flags declares GNU's flags.
func (s *stat) Flags(set *option.Set) {
	set.Value("-c, --format=FORMAT", "print FORMAT and a newline for each file", func(value string) error {
		s.format, s.custom, s.escapes = value, true, false
		return nil
	})
	set.Value("--printf=FORMAT", "like -c, with backslash escapes and no newline", func(value string) error {
		s.format, s.custom, s.escapes = value, true, true
		return nil
	})
	set.Bool(&s.follow, "-L, --dereference", "follow links")
	set.Bool(&s.terse, "-t, --terse", "print one line of numbers")
	set.Ignore("--cached=MODE", "")
	set.Refuse("-f, --file-system", "this is GNU's stat; use -c FORMAT, such as -c %s for the size")
}

// Run describes each file.
func (s *stat) Run(_ context.Context, c *command.Call) error {
	s.c = c
	now, err := clock.Now(c)
	if err != nil {
		return err
	}
	s.zone = now.Location()
	pieces, needsSize, err := s.parse()
	if err != nil {
		return err
	}
	sizes := meta.Scout{Call: c, Roots: c.Args, Walk: vfs.Walk{Levels: 1}}
	defer sizes.Stop()
	var line []byte
	for _, name := range c.Args {
		file := described{path: name}
		if file.FileInfo, err = s.stat(name); err == nil && needsSize {
			file.size, err = sizes.Size(name, file.FileInfo)
		}
		if err != nil {
			c.Failf("cannot statx %s: %v", command.Quote(name), err)
			continue
		}
		for _, p := range pieces {
			line = s.appendField(append(line[:0], p.text...), p, file)
			c.Out.Bytes(line)
		}
	}
	return needOperands(c)
}

func (s *stat) stat(name string) (fs.FileInfo, error) {
	if s.follow {
		return s.c.FS.Stat(name)
	}
	return s.c.FS.Lstat(name)
}

func (s *stat) parse() (pieces []piece, needsSize bool, err error) {
	format, next := s.format, piece{}
	if !s.custom && s.terse {
		format = terseFormat
	} else if !s.custom {
		format = fullFormat
	}
	for format != "" && err == nil {
		literal, rest := format[:1], format[1:]
		if literal == `\` && s.escapes {
			literal, rest = s.cutEscape(rest)
		} else if literal == "%" {
			literal, rest, err = s.cutDirective(&next, rest)
		}
		if format, next.text = rest, next.text+literal; next.Verb != 0 {
			needsSize = needsSize || strings.IndexByte(sizeVerbs, next.Verb) >= 0
			pieces, next = append(pieces, next), piece{}
		}
	}
	if s.custom && !s.escapes {
		next.text += "\n"
	}
	return append(pieces, next), needsSize, err
}

func (s *stat) cutEscape(text string) (literal, rest string) {
	if char, rest, ok := meta.CutEscape(text); ok {
		return string([]byte{char}), rest
	}
	switch digits := cformat.DigitsLength(text[min(1, len(text)):min(3, len(text))], 16); {
	case text == "":
		s.c.Warnf("warning: backslash at end of format")
		return `\`, ""
	case text[0] == 'x' && digits > 0:
		code, _ := strconv.ParseUint(text[1:1+digits], 16, 8)
		return string([]byte{byte(code)}), text[1+digits:]
	case text[0] == 'e':
		return "\x1b", text[1:]
	case text[0] != '"':
		s.c.Warnf(`warning: unrecognized escape '\%c'`, text[0])
	}
	return text[:1], text[1:]
}

// cutDirective reads what follows a percent sign into p, or returns it as a literal.
func (s *stat) cutDirective(p *piece, text string) (literal, rest string, err error) {
	spec, rest := cformat.Parse(text)
	flags := text[:len(text)-len(rest)]
	if rest == "" || rest[0] == '%' {
		if flags != "" {
			err = fmt.Errorf("‘%%%s%.1s’: invalid directive", flags, rest)
		}
		return "%", strings.TrimPrefix(rest, "%"), err
	}
	if len(rest) > 1 && strings.Contains("HL", rest[:1]) && strings.Contains("dr", rest[1:2]) {
		p.half, rest = rest[0], rest[1:]
	}
	if strings.HasSuffix(flags, ".") && strings.Contains("WXYZ", rest[:1]) {
		spec.Precision = 9
	}
	s.c.Reserve(spec.Size())
	p.Spec, p.Verb = spec, rest[0]
	return "", rest[1:], nil
}

func (s *stat) appendField(line []byte, p piece, file described) []byte {
	if p.Verb == 0 {
		return line
	} else if text, ok := s.textField(p.Verb, file); ok {
		return p.AppendString(line, text)
	} else if strings.IndexByte("WXYZ", p.Verb) >= 0 && p.Precision > 0 {
		text := clock.Format("%s.%N", file.ModTime()) + strings.Repeat("0", p.Precision)
		text = text[:strings.IndexByte(text, '.')+1+p.Precision]
		return p.AppendPadded(line, text, len(text))
	}
	number, verb := s.numberField(p, file)
	if p.Verb = verb; verb == 0 {
		return append(line, '?')
	}
	return p.AppendInt(line, number)
}

func (s *stat) textField(verb byte, file described) (string, bool) {
	switch verb {
	case 'n':
		return meta.Shown(s.c, file.path), true
	case 'N':
		if target, err := s.c.FS.Readlink(file.path); err == nil && meta.IsLink(file.Mode()) {
			return s.quote(file.path) + " -> " + s.quote(target), true
		}
		return s.quote(file.path), true
	case 'A':
		return meta.ModeString(file.Mode()), true
	case 'F':
		if file.Mode().IsRegular() && file.size == 0 {
			return "regular empty file", true
		}
		return meta.KindOf(file.Mode()).Name, true
	case 'U', 'G':
		return meta.Owner, true
	case 'm':
		_, point, _ := s.c.FS.Mounted(file.path)
		return point, true
	case 'w', 'x', 'y', 'z':
		return clock.Format(meta.FullTime, file.ModTime().In(s.zone)), true
	}
	return "", false
}

func (s *stat) quote(name string) string {
	if s.custom {
		return command.Quote(name)
	}
	return meta.Shown(s.c, name)
}

// numberField returns a number, and the verb of printf that shows it: 0 for an unknown directive.
func (s *stat) numberField(p piece, file described) (int64, byte) {
	bits := int64(meta.BitsOf(file.Mode()))
	switch p.Verb {
	case 's':
		return file.size, 'd'
	case 'a':
		return bits, 'o'
	case 'f':
		return int64(meta.KindOf(file.Mode()).Format) | bits, 'x'
	case 'b':
		return meta.Usage(file.Mode(), file.size) / 512, 'u'
	case 'B':
		return 512, 'u'
	case 'o':
		return meta.DiskBlock, 'u'
	case 'h':
		return meta.Links(s.c.FS, file.path, file.Mode()), 'u'
	case 'i':
		return meta.Inode(s.c.FS, file.path), 'u'
	case 'u', 'g':
		return meta.OwnerID, 'u'
	case 'W', 'X', 'Y', 'Z':
		return file.ModTime().Unix(), 'd'
	case 'd':
		if p.half == 'H' {
			return 0, 'u'
		}
		return meta.Device(s.c.FS, file.path), 'u'
	case 'D':
		return meta.Device(s.c.FS, file.path), 'x'
	case 'r', 'R', 't', 'T':
		return 0, 'u'
	}
	return 0, 0
}

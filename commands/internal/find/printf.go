package find

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/clock"
	"lx/commands/internal/meta"
)

// The directives of -printf, by what they need to know about a file.
const (
	listedVerbs = "pfhHPdyYlnuUgGiDF"
	sizeVerbs   = "sbkS"
	modeVerbs   = "mM"
	// timeVerbs stand alone, and each of layoutVerbs takes a letter of strftime.
	timeVerbs   = "atc"
	layoutVerbs = "ABCT"
)

// directive is a piece of a format: text, then a conversion unless Verb is 0.
type directive struct {
	text string
	cformat.Spec
	layout byte
}

func (p *parser) formatter(out *command.Output, format string) (test, error) {
	p.acts = true
	directives, err := p.parseFormat(format)
	uses := func(verbs string) bool {
		for _, d := range directives {
			if strings.IndexByte(verbs, d.Verb) >= 0 {
				return true
			}
		}
		return false
	}
	if uses(timeVerbs + layoutVerbs) {
		err = cmp.Or(err, p.needClock())
	}
	needsSize, needsInfo := uses(sizeVerbs), uses(modeVerbs+timeVerbs+layoutVerbs)
	var line []byte
	return func(f *file) bool {
		if needsSize {
			if _, known := f.size(); !known {
				return true
			}
		}
		if f.rehearsal || f.stopped || needsInfo && f.stat() == nil {
			return true
		}
		for i := range directives {
			line = directives[i].appendTo(line[:0], f)
			out.Bytes(line)
		}
		return true
	}, err
}

func (p *parser) parseFormat(format string) (directives []directive, err error) {
	var next directive
	for {
		special := strings.IndexAny(format, `\%`)
		if special < 0 {
			next.text += format
			return append(directives, next), nil
		}
		next.text, format = next.text+format[:special], format[special:]
		var literal string
		if format[0] == '\\' {
			literal, format = p.cutEscape(format[1:])
		} else if literal, format, err = p.cutConversion(&next, format); err != nil {
			return nil, err
		}
		if next.text += literal; next.Verb != 0 {
			directives, next = append(directives, next), directive{}
		}
	}
}

func (p *parser) cutEscape(text string) (literal, rest string) {
	if char, rest, ok := meta.CutEscape(text); ok {
		return string([]byte{char}), rest
	}
	if strings.HasPrefix(text, "c") {
		return "", ""
	}
	p.c.Warnf("warning: unrecognized escape `\\%.1s'", text)
	return `\`, text
}

// cutConversion reads the conversion that starts format into d, or returns it as a literal.
func (p *parser) cutConversion(d *directive, format string) (literal, rest string, err error) {
	spec, rest := cformat.Parse(format[1:])
	if rest == "" {
		return "", "", errors.New("error: % at end of format string")
	}
	spec.Verb, rest = rest[0], rest[1:]
	switch {
	case spec.Verb == '%':
		return "%", rest, nil
	case strings.IndexByte(layoutVerbs, spec.Verb) >= 0 && rest != "":
		d.layout, rest = rest[0], rest[1:]
	case strings.IndexByte("{[(", spec.Verb) >= 0:
		return "", "", fmt.Errorf("error: the format directive `%%%c' is reserved for future use", spec.Verb)
	case strings.IndexByte(listedVerbs+sizeVerbs+modeVerbs+timeVerbs, spec.Verb) < 0:
		p.c.Warnf("warning: unrecognized format directive `%%%c'", spec.Verb)
		return format[:len(format)-len(rest)], rest, nil
	}
	p.c.Reserve(spec.Size())
	d.Spec = spec
	return "", rest, nil
}

func (d *directive) appendTo(line []byte, f *file) []byte {
	line = append(line, d.text...)
	switch spec := d.Spec; d.Verb {
	case 0:
		return line
	case 'd':
		return spec.AppendInt(line, int64(f.Depth))
	case 'm':
		spec.Verb = 'o'
		return spec.AppendInt(line, int64(meta.BitsOf(f.info.Mode())))
	case 'p', 'f', 'h', 'H', 'P', 'l':
		return spec.AppendString(line, meta.Shown(f.c, f.pathField(d.Verb)))
	case 'a', 't', 'c', 'A', 'B', 'C', 'T':
		return spec.AppendString(line, timeField(d.layout, f.info.ModTime().In(f.now.Location())))
	}
	return d.AppendString(line, f.field(d.Verb))
}

func (f *file) pathField(verb byte) string {
	switch slash := strings.LastIndexByte(strings.TrimRight(f.Path, "/"), '/'); verb {
	case 'f':
		return f.Path[slash+1:]
	case 'h':
		if slash < 0 && !strings.HasPrefix(f.Path, "/") {
			return "."
		}
		return f.Path[:max(slash, 0)]
	case 'H':
		return f.root
	case 'P':
		return strings.TrimPrefix(f.Path[len(f.root):], "/")
	case 'l':
		return f.linkTarget()
	}
	return f.Path
}

func (f *file) field(verb byte) string {
	switch verb {
	case 'y':
		return meta.KindOf(f.Type()).Letter
	case 'Y':
		if info, err := f.c.FS.Stat(f.Path); err == nil {
			return meta.KindOf(info.Mode()).Letter
		}
		return "N"
	case 'M':
		return meta.ModeString(f.info.Mode())
	case 'u', 'g':
		return meta.Owner
	case 'F':
		return f.fileSystemType()
	case 'S':
		if f.bytes == 0 {
			return "1"
		}
		return strconv.FormatFloat(float64(meta.Usage(f.Type(), f.bytes))/float64(f.bytes), 'g', 6, 64)
	}
	return strconv.FormatInt(f.numberField(verb), 10)
}

func (f *file) numberField(verb byte) int64 {
	switch verb {
	case 's':
		return f.bytes
	case 'b':
		return meta.Usage(f.Type(), f.bytes) / 512
	case 'k':
		return meta.Usage(f.Type(), f.bytes) / 1024
	case 'n':
		return f.links()
	case 'i':
		return meta.Inode(f.c.FS, f.Path)
	case 'D':
		return meta.Device(f.c.FS, f.Path)
	}
	return meta.OwnerID
}

// timeField gives seconds ten decimals, as GNU does.
func timeField(letter byte, t time.Time) string {
	layout := "%" + string(letter)
	switch letter {
	case 0:
		layout = "%a %b %e %T.%N0 %Y"
	case '@':
		layout = "%s.%N0"
	case '+':
		layout = "%F+%T.%N0"
	case 'S', 'T', 'X':
		layout += ".%N0"
	}
	return clock.Format(layout, t)
}

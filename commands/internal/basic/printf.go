package basic

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/internal/base/quoting"
)

var printfCommand = command.Command{
	Name: "printf", Usage: "[-v VAR] FORMAT [ARG]...", Summary: "format and print the arguments",
	Details: "FORMAT is C's, and is used again while arguments remain. %b expands escapes,\n" +
		"%q and %Q quote for the shell, and %(FORMAT)T prints seconds as a date.",
	Parsing: command.OwnGrammar, New: func() command.Program { return command.Func(printf) },
}

// statusMisuse is what a builtin of bash returns for a bad command line.
const statusMisuse = 2

// formatter is one run of printf.
type formatter struct {
	*command.Call
	args   []string
	buffer []byte
}

func printf(_ context.Context, c *command.Call) error {
	args := c.Args
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	} else if !c.AsProgram && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		c.Warnf("%s: invalid option", args[0][:2])
		args = nil
	}
	if len(args) == 0 && c.AsProgram {
		return filter.Operands(args, 1, 1)
	} else if len(args) == 0 {
		c.Warnf("usage: printf [-v var] format [arguments]")
		return command.Exit(statusMisuse)
	}
	f := formatter{Call: c, args: args[1:]}
	for {
		before := len(f.args)
		if err := f.pass(args[0]); err != nil || len(f.args) == 0 {
			return err
		} else if len(f.args) == before {
			if c.AsProgram {
				c.Warnf("warning: ignoring excess arguments, starting with %s", filter.Quote(f.args[0]))
			}
			return nil
		}
	}
}

// pass goes through the format once.
func (f *formatter) pass(format string) (err error) {
	for err == nil {
		special := strings.IndexAny(format, `%\`)
		if special < 0 {
			f.Out.Print(format)
			break
		}
		f.Out.Print(format[:special])
		f.buffer = f.buffer[:0]
		switch rest := format[special+1:]; {
		case f.AsProgram && strings.HasPrefix(format[special:], `\c`):
			return command.Exit(f.Status)
		case format[special] == '\\':
			f.buffer, format = unescaper{inFormat, f.Warnf}.appendOne(f.buffer, rest)
		case strings.HasPrefix(rest, "%"):
			f.buffer, format = append(f.buffer, '%'), rest[1:]
		default:
			format, err = f.conversion(rest)
		}
		f.Out.Bytes(f.buffer)
	}
	return err
}

// conversion puts one argument into the buffer.
func (f *formatter) conversion(format string) (rest string, err error) {
	spec, rest := cformat.Parse(format)
	if spec.StarWidth {
		spec.SetWidth(f.integer(false))
	}
	if spec.StarPrecision {
		spec.SetPrecision(f.integer(false))
	}
	if rest = strings.TrimLeft(rest, "hjlLtz"); rest == "" {
		return "", fmt.Errorf("`%%%s': missing format character", format)
	}
	f.Reserve(spec.Size())
	defer f.Release(spec.Size())
	if rest[0] != '(' {
		spec.Verb = rest[0]
		return rest[1:], f.convert(&spec)
	}
	layout, after, found := strings.Cut(rest[1:], ")T")
	if !found {
		f.Warnf("warning: `%s': invalid time format specification", rest)
		f.buffer = append(f.buffer, '%')
		return format, nil
	}
	return after, f.date(&spec, layout)
}

func (f *formatter) convert(spec *cformat.Spec) error {
	switch spec.Verb {
	case 'd', 'i', 'o', 'u', 'x', 'X':
		f.buffer = spec.AppendInt(f.buffer, f.integer(spec.Verb != 'd' && spec.Verb != 'i'))
	case 'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G':
		f.buffer = spec.AppendLong(f.buffer, f.float())
	case 's':
		f.buffer = spec.AppendString(f.buffer, f.next())
	case 'c':
		f.buffer = spec.AppendPadded(f.buffer, (f.next() + "\x00")[:1], 1)
	case 'q':
		quote := quoteForShell
		if f.AsProgram {
			quote = command.QuoteIfNeeded
		}
		f.buffer = spec.AppendString(f.buffer, quote(f.next()))
	case 'Q':
		cut := cformat.Spec{Precision: spec.Precision}
		quoted := quoteForShell(string(cut.AppendString(nil, f.next())))
		f.buffer = spec.AppendPadded(f.buffer, quoted, len(quoted))
	case 'b':
		text, stopped := unescaper{inArgument, f.Warnf}.appendAll(nil, f.next())
		if f.buffer = spec.AppendString(f.buffer, string(text)); stopped {
			return command.Exit(f.Status)
		}
	default:
		return fmt.Errorf("`%c': invalid format character", spec.Verb)
	}
	return nil
}

func (f *formatter) date(spec *cformat.Spec, layout string) error {
	when, err := clock.Now(f.Call)
	if err != nil {
		return err
	}
	if len(f.args) > 0 {
		// -1 is now, and -2 is when the shell started, which is at most a run ago.
		if seconds := f.integer(false); seconds != -1 && seconds != -2 {
			when = time.Unix(seconds, 0).In(when.Location())
		}
	}
	if layout == "" {
		layout = "%X"
	}
	f.buffer = spec.AppendString(f.buffer, clock.Format(layout, when))
	return nil
}

func (f *formatter) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

func (f *formatter) integer(unsigned bool) int64 {
	arg := f.next()
	if code, ok := characterCode(arg); ok {
		return code
	}
	value, rest, inRange := cformat.ScanInt(arg, unsigned)
	f.checkNumber(arg, rest, inRange)
	return value
}

func (f *formatter) float() cformat.Long {
	arg := f.next()
	if code, ok := characterCode(arg); ok {
		return cformat.NewLong(code)
	}
	value, rest, inRange := cformat.ScanLong(arg)
	f.checkNumber(arg, rest, inRange)
	return value
}

func (f *formatter) checkNumber(arg, rest string, inRange bool) {
	switch {
	case rest == "" && inRange:
	case rest == "":
		f.Warnf("warning: %s: Numerical result out of range", arg)
	case strings.HasPrefix(arg, "0x"):
		f.Failf("%s: invalid hex number", arg)
	case arg[0] == '0' && cformat.DigitsLength(arg, 10) > 1:
		f.Failf("%s: invalid octal number", arg)
	default:
		f.Failf("%s: invalid number", arg)
	}
}

// characterCode reads a number written as a quote and a character.
func characterCode(arg string) (int64, bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, false
	}
	if char, size := utf8.DecodeRuneInString(arg[1:]); size > 1 {
		return int64(char), true
	}
	return int64((arg + "\x00")[1]), true
}

// quoteForShell is %q.
func quoteForShell(text string) string {
	if text == "" {
		return "''"
	}
	if !quoting.Printable(text) {
		return quoting.Dollar(text)
	}
	var quoted []byte
	for i, b := range []byte(text) {
		startsTilde := b == '~' && (i == 0 || text[i-1] == '=' || text[i-1] == ':')
		if startsTilde || b == '#' && i == 0 || strings.IndexByte(" !\"$&'()*,;<>?[\\]^`{|}", b) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, b)
	}
	return string(quoted)
}

package diff

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/glob"
	"lx/commands/option"
	"lx/internal/base/linediff"
	"lx/internal/base/regex"
)

var newline = []byte{'\n'}

// defaultContext is how many unchanged lines surround a hunk.
const defaultContext = 3

type style uint8

const (
	styleUnset style = iota
	styleNormal
	styleUnified
	styleContext
	styleSideBySide
	styleEd
	styleRCS
	styleMerged
)

// diff is one run of diff. Its flags are grouped by the part that reads them.
type diff struct {
	ctx  context.Context
	call *command.Call
	// args is the command line, whose flags head each pair of files in a directory.
	args []string

	equivalence
	layout
	formats
	traversal

	style                           style
	conflict                        bool
	brief, reportSame, text         bool
	minimal, ignoreBlank, stripCR   bool
	horizon                         int
	ignoredPatterns, headingSources []string
	ignored, headings               *regex.Regexp
	labels                          []string
	color                           string
	fromFile, toFile                string
}

func (d *diff) Prepare(args []string) []string {
	d.args = args
	return args
}

func (d *diff) choose(s style) {
	d.conflict = d.conflict || d.style != styleUnset && d.style != s
	d.style = s
}

func (d *diff) Flags(set *option.Set) {
	d.context = -1
	styleFlag := func(s style, spec, help string) { set.Func(spec, help, func() { d.choose(s) }) }
	contextFlags := func(s style, short, counted, long, help string) {
		withContext := func(value string) error {
			if d.choose(s); value == "" {
				return nil
			}
			return d.setContext(value)
		}
		styleFlag(s, short, help+", with 3 lines of context")
		set.Value(counted+" NUM", help+", with NUM lines", withContext)
		set.Value(long+"[=NUM]", "the same as "+short+" or "+counted, withContext)
	}
	styleFlag(styleNormal, "--normal", "the default format")
	contextFlags(styleUnified, "-u", "-U", "--unified", "unified format")
	contextFlags(styleContext, "-c", "-C", "--context", "context format")
	set.Value("-NUM", "", d.setContext)
	styleFlag(styleSideBySide, "-y, --side-by-side", "two columns")
	styleFlag(styleEd, "-e, --ed", "an ed script")
	styleFlag(styleRCS, "-n, --rcs", "RCS format")
	set.Bool(&d.brief, "-q, --brief", "only say whether files differ")
	set.Bool(&d.reportSame, "-s, --report-identical-files", "say when files are the same")
	set.Strings(&d.labels, "-L, --label=LABEL", "show LABEL for a file's name and time; may be given twice")
	set.Func("-p, --show-c-function", "head each hunk with its C function", func() {
		d.headingSources, d.impliesContext = append(d.headingSources, `^[[:alpha:]$_]`), true
	})
	set.Strings(&d.headingSources, "-F, --show-function-line=RE", "head each hunk with the last line that matches RE")
	set.Value("--color[=WHEN]", "colour the output: never, always or auto", func(value string) (err error) {
		if d.color = "auto"; value != "" {
			d.color, err = option.Match("--color", value, "never", "always", "auto")
		}
		return err
	})
	d.layout.declare(set)
	d.declareFormats(set)
	d.traversal.declare(set)
	set.String(&d.fromFile, "--from-file=FILE", "compare FILE with each operand")
	set.String(&d.toFile, "--to-file=FILE", "compare each operand with FILE")
	d.equivalence.declare(set)
	set.Bool(&d.ignoreBlank, "-B, --ignore-blank-lines", "hide a change that has only blank lines")
	set.Strings(&d.ignoredPatterns, "-I, --ignore-matching-lines=RE", "hide a change if RE matches each of its lines")
	set.Bool(&d.stripCR, "--strip-trailing-cr", "drop a carriage return before each newline")
	set.Bool(&d.text, "-a, --text", "compare binary files line by line too")
	set.Bool(&d.minimal, "-d, --minimal", "find the fewest changes")
	set.Count(&d.horizon, "--horizon-lines=NUM", "let changes slide NUM lines into the common start and end", "horizon length")
	set.Ignore("-H, --speed-large-files, --binary", "")
	set.Refuse("-l, --paginate", "there is no pr")
	set.Refuse("--palette=PALETTE", "use --color")
}

func (d *diff) setContext(value string) error {
	lines, err := strconv.Atoi(value)
	if err != nil && !errors.Is(err, strconv.ErrRange) || lines < 0 {
		return command.Usagef("invalid context length '%s'", value)
	}
	d.context = max(d.context, lines)
	return nil
}

func (d *diff) Run(ctx context.Context, c *command.Call) error {
	d.ctx, d.call = ctx, c
	if err := d.settle(); err != nil {
		return err
	}
	switch {
	case d.fromFile != "" && d.toFile != "":
		return errors.New("--from-file and --to-file both specified")
	case d.fromFile != "":
		for _, name := range c.Args {
			d.compareOperands(d.fromFile, name)
		}
	case d.toFile != "":
		for _, name := range c.Args {
			d.compareOperands(name, d.toFile)
		}
	default:
		if err := filter.Operands(c.Args, 2, 2); err != nil {
			return err
		}
		d.compareOperands(c.Args[0], c.Args[1])
	}
	return nil
}

// settle checks the flags and works out what they leave open.
func (d *diff) settle() (err error) {
	switch {
	case d.conflict:
		return command.Usagef("conflicting output style options")
	case len(d.labels) > 2:
		return errors.New("too many file label options")
	case d.style == styleUnset && d.impliesContext:
		d.style = styleContext
	}
	if d.style != styleUnified && d.style != styleContext {
		d.context = 0
	} else if d.context < 0 {
		d.context = defaultContext
	}
	if d.color == "always" || d.color == "auto" && d.call.Terminal.Color {
		d.palette = linediff.Colors()
	}
	d.equivalence.tabSize = d.layout.tabSize
	for _, name := range d.exclusionFiles {
		patterns, err := filter.ReadAll(d.call, name)
		if err != nil {
			return err
		}
		d.exclusions = append(d.exclusions, strings.Split(string(patterns), "\n")...)
	}
	d.excludes = glob.NewSet(d.exclusions, d.foldNames)
	if d.ignored, err = compileAny(d.ignoredPatterns); err == nil {
		d.headings, err = compileAny(d.headingSources)
	}
	return err
}

func compileAny(patterns []string) (*regex.Regexp, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	return regex.CompileAny(patterns, regex.Options{Syntax: regex.Basic})
}

func (d *diff) matches(re *regex.Regexp, line []byte) bool {
	matched, err := re.Match(line)
	if err != nil {
		d.call.Failf("%v", err)
	}
	return matched
}

// switches is the command line without its operands, as a shell would read it back.
func (d *diff) switches() string {
	flags := slices.Clone(d.args)
	for _, operand := range slices.Backward(d.call.Args) {
		for i, arg := range slices.Backward(flags) {
			if arg == operand {
				flags = slices.Delete(flags, i, i+1)
				break
			}
		}
	}
	text := ""
	for _, flag := range flags {
		text += " " + command.QuoteIfNeeded(flag)
	}
	return text
}

func (d *diff) differ() { d.call.Status = max(d.call.Status, statusDiffer) }

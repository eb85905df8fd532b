package grep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/narrow"
	"lx/commands/option"
	"lx/internal/base/regex"
	"lx/vfs"
)

// grep is GNU grep.
type grep struct {
	shortVersion
	settings
	grepStyle
	patterns patternSources
	options  regex.Options
	filter   nameFilter
	// syntaxes lists the matchers asked for, which must agree.
	syntaxes             []regex.Syntax
	context              int
	count, quiet         bool
	follows, skipDevices bool
	directories, color   string
	label, separator     string
	noSeparator          bool
	policy               binaryPolicy
}

func (g *grep) Flags(set *option.Set) {
	g.before, g.after, g.context, g.limit = -1, -1, -1, unlimited
	g.label, g.separator, g.policy = "(standard input)", "--", binarySplit
	g.patternFlags(set)
	g.outputFlags(set)
	g.fileFlags(set)
}

func (g *grep) patternFlags(set *option.Set) {
	syntax := func(s regex.Syntax, spec, help string) {
		set.Func(spec, help, func() { g.syntaxes = append(g.syntaxes, s) })
	}
	syntax(regex.Extended, "-E, --extended-regexp", "let + ? | ( ) { } work without a backslash")
	syntax(regex.Fixed, "-F, --fixed-strings, --fixed-regexp", "give no character a special meaning")
	syntax(regex.Basic, "-G, --basic-regexp", "let + ? | ( ) { } work only after a backslash (the default)")
	syntax(regex.Perl, "-P, --perl-regexp", "use Perl's syntax")
	g.patterns.flags(set)
	set.Bool(&g.options.IgnoreCase, "-i, -y, --ignore-case", "match either case")
	option.Choice(set, &g.options.IgnoreCase, false, "--no-ignore-case", "undo -i")
	set.Bool(&g.options.Word, "-w, --word-regexp", "a match may not start or end inside a word")
	set.Bool(&g.options.Whole, "-x, --line-regexp", "a match must fill its line")
	set.Bool(&g.invert, "-v, --invert-match", "select the lines that do not match")
	set.Bool(&g.options.NullData, "-z, --null-data", "lines end with NUL")
	set.Value("-m, --max-count=NUM", "stop a file after NUM selected lines", func(value string) (err error) {
		if g.limit, err = strconv.Atoi(value); errors.Is(err, strconv.ErrSyntax) {
			return errors.New("invalid max count")
		}
		g.limit = max(g.limit, unlimited)
		return nil
	})
}

func (g *grep) outputFlags(set *option.Set) {
	set.Bool(&g.count, "-c, --count", "say how many lines each file has that match")
	option.Choice(set, &g.report, reportMatching, "-l, --files-with-matches", "just name each file that has a match")
	option.Choice(set, &g.report, reportLacking, "-L, --files-without-match", "just name each file that has none")
	set.Bool(&g.onlyMatching, "-o, --only-matching", "print only the matches, one a line")
	set.Bool(&g.quiet, "-q, --quiet, --silent", "print nothing, and stop at the first match")
	set.Bool(&g.silent, "-s, --no-messages", "say nothing about files that cannot be read")
	set.Bool(&g.offsets, "-b, --byte-offset", "print each line's byte offset")
	set.Bool(&g.numbered, "-n, --line-number", "print line numbers")
	option.Choice(set, &g.naming, always, "-H, --with-filename", "start each line with its file's name")
	option.Choice(set, &g.naming, never, "-h, --no-filename", "print no file names on lines")
	set.String(&g.label, "--label=LABEL", "call standard input LABEL")
	set.Bool(&g.tabs, "-T, --initial-tab", "line up the text with a tab")
	set.Bool(&g.nulAfterName, "-Z, --null", "print NUL after each file name")
	set.Value("--color, --colour[=WHEN]", "mark matches: always, never or auto", g.setColor)
	set.Value("-A, --after-context=NUM", "print NUM lines after each match", contextLength(&g.after))
	set.Value("-B, --before-context=NUM", "print NUM lines before each match", contextLength(&g.before))
	set.Value("-C, --context=NUM", "print NUM lines around each match", contextLength(&g.context))
	set.Value("-NUM", "the same as -C NUM", contextLength(&g.context))
	set.Value("--group-separator=SEP", "print SEP between groups of context", func(value string) error {
		g.separator, g.noSeparator = value, false
		return nil
	})
	set.Bool(&g.noSeparator, "--no-group-separator", "print nothing between groups of context")
	set.Ignore("--line-buffered", "output is always flushed before a wait for input")
}

func (g *grep) fileFlags(set *option.Set) {
	option.Choice(set, &g.directories, "recurse", "-r, --recursive", "search directories")
	set.Func("-R, --dereference-recursive", "search directories, and follow every link", func() {
		g.directories, g.follows = "recurse", true
	})
	set.Value("-d, --directories=ACTION", "read, recurse or skip", func(value string) (err error) {
		g.directories, err = option.Match("--directories", value, "read", "recurse", "skip")
		return err
	})
	set.Value("-D, --devices=ACTION", "read or skip", func(value string) error {
		if g.skipDevices = value == "skip"; !g.skipDevices && value != "read" {
			return errors.New("unknown devices method")
		}
		return nil
	})
	g.filter.flags(set)
	option.Choice(set, &g.policy, binaryIsText, "-a, --text", "treat binary files as text")
	option.Choice(set, &g.policy, binaryQuit, "-I", "treat binary files as having no match")
	set.Value("--binary-files=TYPE", "binary, text or without-match", func(value string) error {
		var known bool
		g.policy, known = map[string]binaryPolicy{"binary": binarySplit, "text": binaryIsText, "without-match": binaryQuit}[value]
		if !known {
			return errors.New("unknown binary-files type")
		}
		return nil
	})
	set.Ignore("-U, --binary", "carriage returns are always kept")
	set.Ignore("-u, --unix-byte-offsets", "")
}

func contextLength(target *int) func(string) error {
	return func(value string) error {
		length, err := strconv.ParseInt(value, 10, 30)
		if length < 0 || errors.Is(err, strconv.ErrSyntax) {
			return fmt.Errorf("%s: invalid context length argument", value)
		}
		*target = int(length)
		return nil
	}
}

func (g *grep) setColor(when string) error {
	switch strings.ToLower(when) {
	case "always", "yes", "force":
		g.color = "always"
	case "never", "no", "none":
		g.color = "never"
	case "auto", "tty", "if-tty", "":
		g.color = "auto"
	default:
		return command.Usagef("invalid argument %s for '--color'", command.Quote(when))
	}
	return nil
}

func (g *grep) Run(_ context.Context, c *command.Call) error {
	patterns, operands, err := g.patterns.read(c)
	if errors.Is(err, errNoPattern) {
		fmt.Fprint(c.Stderr, "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n")
		return command.Exit(2)
	} else if err != nil {
		return err
	}
	if err := g.filter.readLists(c); err != nil {
		return err
	}
	g.settle(c)
	if g.selectsNothing(patterns) && g.report != reportLacking {
		return command.Exit(1)
	}
	re, err := g.compile(c, patterns)
	if err != nil {
		return err
	}
	j := &job{settings: g.settings, walker: g.walker(operands), call: c, re: re, style: &g.grepStyle}
	j.binary = func(target) binaryPolicy { return g.policy }
	if !g.invert && j.recursive {
		j.narrow(narrow.Query(re), g.report == reportCount || g.report == reportLacking)
	}
	if len(operands) > 1 {
		g.naming = cmp.Or(g.naming, always)
	}
	if g.report == reportLines && g.limit != 1 {
		j.output, j.outputErr = c.OutputPath(), errors.New("input file is also the output")
	}
	j.run()
	return j.status(j.total.matchingFiles > 0)
}

// selectsNothing reports the cases in which GNU grep reads no file.
func (g *grep) selectsNothing(patterns []string) bool {
	matchesAll := len(patterns) > 0 && strings.Join(patterns, "") == "" && !g.options.Whole && !g.options.Word
	return g.limit == 0 || g.invert && matchesAll || !g.invert && len(patterns) == 0
}

// settle works out what depends on several flags.
func (g *grep) settle(c *command.Call) {
	switch {
	case g.quiet:
		g.report = reportNothing
	case g.count && g.report == reportLines:
		g.report = reportCount
	}
	if g.terminator = '\n'; g.options.NullData {
		g.terminator = 0
	}
	if g.color == "always" || g.color == "auto" && c.Terminal.Color {
		g.colors = parseGrepColors(c.Getenv("GREP_COLOR"), c.Getenv("GREP_COLORS"))
	}
	if max(g.before, g.after, g.context) >= 0 && !g.noSeparator && g.report == reportLines {
		g.groupSeparator = string(g.colors.separator.paint(nil, g.separator)) + "\n"
		g.fileSeparator = g.groupSeparator
	}
	g.before, g.after = orContext(g.before, g.context), orContext(g.after, g.context)
	g.options.Bytes = c.InByteLocale()
	g.checksEncoding = !g.options.Bytes && g.policy != binaryIsText
}

// orContext gives -A and -B, which are negative if absent, the value of -C.
func orContext(own, both int) int {
	if own >= 0 {
		return own
	}
	return max(both, 0)
}

func (g *grep) compile(c *command.Call, patterns []string) (*regex.Regexp, error) {
	switch c.Name {
	case "egrep":
		g.syntaxes = append(g.syntaxes, regex.Extended)
	case "fgrep":
		g.syntaxes = append(g.syntaxes, regex.Fixed)
	}
	if g.syntaxes = slices.Compact(g.syntaxes); len(g.syntaxes) > 1 {
		return nil, errors.New("conflicting matchers specified")
	}
	g.options.Syntax, g.options.Lines, g.options.Lenient = cmp.Or(g.syntaxes...), true, true
	if g.options.Syntax == regex.Perl && len(slices.Compact(slices.Clone(patterns))) > 1 {
		return nil, errors.New("the -P option only supports a single pattern")
	}
	re, err := regex.CompileAny(patterns, g.options)
	if err != nil {
		return nil, err
	}
	for _, warning := range re.Warnings() {
		c.Warnf("warning: %s", warning)
	}
	return re, nil
}

func (g *grep) walker(operands []string) walker {
	w := walker{operands: operands, stdinName: g.label, recursive: g.directories == "recurse", loop: warning("warning: recursive directory loop")}
	if w.implicit = len(operands) == 0 && w.recursive; w.implicit {
		w.operands = []string{"."}
	} else if len(operands) == 0 {
		w.operands = []string{"-"}
	}
	w.admits = func(name string, info fs.FileInfo) bool {
		skipped := info.IsDir() && g.directories == "skip" || g.skipDevices && !info.IsDir() && !info.Mode().IsRegular()
		return !skipped && !g.filter.excludes(name, info.IsDir())
	}
	w.walk = func(*vfs.View) vfs.Walk {
		return vfs.Walk{FollowRoot: true, Follow: g.follows, Arrange: func(_ *vfs.Entry, children []fs.DirEntry) []fs.DirEntry {
			return slices.DeleteFunc(children, func(child fs.DirEntry) bool {
				return !searchable(child, g.follows) || g.filter.excludes(child.Name(), child.IsDir())
			})
		}}
	}
	return w
}

package grep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/narrow"
	"lx/internal/base/regex"
	"lx/vfs"
)

// rgMode is the last of ripgrep's flags that choose what to print.
type rgMode uint8

const (
	modeLines rgMode = iota
	modeCount
	modeCountMatches
	modeMatching
	modeLacking
	modeJSON
)

// listing is what rg prints in place of a search.
type listing uint8

const (
	listNothing listing = iota
	listFiles
	listTypes
	listHelp
)

// rg is ripgrep.
type rg struct {
	shortVersion
	settings
	rgStyle
	rgFiles
	patterns            patternSources
	options             regex.Options
	decoder             decoder
	mode                rgMode
	listing             listing
	policy              binaryPolicy
	engine, separator   string
	context             int
	fixed, stats        bool
	numbering, coloring when
}

func (r *rg) Run(_ context.Context, c *command.Call) error {
	began := time.Now()
	switch r.listing {
	case listHelp:
		c.Out.Print(rgCommand().Help())
		return nil
	case listTypes:
		return r.types.list(c.Out)
	}
	j, err := r.plan(c)
	switch {
	case err != nil:
		return err
	case r.listing == listFiles:
		return r.printFiles(j)
	case j.re == nil || r.limit == 0:
		return command.Exit(1)
	}
	j.run()
	if j.implicit && j.total.files == 0 && !j.failed && !j.anyFile(c.FS) {
		j.failed = true
		c.Warnf("No files were searched, which means ripgrep probably applied a filter you didn't expect.")
	}
	if r.mode == modeJSON {
		printJSONSummary(c.Out, j.total, time.Since(began))
	} else if r.stats {
		printStats(c.Out, j.total, time.Since(began))
	}
	if j.report == reportLacking {
		return j.status(j.total.listed > 0)
	}
	return j.status(j.total.matchingFiles > 0)
}

// plan makes the job. It has no pattern if files are only listed, or if a file of patterns is empty.
func (r *rg) plan(c *command.Call) (j *job, err error) {
	j = &job{call: c, style: &r.rgStyle, binary: r.binaryPolicy, output: c.OutputPath()}
	operands := c.Args
	if r.listing == listNothing {
		var patterns []string
		if patterns, operands, err = r.patterns.read(c); errors.Is(err, errNoPattern) {
			return nil, errors.New("ripgrep requires at least one pattern to execute a search")
		} else if err == nil && (len(patterns) > 0 || r.invert) {
			j.re, err = r.compile(patterns)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(operands) == 0 && c.StdinPiped && r.listing == listNothing && !r.patterns.readStdin() {
		operands = []string{"-"}
	}
	if j.walker, err = r.walker(c, operands); err != nil {
		return nil, err
	}
	r.settleReport()
	r.settleLayout(c, operands)
	j.settings, j.decode = r.settings, r.decoder.open
	if r.mode == modeJSON {
		j.style = &jsonStyle{&r.rgStyle}
	}
	// Even to name a file with no match, rg must read it: it leaves out one that is binary.
	readsMisses := r.invert || r.passthru || r.includeZero || r.stats || r.mode == modeLacking || r.mode == modeJSON
	if j.re != nil && !readsMisses && r.decoder.encoding == nil {
		j.narrow(inEveryMarkedEncoding(narrow.Query(j.re)), false)
	}
	return j, nil
}

func (r *rg) binaryPolicy(file target) binaryPolicy {
	switch {
	case r.policy == binaryIsText, r.policy == binaryQuit && !file.explicit:
		return r.policy
	case r.mode == modeJSON:
		return binaryNote
	case file.explicit && !file.stream:
		return binaryHide
	}
	return binarySplit
}

func (r *rg) settleReport() {
	switch {
	case r.mode == modeCountMatches && r.invert:
		r.mode = modeCount
	case r.mode == modeCount && r.onlyMatching && !r.invert:
		r.mode = modeCountMatches
	}
	r.report = [...]report{modeCount: reportCount, modeCountMatches: reportCount, modeMatching: reportMatching, modeLacking: reportLacking, modeJSON: reportLines}[r.mode]
	r.countsMatches = r.mode == modeCountMatches
	r.exhaustive = r.stats || r.mode == modeJSON || r.countsMatches
	if r.quiet && r.mode != modeLacking {
		r.report = reportNothing
	}
	if r.terminator, r.newline = '\n', "\n"; r.options.NullData {
		r.terminator, r.newline = 0, "\x00"
	} else if r.options.CRLF {
		r.newline = "\r\n"
	}
	r.before, r.after, r.marksTrailing = orContext(r.before, r.context), orContext(r.after, r.context), !r.passthru
	r.passthru = r.passthru && r.report == reportLines
}

func (r *rg) settleLayout(c *command.Call, operands []string) {
	onlyStdin := len(operands) == 1 && operands[0] == "-"
	if len(operands) > 1 || r.vimgrep {
		r.naming = cmp.Or(r.naming, always)
	}
	r.showsColumn = r.columns.or(r.vimgrep)
	r.numbered = r.numbering.or(r.mode == modeJSON || r.showsColumn || r.vimgrep || c.Terminal.Attached && !onlyStdin)
	r.heading = !r.vimgrep && r.headings.or(c.Terminal.Attached)
	if r.coloring.or(c.Terminal.Color && !r.vimgrep) {
		r.palette = r.colors.palette()
	}
	if r.report != reportLines || r.mode == modeJSON {
		return
	}
	if r.before > 0 || r.after > 0 {
		if r.separator != "" {
			r.groupSeparator = strings.TrimSuffix(r.separator, "\n") + r.newline
		}
		r.fileSeparator = r.groupSeparator
	}
	if r.heading {
		r.fileSeparator = r.newline
	}
}

func (r *rg) compile(patterns []string) (*regex.Regexp, error) {
	options := r.options
	options.Syntax, options.UnicodeClasses = regex.Rust, true
	options.Lines, options.Multiline, options.DotAll = !r.multiline, true, options.DotAll && r.multiline
	switch {
	case r.fixed:
		for i, pattern := range patterns {
			patterns[i] = regex.Quote(pattern)
		}
	case r.engine == "pcre2":
		options.Syntax = regex.Perl
	}
	re, err := regex.CompileAny(patterns, options)
	if err != nil && r.engine == "auto" {
		options.Syntax = regex.Perl
		re, err = regex.CompileAny(patterns, options)
	}
	if fault, ok := errors.AsType[*regex.Error](err); ok {
		return nil, errors.New(describeFault(fault, options.Syntax))
	}
	r.multiline = r.multiline && (options.Syntax == regex.Perl || re.SeesNewlines())
	if r.replacement != nil {
		r.replacement.parse(re)
	}
	return re, nil
}

// describeFault words a bad pattern as ripgrep does, with its advice.
func describeFault(fault *regex.Error, syntax regex.Syntax) string {
	switch {
	case syntax == regex.Perl:
		return fmt.Sprintf("PCRE2: error compiling pattern at offset %d: %s", fault.End, fault.Message)
	case fault.Message == regex.NewlineRefused:
		return fault.Message + "\n\nConsider enabling multiline mode with the --multiline flag (or -U for short)."
	case fault.Pattern == "":
		return fault.Message
	}
	indent := strings.Repeat(" ", utf8.RuneCountInString(fault.Pattern[:fault.Start]))
	marks := strings.Repeat("^", utf8.RuneCountInString((fault.Pattern + " ")[fault.Start:fault.End]))
	text := fmt.Sprintf("regex parse error:\n    (?:%s)\n       %s%s\nerror: %s", fault.Pattern, indent, marks, fault.Message)
	if strings.Contains(fault.Message, "look-around") || strings.Contains(fault.Message, "backreferences") {
		text += "\n\nConsider enabling PCRE2 with the --pcre2 flag, which can handle backreferences\nand look-around."
	}
	return text
}

func (r *rg) printFiles(j *job) error {
	found := false
	var line []byte
	j.namesOnly = true
	for file := range j.ordered(j.call.FS) {
		switch {
		case file.isPause():
			j.call.Out.Flush()
		case file.err != nil:
			j.complain(file.name, file.err)
		case r.quiet:
			return nil
		default:
			found, line = true, r.appendName(line[:0], file.name, r.newline)
			j.call.Out.Bytes(line)
		}
	}
	return j.status(found)
}

// anyFile reports whether the walk meets a file when no index narrows it.
func (j *job) anyFile(view *vfs.View) bool {
	j.query, j.namesOnly = vfs.Query{}, true
	for file := range j.files(view) {
		if !file.isPause() {
			return true
		}
	}
	return false
}

func printStats(out *command.Output, total tally, elapsed time.Duration) {
	out.Printf("\n%d matches\n%d matched lines\n%d files contained matches\n%d files searched\n",
		total.matches, total.lines, total.matchingFiles, total.files)
	out.Printf("%d bytes printed\n%d bytes searched\n%.6f seconds spent searching\n%.6[3]f seconds total\n",
		total.bytesPrinted, total.bytesSearched, elapsed.Seconds())
}

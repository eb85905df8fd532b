package grep

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"lx/commands/option"
)

// rgFlags declares flags with ripgrep's messages.
type rgFlags struct{ *option.Set }

// toggle declares a flag and the one that undoes it.
func (f rgFlags) toggle(target *bool, spec, undo, help string) {
	f.Bool(target, spec, help)
	option.Choice(f.Set, target, false, undo, "")
}

func (f rgFlags) value(spec, help string, set func(string) error) {
	f.Value(spec, help, func(value string) error {
		if err := set(value); err != nil {
			return fmt.Errorf("error parsing flag %s: %w", spec[:strings.IndexAny(spec, ",=")], err)
		}
		return nil
	})
}

// number declares a flag with a count. Unless then is nil, it runs once that is stored.
func (f rgFlags) number(target *int, spec, help string, then func()) {
	f.value(spec, help, func(value string) error {
		n, err := strconv.ParseUint(value, 10, 64)
		if err != nil {
			return errors.New("value is not a valid number: invalid digit found in string")
		}
		if *target = int(min(n, math.MaxInt32)); then != nil {
			then()
		}
		return nil
	})
}

func (f rgFlags) oneOf(spec, help string, set func(string), choices ...string) {
	f.value(spec, help+strings.Join(choices, ", "), func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("choice '%s' is unrecognized", value)
		}
		set(value)
		return nil
	})
}

// escaped declares a flag whose value can hold escapes such as \t and \x00.
func (f rgFlags) escaped(target *string, spec, help, suffix string) {
	f.value(spec, help, func(value string) error {
		if plain, err := strconv.Unquote(`"` + strings.ReplaceAll(value, `\0`, `\x00`) + `"`); err == nil {
			value = plain
		}
		*target = value + suffix
		return nil
	})
}

func (r *rg) Flags(set *option.Set) {
	set.Exact, r.patterns.asRipgrep = true, true
	r.before, r.after, r.context, r.limit, r.depth = -1, -1, -1, unlimited, unlimited
	r.separator, r.matchField, r.contextField, r.maxSize = "--\n", ":", "-", unlimited
	r.colors = defaultRgColors()
	f := rgFlags{set}
	r.patternFlags(f)
	r.fileFlags(f)
	r.ignoreFlags(f)
	r.reportFlags(f)
	r.lineFlags(f)
	r.contextFlags(f)
	for _, spec := range [...]string{
		"-j, --threads=NUM", "--mmap, --no-mmap", "--no-config", "--dfa-size-limit=NUM", "--regex-size-limit=NUM",
		"--block-buffered, --no-block-buffered", "--line-buffered, --no-line-buffered", "--debug, --trace",
		"--no-ignore-global, --ignore-global", "--no-ignore-messages, --ignore-messages", "--no-pre, --no-search-zip",
		"--one-file-system, --no-one-file-system", "--pre-glob=GLOB", "--hostname-bin=COMMAND", "--hyperlink-format=FORMAT",
	} {
		set.Ignore(spec, "")
	}
	set.Refuse("--pre=COMMAND", "pipe the command's output into rg")
	set.Refuse("-z, --search-zip", "search an attachment's extracted text, NAME.txt")
	set.Refuse("--generate=KIND", "use rg --help")
}

func (r *rg) patternFlags(f rgFlags) {
	o := &r.options
	r.patterns.flags(f.Set)
	f.Func("-i, --ignore-case", "match either case", func() { o.IgnoreCase, o.SmartCase = true, false })
	f.Func("-S, --smart-case", "match either case if the pattern is lower case", func() { o.IgnoreCase, o.SmartCase = false, true })
	f.Func("-s, --case-sensitive", "match case (the default)", func() { o.IgnoreCase, o.SmartCase = false, false })
	f.Func("-w, --word-regexp", "a match may not start or end inside a word", func() { o.Word, o.Whole = true, false })
	f.Func("-x, --line-regexp", "a match must fill its line", func() { o.Word, o.Whole = false, true })
	f.toggle(&r.fixed, "-F, --fixed-strings", "--no-fixed-strings", "patterns are plain strings")
	f.toggle(&r.invert, "-v, --invert-match", "--no-invert-match", "select the lines that do not match")
	f.toggle(&r.multiline, "-U, --multiline", "--no-multiline", "let a match span lines")
	f.toggle(&o.DotAll, "--multiline-dotall", "--no-multiline-dotall", "with -U, let . match a newline")
	f.toggle(&o.CRLF, "--crlf", "--no-crlf", "lines may end with CRLF")
	f.toggle(&o.Bytes, "--no-unicode, --no-pcre2-unicode", "--unicode, --pcre2-unicode", "match bytes, not characters")
	f.Bool(&o.NullData, "--null-data", "lines end with NUL")
	option.Choice(f.Set, &r.engine, "pcre2", "-P, --pcre2", "patterns are Perl's, with look-around and back-references")
	option.Choice(f.Set, &r.engine, "auto", "--auto-hybrid-regex", "")
	option.Choice(f.Set, &r.engine, "default", "--no-pcre2, --no-auto-hybrid-regex", "")
	f.oneOf("--engine=ENGINE", "", func(name string) { r.engine = name }, "default", "pcre2", "auto")
	f.number(&r.limit, "-m, --max-count=NUM", "stop a file after NUM selected lines", nil)
	f.Func("--stop-on-nonmatch", "stop a file at the first miss after a match", func() { r.stopOnMiss, r.multiline = true, false })
}

func (r *rg) fileFlags(f rgFlags) {
	addGlob := func(fold bool) func(string) error {
		return func(glob string) error {
			r.globs = append(r.globs, typedGlob{glob, fold})
			return nil
		}
	}
	f.Value("-g, --glob=GLOB", "search only paths that match GLOB, or with ! that do not", addGlob(false))
	f.Value("--iglob=GLOB", "-g without regard to case", addGlob(true))
	f.toggle(&r.foldGlobs, "--glob-case-insensitive", "--no-glob-case-insensitive", "make every -g an --iglob")
	r.types.flags(f.Set)
	f.toggle(&r.follows, "-L, --follow", "--no-follow", "follow symbolic links")
	f.number(&r.depth, "-d, --max-depth, --maxdepth=NUM", "go at most NUM directories down", nil)
	f.value("--max-filesize=SIZE", "skip larger files; K, M and G are units", r.setMaxSize)
	option.Choice(f.Set, &r.policy, binaryIsText, "-a, --text", "treat binary files as text")
	option.Choice(f.Set, &r.policy, binarySplit, "--binary", "say which binary files match")
	option.Choice(f.Set, &r.policy, binaryQuit, "--no-text, --no-binary", "")
	r.policy = binaryQuit
	f.value("-E, --encoding=NAME", "auto, none, utf-8, utf-16le, utf-16be, gbk or latin1", r.decoder.set)
	f.Func("--no-encoding", "", func() { r.decoder = decoder{} })
	orders := []string{"none", "path", "modified", "accessed", "created"}
	f.oneOf("--sort=KEY", "order files by ", func(key string) { r.order, r.reversed = key, false }, orders...)
	f.oneOf("--sortr=KEY", "order files, in reverse, by ", func(key string) { r.order, r.reversed = key, true }, orders...)
	f.Func("--sort-files, --no-sort-files", "", func() { r.order, r.reversed = "path", false })
	f.toggle(&r.silent, "--no-messages", "--messages", "say nothing about files that cannot be read")
}

func (r *rg) ignoreFlags(f rgFlags) {
	filter := &r.filter
	disregard := func(off bool) { filter.NoDot, filter.NoVCS, filter.NoExclude, filter.NoParent = off, off, off, off }
	f.toggle(&filter.Hidden, "-., --hidden", "--no-hidden", "search hidden files")
	f.Func("--no-ignore", "read no ignore files", func() { disregard(true) })
	f.Func("--ignore", "", func() { disregard(false) })
	f.toggle(&filter.NoDot, "--no-ignore-dot", "--ignore-dot", "read no .ignore or .rgignore")
	f.toggle(&filter.NoVCS, "--no-ignore-vcs", "--ignore-vcs", "read no .gitignore")
	f.toggle(&filter.NoExclude, "--no-ignore-exclude", "--ignore-exclude", "read no .git/info/exclude")
	f.toggle(&filter.NoParent, "--no-ignore-parent", "--ignore-parent", "read no ignore files above PATH")
	f.toggle(&filter.NoRequireGit, "--no-require-git", "--require-git", "read .gitignore outside a repository too")
	f.toggle(&filter.Fold, "--ignore-file-case-insensitive", "--no-ignore-file-case-insensitive", "match ignore files without case")
	f.Strings(&r.ignoreFiles, "--ignore-file=FILE", "read more ignore rules from FILE")
	f.toggle(&r.noIgnoreFiles, "--no-ignore-files", "--ignore-files", "undo every --ignore-file")
	unrestricted := 0
	f.value("-u, --unrestricted", "once: --no-ignore; twice: also --hidden; thrice: also --binary", func(string) error {
		switch unrestricted++; unrestricted {
		case 1:
			disregard(true)
		case 2:
			filter.Hidden = true
		case 3:
			r.policy = binarySplit
		default:
			return errors.New("flag can only be repeated up to 3 times")
		}
		return nil
	})
}

func (r *rg) reportFlags(f rgFlags) {
	option.Choice(f.Set, &r.mode, modeCount, "-c, --count", "say how many lines each file has that match")
	option.Choice(f.Set, &r.mode, modeCountMatches, "--count-matches", "print only a count of matches for each file")
	option.Choice(f.Set, &r.mode, modeMatching, "-l, --files-with-matches", "print only names of files with a match")
	option.Choice(f.Set, &r.mode, modeLacking, "--files-without-match", "just name each file that has none")
	option.Choice(f.Set, &r.mode, modeJSON, "--json", "print results as lines of JSON")
	f.Func("--no-json", "", func() {
		if r.mode == modeJSON {
			r.mode = modeLines
		}
	})
	option.Choice(f.Set, &r.listing, listFiles, "--files", "list the files that would be searched")
	option.Choice(f.Set, &r.listing, listTypes, "--type-list", "list the file types")
	option.Choice(f.Set, &r.listing, listHelp, "-h", "")
	f.toggle(&r.includeZero, "--include-zero", "--no-include-zero", "print counts of 0 too")
	f.Bool(&r.quiet, "-q, --quiet", "print nothing, and stop at the first match")
	f.toggle(&r.stats, "--stats", "--no-stats", "end with totals")
}

func (r *rg) lineFlags(f rgFlags) {
	option.Choice(f.Set, &r.numbering, always, "-n, --line-number", "print line numbers")
	option.Choice(f.Set, &r.numbering, never, "-N, --no-line-number", "print no line numbers")
	option.Choice(f.Set, &r.naming, always, "-H, --with-filename", "print file names")
	option.Choice(f.Set, &r.naming, never, "-I, --no-filename", "print no file names")
	option.Choice(f.Set, &r.headings, always, "--heading", "print a file's name once, above its lines")
	option.Choice(f.Set, &r.headings, never, "--no-heading", "print the name on each line")
	option.Choice(f.Set, &r.columns, always, "--column", "print the column of the first match")
	option.Choice(f.Set, &r.columns, never, "--no-column", "")
	f.toggle(&r.offsets, "-b, --byte-offset", "--no-byte-offset", "print each line's byte offset")
	f.Bool(&r.onlyMatching, "-o, --only-matching", "print only the matches, one a line")
	f.Bool(&r.vimgrep, "--vimgrep", "print a line for each match, with its column")
	f.Value("-r, --replace=TEXT", "print TEXT for each match; $1 and $name are groups", func(text string) error {
		r.replacement = &replacement{template: text}
		return nil
	})
	f.number(&r.maxColumns, "-M, --max-columns=NUM", "omit lines longer than NUM bytes", nil)
	f.toggle(&r.preview, "--max-columns-preview", "--no-max-columns-preview", "print the start of such lines")
	f.toggle(&r.trims, "--trim", "--no-trim", "drop the white space that begins a line")
	f.Bool(&r.nulAfterName, "-0, --null", "print NUL after each file name")
	f.escaped(&r.slash, "--path-separator=CHAR", "print CHAR between the names of a path", "")
	f.oneOf("--color=WHEN", "", func(word string) {
		r.coloring = map[string]when{"never": never, "always": always, "ansi": always}[word]
	}, "never", "auto", "always", "ansi")
	f.value("--colors=SPEC", "set a colour, as in match:fg:blue", r.colors.set)
	f.Func("-p, --pretty", "--color=always --heading -n", func() { r.coloring, r.headings, r.numbering = always, always, always })
}

func (r *rg) contextFlags(f rgFlags) {
	limited := func() { r.passthru = false }
	f.number(&r.after, "-A, --after-context=NUM", "print NUM lines after each match", limited)
	f.number(&r.before, "-B, --before-context=NUM", "print NUM lines before each match", limited)
	f.number(&r.context, "-C, --context=NUM", "print NUM lines around each match", limited)
	f.Func("--passthru, --passthrough", "print every line", func() { r.passthru, r.before, r.after, r.context = true, -1, -1, -1 })
	f.escaped(&r.separator, "--context-separator=SEP", "print SEP between groups of context", "\n")
	option.Choice(f.Set, &r.separator, "", "--no-context-separator", "print nothing between groups of context")
	f.escaped(&r.matchField, "--field-match-separator=SEP", "print SEP for : in a matching line", "")
	f.escaped(&r.contextField, "--field-context-separator=SEP", "print SEP for - in a context line", "")
}

func (r *rg) setMaxSize(value string) error {
	digits := strings.TrimRight(value, "KMG")
	size, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || len(value) > len(digits)+1 {
		return fmt.Errorf("invalid size: invalid format for size '%s', which should be a non-empty "+
			"sequence of digits followed by an optional 'K', 'M' or 'G' suffix", value)
	}
	r.maxSize = int64(size) << (10 * strings.Index(" KMG", value[len(digits):]))
	return nil
}

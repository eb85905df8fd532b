package find

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/internal/ignore"
	"lx/commands/internal/meta"
	"lx/internal/base/regex"
)

// fdFilters says which files fd picks. They become a test, which runs as one of find's does.
type fdFilters struct {
	patterns                    []string
	kind                        patternKind
	caseRule                    caseRule
	fullPath                    bool
	letters                     string
	executable, empty           bool
	extensions                  []string
	sizeBounds                  []func(int64) bool
	changedAfter, changedBefore string
}

func (f *fdFilters) addType(name string) error {
	switch name {
	case "f", "file", "d", "dir", "directory", "s", "socket", "p", "pipe":
		f.letters += name[:1]
	case "l", "symlink":
		f.letters += "l"
	case "x", "executable":
		f.letters, f.executable = f.letters+"f", true
	case "e", "empty":
		f.empty = true
	default:
		return invalidValue("--type", name)
	}
	return nil
}

func (f *fdFilters) addSize(text string) error {
	sign, rest := cutSign(strings.ToLower(text))
	number, unit, ok := filter.CutNumber(rest)
	i := slices.Index(strings.Fields("b k m g t ki mi gi ti"), unit[:min(1, len(unit))]+strings.TrimSuffix(unit[min(1, len(unit)):], "b"))
	if !ok || i < 0 {
		return invalidValue("--size", text)
	}
	bound := float64(number) * [...]float64{1, 1e3, 1e6, 1e9, 1e12, 1 << 10, 1 << 20, 1 << 30, 1 << 40}[i]
	f.sizeBounds = append(f.sizeBounds, func(size int64) bool { return float64(size) == bound || (float64(size)-bound)*float64(sign) > 0 })
	return nil
}

// compile joins the filters, those that need no fetch first.
func (f *fdFilters) compile(s *search) (test, error) {
	picks := constant(true)
	for _, pattern := range f.patterns {
		matches, err := f.matcher(pattern)
		if err != nil {
			return nil, err
		}
		picks = both(picks, matches)
	}
	if len(f.extensions) > 0 {
		picks = both(picks, f.hasExtension)
	}
	if f.letters != "" {
		picks = both(picks, func(file *file) bool { return strings.Contains(f.letters, meta.KindOf(file.Type()).Letter) })
	}
	if f.executable {
		picks = both(picks, described(func(info fs.FileInfo) bool { return info.Mode()&0o111 != 0 }))
	}
	for side, when := range map[int]string{1: f.changedAfter, -1: f.changedBefore} {
		if when == "" {
			continue
		}
		bound, err := s.moment(when)
		if err != nil {
			return nil, err
		}
		picks = both(picks, described(func(info fs.FileInfo) bool { return info.ModTime().Compare(bound) != -side }))
	}
	if f.empty {
		picks = both(picks, isEmpty)
	}
	for _, within := range f.sizeBounds {
		picks = both(picks, both(isRegular, sized(within)))
	}
	return picks, nil
}

func isRegular(f *file) bool { return f.Type().IsRegular() }

func (f *fdFilters) hasExtension(file *file) bool {
	name := strings.ToLower(file.Name()[1:])
	return slices.ContainsFunc(f.extensions, func(extension string) bool { return strings.HasSuffix(name, extension) })
}

func (f *fdFilters) matcher(pattern string) (test, error) {
	subject := (*file).name
	if f.fullPath {
		subject = func(file *file) string { return file.c.FS.Abs(file.Path) }
	}
	if f.kind == globPattern && pattern != "" {
		glob, err := ignore.NewGlob(pattern, f.caseRule == anyCase || f.caseRule == smartCase && strings.ToLower(pattern) == pattern)
		return func(file *file) bool { return glob.Match(subject(file)) }, err
	}
	options := regex.Options{Syntax: regex.Rust, DotAll: true, IgnoreCase: f.caseRule == anyCase, SmartCase: f.caseRule == smartCase}
	if f.kind == fixedPattern {
		options.Syntax = regex.Fixed
	}
	re, err := regex.Compile(pattern, options)
	if err != nil {
		return nil, errors.New(err.Error() + "\n\nNote: use --glob for a pattern such as '*.mdx', or --fixed-strings for plain text.")
	}
	return matching(re, subject), nil
}

// moment reads a date, or a time before now such as 2weeks or 1h30min.
func (s *search) moment(text string) (time.Time, error) {
	if err := s.needClock(); err != nil {
		return time.Time{}, err
	}
	if span, ok := parseSpan(text); ok {
		return s.now.Add(-span), nil
	}
	date, err := clock.Parse(text, s.now)
	if _, notYear := strconv.Atoi(text[:min(4, len(text))]); err != nil || notYear != nil || len(text) < len(time.DateOnly) {
		return date, errors.New("'" + text + "' is not a valid date or duration. See 'fd --help'.")
	}
	return date, nil
}

func parseSpan(text string) (span time.Duration, ok bool) {
	const day = 24 * time.Hour
	for text != "" {
		count, rest, ok := filter.CutNumber(text)
		end := strings.IndexAny(rest+"0", "0123456789")
		unit := strings.TrimSpace(rest[:end])
		i := slices.IndexFunc([]string{"s sec secs second seconds", "m min mins minute minutes", "h hr hrs hour hours", "d day days", "w week weeks", "M month months", "y year years"},
			func(names string) bool { return slices.Contains(strings.Fields(names), unit) })
		if !ok || i < 0 {
			return 0, false
		}
		span += time.Duration(count) * [...]time.Duration{time.Second, time.Minute, time.Hour, day, 7 * day, 2630016 * time.Second, 31557600 * time.Second}[i]
		text = rest[end:]
	}
	return span, true
}

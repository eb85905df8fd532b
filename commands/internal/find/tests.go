package find

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/internal/glob"
	"lx/commands/internal/meta"
	"lx/internal/base/regex"
)

// bareTest returns the test that takes no argument, or nil if the word is not one.
func (p *parser) bareTest() test {
	switch p.word {
	case "-true":
		return constant(true)
	case "-false", "-nouser", "-nogroup":
		return constant(false)
	case "-empty":
		return isEmpty
	case "-readable":
		return permits(0o400)
	case "-writable":
		return func(f *file) bool {
			info, err := f.c.FS.Stat(f.Path)
			return err == nil && meta.Writable(f.c.FS, f.Path, info.Mode())
		}
	case "-executable":
		return permits(0o100)
	}
	return nil
}

// described makes a test of a file's description.
func described(holds func(fs.FileInfo) bool) test {
	return func(f *file) bool { return f.stat() != nil && holds(f.info) }
}

func permits(bit fs.FileMode) test {
	return func(f *file) bool {
		info, err := f.c.FS.Stat(f.Path)
		return err == nil && info.Mode()&bit != 0
	}
}

func isEmpty(f *file) bool {
	if f.IsDir() && !f.rehearsal {
		children, err := f.c.FS.ReadDir(f.Path)
		return f.ok(err) && len(children) == 0
	}
	size, known := f.size()
	return known && size == 0 && f.Type().IsRegular()
}

func (p *parser) globTest(pattern string) (test, error) {
	kind, fold := strings.CutPrefix(p.word[1:], "i")
	match := glob.Compile(pattern, fold)
	switch kind {
	case "name":
		return func(f *file) bool { return match(f.name()) }, nil
	case "lname":
		return func(f *file) bool { return meta.IsLink(f.Type()) && match(f.linkTarget()) }, nil
	}
	if len(pattern) > 1 && strings.HasSuffix(pattern, "/") && !slices.Contains(p.roots, pattern) {
		p.c.Warnf("warning: %s %s will not match anything because it ends with /.", p.word, pattern)
	}
	return func(f *file) bool { return match(f.Path) }, nil
}

func (p *parser) regexTest(pattern string) (test, error) {
	re, err := regex.Compile(pattern, regex.Options{Syntax: p.syntax, IgnoreCase: p.word == "-iregex", Whole: true})
	if err != nil {
		return nil, fmt.Errorf("failed to compile regular expression '%s': %w", pattern, err)
	}
	return matching(re, func(f *file) string { return f.Path }), nil
}

func matching(re *regex.Regexp, subject func(*file) string) test {
	forRehearsal := re.Clone()
	return func(f *file) bool {
		matcher := re
		if f.rehearsal {
			matcher = forRehearsal
		}
		matched, err := matcher.MatchString(subject(f))
		return f.ok(err) && matched
	}
}

func (p *parser) typeTest(list string) (test, error) {
	letters := ""
	for letter := range strings.SplitSeq(list, ",") {
		switch {
		case list == "":
			return nil, fmt.Errorf("Arguments to %s should contain at least one letter", p.word)
		case letter == "" || !strings.Contains("bcdpfls", letter[:1]):
			return nil, fmt.Errorf("Unknown argument to %s: %s", p.word, letter)
		case len(letter) > 1:
			return nil, fmt.Errorf("Must separate multiple arguments to %s using: ','", p.word)
		case strings.Contains(letters, letter):
			return nil, fmt.Errorf("Duplicate file type '%s' in the argument list to %s.", letter, p.word)
		}
		letters += letter
	}
	other, stat := p.word == "-xtype", p.c.FS.Stat
	if p.walk.Follow {
		stat = p.c.FS.Lstat
	}
	return func(f *file) bool {
		mode := f.Type()
		if other {
			if info, err := stat(f.Path); err == nil {
				mode = info.Mode()
			}
		}
		return strings.Contains(letters, meta.KindOf(mode).Letter)
	}, nil
}

// cutSign reads the + or - of a number, as the result that cmp.Compare must give.
func cutSign(arg string) (sign int, number string) {
	if number, ok := strings.CutPrefix(arg, "+"); ok {
		return 1, number
	} else if number, ok := strings.CutPrefix(arg, "-"); ok {
		return -1, number
	}
	return 0, arg
}

// parseBound reads N, +N or -N, or returns nil.
func parseBound(arg string) func(int64) bool {
	sign, number := cutSign(arg)
	bound, err := strconv.ParseUint(number, 10, 63)
	if err != nil {
		return nil
	}
	return func(n int64) bool { return cmp.Compare(n, int64(bound)) == sign }
}

func (p *parser) sizeTest(arg string) (test, error) {
	if arg == "" {
		return nil, errors.New("invalid null argument to -size")
	}
	number, unit := arg, int64(512)
	if last := arg[len(arg)-1]; !filter.IsDigit(last) {
		i := strings.IndexByte("cwbkMG", last)
		if i < 0 {
			return nil, fmt.Errorf("invalid -size type `%c'", last)
		}
		number, unit = arg[:len(arg)-1], [...]int64{1, 2, 512, 1 << 10, 1 << 20, 1 << 30}[i]
	}
	within := parseBound(number)
	if within == nil {
		return nil, fmt.Errorf("Invalid argument `%s' to -size", arg)
	}
	return sized(func(size int64) bool { return within(meta.DivideUp(size, unit)) }), nil
}

func sized(holds func(size int64) bool) test {
	return func(f *file) bool {
		size, known := f.size()
		return known && holds(size)
	}
}

func (p *parser) numberTest(arg string) (test, error) {
	within := parseBound(arg)
	switch {
	case within == nil:
		return nil, p.invalidArgument(arg)
	case p.word == "-links":
		return func(f *file) bool { return within(f.links()) }, nil
	case p.word == "-inum":
		return func(f *file) bool { return within(meta.Inode(f.c.FS, f.Path)) }, nil
	case p.word == "-used":
		return constant(within(0)), nil
	}
	return constant(within(meta.OwnerID)), nil
}

func (p *parser) ownerTest(name string) (test, error) {
	id, err := strconv.ParseUint(name, 10, 32)
	if err != nil && name != meta.Owner && name != "root" {
		return nil, fmt.Errorf("%s is not the name of a known %s", filter.Quote(name), p.word[1:])
	}
	return constant(name == meta.Owner || id == meta.OwnerID), nil
}

func (p *parser) permissionTest(arg string) (test, error) {
	mode, everyBit := strings.CutPrefix(arg, "-")
	anyBit := false
	if !everyBit {
		mode, anyBit = strings.CutPrefix(arg, "/")
	}
	change, ok := meta.ParseChange(mode)
	if !ok || len(arg) > 1 && arg[0] == '+' && filter.IsDigit(arg[1]) {
		return nil, fmt.Errorf("invalid mode %s", filter.Quote(arg))
	}
	return described(func(info fs.FileInfo) bool {
		have, want := meta.BitsOf(info.Mode()), change.Apply(info.Mode().Type(), 0)
		return have == want || everyBit && have&want == want || anyBit && (want == 0 || have&want != 0)
	}), nil
}

func (p *parser) sameFileTest(name string) (test, error) {
	real, err := p.c.FS.RealPath(name)
	return func(f *file) bool {
		own, _ := f.c.FS.RealPath(f.Path) // One that is not there is not the same.
		return own == real && !meta.IsLink(f.Type())
	}, filter.Because(filter.Quote(name), err)
}

// ageTest follows GNU: an age in days is rounded down, and one in minutes up.
func (p *parser) ageTest(arg string) (test, error) {
	sign, number := cutSign(arg)
	count, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(count) {
		return nil, p.invalidArgument(arg)
	}
	if err := p.needClock(); err != nil {
		return nil, err
	}
	origin, unit, least := p.now, time.Minute, count-1
	if strings.HasSuffix(p.word, "time") {
		unit, least = 24*time.Hour, count
	}
	if p.dayStart {
		origin = time.Date(origin.Year(), origin.Month(), origin.Day()+1, 0, 0, 0, 0, origin.Location())
	}
	return described(func(info fs.FileInfo) bool {
		age := float64(origin.Sub(info.ModTime())) / float64(unit)
		return sign < 0 && age < count || sign > 0 && age > least+1 || sign == 0 && least < age && age <= least+1
	}), nil
}

func (p *parser) newerTest(arg string) (test, error) {
	bound, err := p.reference(arg)
	return described(func(info fs.FileInfo) bool { return info.ModTime().After(bound) }), err
}

// reference is the time that the argument of a -newer test gives.
func (p *parser) reference(arg string) (time.Time, error) {
	if !strings.HasSuffix(p.word, "t") {
		info, err := p.c.FS.Stat(arg)
		if err != nil {
			return time.Time{}, filter.Because(filter.Quote(arg), err)
		}
		return info.ModTime(), nil
	}
	if err := p.needClock(); err != nil {
		return time.Time{}, err
	}
	date, err := clock.Parse(arg, p.now)
	if err != nil {
		err = fmt.Errorf("I cannot figure out how to interpret %s as a date or time", filter.Quote(arg))
	}
	return date, err
}

// fileSystemType is the name of the mount that holds the file.
func (f *file) fileSystemType() string {
	fsys, _, _ := f.c.FS.Mounted(f.Path)
	return fsys.Name()
}

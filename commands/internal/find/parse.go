package find

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/internal/base/nearest"
	"lx/internal/base/regex"
)

// maxNesting bounds parentheses and negations, which the parser recurses on.
const maxNesting = 1000

// parser turns find's arguments into the settings and the expression of a search.
type parser struct {
	*search
	rest []string
	// word is the operator or primary that was read last.
	word    string
	nesting int

	syntax                             regex.Syntax
	dayStart                           bool
	acts, prunes, deletes, depthWanted bool
	rootList                           string
}

func (s *search) parse(args []string) error {
	p := &parser{search: s, rest: args, syntax: regex.Emacs}
	p.leadingOptions()
	for len(p.rest) > 0 && !startsExpression(p.rest[0]) {
		s.roots = append(s.roots, p.take())
	}
	s.expression = func(*file) bool { return true }
	if len(p.rest) > 0 {
		var err error
		if s.expression, err = p.list(); err != nil {
			return err
		}
	}
	switch {
	case len(p.rest) > 0:
		return errors.New("invalid expression; you have too many ')'")
	case p.deletes && p.prunes && !p.depthWanted:
		return errors.New("The -delete action automatically turns on -depth, but -prune does nothing when -depth is in effect.  " +
			"If you want to carry on anyway, just explicitly use the -depth option.")
	case !p.acts:
		s.expression = both(s.expression, s.printer(s.c.Out, '\n'))
	}
	return p.settleRoots()
}

func (p *parser) settleRoots() (err error) {
	switch {
	case p.rootList != "" && len(p.roots) > 0:
		return fmt.Errorf("extra operand %s\nfile operands cannot be combined with -files0-from", filter.Quote(p.roots[0]))
	case p.rootList != "":
		p.c.Args = nil
		p.roots, err = filter.NamesFrom(p.c, p.rootList)
	case len(p.roots) == 0:
		p.roots = []string{"."}
	}
	return err
}

func startsExpression(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' || arg == "(" || arg == "!"
}

func (p *parser) leadingOptions() {
	for p.accept("-H", "-L", "-P", "-O0", "-O1", "-O2", "-O3") {
		if p.word[1] != 'O' {
			p.walk.FollowRoot, p.walk.Follow = p.word == "-H", p.word == "-L"
		}
	}
	p.accept("--")
}

func (p *parser) take() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

func (p *parser) at(words ...string) bool {
	return len(p.rest) > 0 && slices.Contains(words, operatorOf(p.rest[0]))
}

// operatorOf drops the dash that GNU find allows before ! ( ) and the comma.
func operatorOf(arg string) string {
	switch arg {
	case "-!", "-(", "-)", "-,":
		return arg[1:]
	}
	return arg
}

func (p *parser) accept(words ...string) bool {
	found := p.at(words...)
	if found {
		p.word = operatorOf(p.take())
	}
	return found
}

func both(left, right test) test { return func(f *file) bool { return left(f) && right(f) } }

// chain reads operands for as long as more says that one follows, and joins them.
func chain(operand func() (test, error), more func() bool, join func(left, right test) test) (test, error) {
	left, err := operand()
	for err == nil && more() {
		var right test
		right, err = operand()
		left = join(left, right)
	}
	return left, err
}

func (p *parser) list() (test, error) {
	return chain(p.alternatives, func() bool { return p.accept(",") }, func(left, right test) test {
		return func(f *file) bool {
			left(f)
			return right(f)
		}
	})
}

func (p *parser) alternatives() (test, error) {
	return chain(p.conjunction, func() bool { return p.accept("-o", "-or") }, func(left, right test) test {
		return func(f *file) bool { return left(f) || right(f) }
	})
}

func (p *parser) conjunction() (test, error) {
	return chain(p.operand, func() bool { return p.accept("-a", "-and") || len(p.rest) > 0 && !p.at("-o", "-or", ",", ")") }, both)
}

func (p *parser) operand() (test, error) {
	if p.nesting++; p.nesting > maxNesting {
		return nil, fmt.Errorf("invalid expression; it nests more than %d deep", maxNesting)
	}
	defer func() { p.nesting-- }()
	switch {
	case p.word == "(" && p.at(")"):
		return nil, errors.New("invalid expression; empty parentheses are not allowed.")
	case len(p.rest) == 0 || p.at(")"):
		return nil, fmt.Errorf("expected an expression after '%s'", p.word)
	case p.at("-o", "-or", "-a", "-and", ","):
		return nil, fmt.Errorf("invalid expression; you have used a binary operator '%s' with nothing before it.", p.rest[0])
	case p.accept("!", "-not"):
		negated, err := p.operand()
		return func(f *file) bool { return !negated(f) }, err
	case p.accept("("):
		inner, err := p.list()
		if err == nil && !p.accept(")") {
			err = errors.New("invalid expression; I was expecting to find a ')' somewhere but did not see one.")
		}
		return inner, err
	}
	return p.primary()
}

// primary reads one option, test or action, with its arguments.
func (p *parser) primary() (test, error) {
	previous := p.word
	p.word = p.take()
	if !startsExpression(p.word) {
		message := fmt.Sprintf("paths must precede expression: `%s'", p.word)
		if _, err := p.c.FS.Lstat(p.word); err == nil {
			message += fmt.Sprintf("\nfind: possible unquoted pattern after predicate `%s'?", previous)
		}
		return nil, errors.New(message)
	}
	if found := p.bareOption(); found {
		return constant(true), nil
	}
	if found := p.bareTest(); found != nil {
		return found, nil
	}
	if found, err := p.bareAction(); found != nil || err != nil {
		return found, err
	}
	build := p.withArgument()
	switch {
	case build == nil:
		return nil, p.unknown()
	case len(p.rest) == 0:
		return nil, fmt.Errorf("missing argument to `%s'", p.word)
	}
	return build(p.take())
}

func (p *parser) unknown() error {
	if p.word == "-version" || p.word == "--version" {
		p.c.Out.Println("find (built into lx, with GNU-style options)")
		return command.Exit(0)
	}
	p.c.Failf("unknown predicate `%s'", p.word)
	common := strings.Fields("-name -iname -path -regex -type -size -empty -newer -mtime -maxdepth -mindepth -print -printf -prune -delete -exec")
	if name, ok := nearest.Name(p.word, common); ok {
		p.c.Note("did you mean %s?", name)
	}
	return command.Exit(1)
}

func constant(value bool) test { return func(*file) bool { return value } }

// bareOption applies an option that takes no argument, and reports whether the word is one.
func (p *parser) bareOption() bool {
	switch p.word {
	case "-depth", "-d":
		p.walk.Leave, p.depthWanted = true, true
	case "-follow":
		p.walk.Follow = true
	case "-xdev", "-mount":
		p.oneMount = true
	case "-daystart":
		p.dayStart = true
	case "-noleaf", "-warn", "-nowarn", "-ignore_readdir_race", "-noignore_readdir_race":
	default:
		return false
	}
	return true
}

// withArgument returns what builds the primary from its first argument, or nil if the word is not such a one.
func (p *parser) withArgument() func(arg string) (test, error) {
	switch p.word {
	case "-maxdepth", "-mindepth":
		return p.depthLimit
	case "-regextype":
		return p.regexType
	case "-files0-from":
		return func(name string) (test, error) {
			p.rootList = name
			return constant(true), nil
		}
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-lname", "-ilname":
		return p.globTest
	case "-regex", "-iregex":
		return p.regexTest
	case "-type", "-xtype":
		return p.typeTest
	case "-fstype":
		return func(name string) (test, error) { return func(f *file) bool { return f.fileSystemType() == name }, nil }
	case "-size":
		return p.sizeTest
	case "-perm":
		return p.permissionTest
	case "-user", "-group":
		return p.ownerTest
	case "-uid", "-gid", "-links", "-inum", "-used":
		return p.numberTest
	case "-samefile":
		return p.sameFileTest
	case "-mtime", "-atime", "-ctime", "-mmin", "-amin", "-cmin":
		return p.ageTest
	case "-newer", "-anewer", "-cnewer":
		return p.newerTest
	case "-printf":
		return func(format string) (test, error) { return p.formatter(p.c.Out, format) }
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		return p.fileAction
	}
	if times, ok := strings.CutPrefix(p.word, "-newer"); ok && len(times) == 2 && strings.Trim(times[:1], "aBcm") == "" && strings.Trim(times[1:], "aBcmt") == "" {
		return p.newerTest
	}
	return nil
}

func (p *parser) depthLimit(arg string) (test, error) {
	depth, err := strconv.ParseUint(arg, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("Expected a positive decimal integer argument to %s, but got %s", p.word, filter.Quote(arg))
	}
	if p.word == "-maxdepth" {
		p.walk.Levels = int(depth) + 1
	} else {
		p.minDepth = int(depth)
	}
	return constant(true), nil
}

func (p *parser) regexType(name string) (test, error) {
	switch name {
	case "findutils-default", "emacs":
		p.syntax = regex.Emacs
	case "posix-basic", "posix-minimal-basic", "grep", "sed", "ed":
		p.syntax = regex.Basic
	case "posix-extended", "posix-egrep", "egrep":
		p.syntax = regex.Extended
	case "awk", "gnu-awk", "posix-awk":
		p.syntax = regex.Awk
	default:
		return nil, fmt.Errorf("Unknown regular expression type %s; valid types are emacs, posix-basic, posix-extended, grep, egrep, sed and awk.", filter.Quote(name))
	}
	return constant(true), nil
}

// needClock reads the time and the zone, which only some expressions need.
func (s *search) needClock() (err error) {
	if s.now.IsZero() {
		s.now, err = clock.Now(s.c)
	}
	return err
}

func (p *parser) invalidArgument(arg string) error {
	return fmt.Errorf("invalid argument `%s' to `%s'", arg, p.word)
}

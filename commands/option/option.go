// Package option parses command lines as GNU's getopt_long does.
//
// A flag is declared once, and parsing, --help, completion and the reference
// all come from that declaration:
//
//	set.Bool(&quiet, "-q, --quiet, --silent", "never print file names")
//	set.Value("-n, --lines=NUM", "print the first NUM lines", setLines)
//
// A spec lists a flag's names as --help shows them. Its end says whether a value
// follows: "--lines=NUM" or "-n NUM" needs one, and "--color[=WHEN]" or
// "-i[SUFFIX]" takes one only when attached. Where the short form of a flag with
// an optional value takes none, declare it apart. The spec "-NUM" stands for
// digits, as in head -5.
package option

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Flag is one declared flag.
type Flag struct {
	Spec string
	// Help is one line. A flag with none is accepted but not listed.
	Help string

	toggle *bool
	do     func()
	// values is how many arguments set receives, one call each.
	values int
	set    func(string) error
}

// Set is the flags of one command.
type Set struct {
	// StopAtOperand leaves everything from the first operand on unparsed, as xargs does.
	StopAtOperand bool
	// Exact refuses abbreviated long names, for tools that are not GNU's.
	Exact bool

	flags []Flag
}

// Flags returns the declarations in order.
func (s *Set) Flags() []Flag { return s.flags }

// Reset forgets every declaration and keeps the memory.
func (s *Set) Reset() {
	clear(s.flags)
	*s = Set{flags: s.flags[:0]}
}

// Bool declares a flag that sets *target.
func (s *Set) Bool(target *bool, spec, help string) {
	s.flags = append(s.flags, Flag{Spec: spec, Help: help, toggle: target})
}

// Func declares a flag with no value. Flags take effect in the order typed.
func (s *Set) Func(spec, help string, do func()) {
	s.flags = append(s.flags, Flag{Spec: spec, Help: help, do: do})
}

// Ignore declares a flag, with or without a value, that rightly changes nothing here.
func (s *Set) Ignore(spec, help string) {
	s.flags = append(s.flags, Flag{Spec: spec, Help: help})
}

// Refuse declares a flag of the real tool that cannot work here, and says what to use instead.
func (s *Set) Refuse(spec, instead string) {
	s.Value(spec, "", func(string) error {
		for name := range (Flag{Spec: spec}).Names() {
			spec = name
		}
		return fmt.Errorf("%s is not supported: %s", spec, instead)
	})
}

// Value declares a flag whose value goes to set: "" when an optional one is
// absent. An error from set ends the parse, and is printed as it is.
func (s *Set) Value(spec, help string, set func(value string) error) {
	s.flags = append(s.flags, Flag{Spec: spec, Help: help, values: 1, set: set})
}

// Pair declares a flag with two values, such as jq's "--arg NAME VALUE".
func (s *Set) Pair(spec, help string, set func(first, second string) error) {
	var pair []string
	s.flags = append(s.flags, Flag{Spec: spec, Help: help, values: 2, set: func(value string) error {
		if pair = append(pair, value); len(pair)%2 == 1 {
			return nil
		}
		return set(pair[len(pair)-2], value)
	}})
}

// String declares a flag whose last value is kept in *target.
func (s *Set) String(target *string, spec, help string) {
	s.Value(spec, help, func(value string) error {
		*target = value
		return nil
	})
}

// Strings declares a flag whose values are added to *target.
func (s *Set) Strings(target *[]string, spec, help string) {
	s.Value(spec, help, func(value string) error {
		*target = append(*target, value)
		return nil
	})
}

// Count declares a flag whose value is a number, 0 or more. Any other value is
// refused with the text "invalid WHAT: 'VALUE'".
func (s *Set) Count(target *int, spec, help, what string) {
	s.Value(spec, help, func(value string) (err error) {
		if *target, err = strconv.Atoi(value); err != nil || *target < 0 {
			return fmt.Errorf("invalid %s: '%s'", what, value)
		}
		return nil
	})
}

// Choice declares a flag that stores the given value in *target, for flags that overrule each other.
func Choice[T any](s *Set, target *T, value T, spec, help string) {
	s.Func(spec, help, func() { *target = value })
}

// Match returns the word that value names or uniquely abbreviates, or GNU's error for the flag.
func Match(flag, value string, words ...string) (string, error) {
	var found []string
	for _, word := range words {
		if word == value {
			return word, nil
		}
		if strings.HasPrefix(word, value) {
			found = append(found, word)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	problem := "invalid"
	if len(found) > 1 {
		problem = "ambiguous"
	}
	return "", fmt.Errorf("%s argument ‘%s’ for ‘%s’\nValid arguments are:\n  - ‘%s’", problem, value, flag, strings.Join(words, "’\n  - ‘"))
}

// Names yields the flag's names with their dashes, and without the value.
func (f Flag) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range strings.SplitSeq(f.Spec, ", ") {
			if end := strings.IndexAny(name[min(2, len(name)):], "=[ "); end >= 0 {
				name = name[:2+end]
			}
			if !yield(name) {
				return
			}
		}
	}
}

type arity uint8

const (
	noValue arity = iota
	optionalValue
	requiredValue
)

func (f *Flag) arity() arity {
	last := f.Spec[strings.LastIndex(f.Spec, ", -")+1:]
	last = strings.TrimPrefix(last, " ")
	switch end := strings.IndexAny(last[2:], "=[ "); {
	case end < 0:
		return noValue
	case last[2+end] == '[':
		return optionalValue
	}
	return requiredValue
}

func (f *Flag) apply(value string) error {
	switch {
	case f.toggle != nil:
		*f.toggle = true
	case f.do != nil:
		f.do()
	case f.set != nil:
		return f.set(value)
	}
	return nil
}

// Help lists the flags as --help shows them.
func (s *Set) Help() string {
	const column = 30
	var text strings.Builder
	for _, flag := range s.flags {
		if flag.Help == "" {
			continue
		}
		names := "  " + flag.Spec
		if strings.HasPrefix(flag.Spec, "--") {
			names = "    " + names
		}
		if len(names)+2 > column {
			text.WriteString(names + "\n")
			names = ""
		}
		fmt.Fprintf(&text, "%-*s%s\n", column, names, flag.Help)
	}
	return text.String()
}

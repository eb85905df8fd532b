// Package regex is the one regular-expression layer of the commands: POSIX
// basic and extended patterns with GNU's extensions, and the dialects of awk,
// Emacs, Perl and Rust, over bytes read as C.UTF-8.
//
//	re, err := regex.Compile(`\(a*\)b`, regex.Options{Syntax: regex.Basic})
//	groups, err := re.Submatch(line, 0)
//
// Every dialect parses to one tree, which compiles to one program. A vector
// scan for required bytes finds candidates, a lazy DFA decides, and a
// backtracker fills in groups. Matching takes linear time unless the pattern
// has back-references or Perl's look-around. It fails only with [ErrBacktrackLimit].
//
// A byte that is not valid UTF-8 matches only itself, and in a POSIX pattern it
// does so within a longer character too. Letters of every script are word characters.
// An ASCII letter has only an ASCII other case.
package regex

import (
	"errors"
	"regexp"
	"slices"
	"unsafe"
)

// Syntax is a dialect of patterns.
type Syntax uint8

// The dialects. Perl and Rust prefer the first alternative that matches; the
// others prefer the longest match.
const (
	// Basic is POSIX BRE with GNU's extensions: grep, sed, expr.
	Basic Syntax = iota
	// Extended is POSIX ERE with GNU's extensions: grep -E, sed -E, the shell's =~.
	Extended
	// Awk is gawk's ERE: \y is a word boundary, and C escapes work, in brackets too.
	Awk
	// Emacs is the default of find -regex.
	Emacs
	// Fixed is a plain string.
	Fixed
	// Perl is PCRE, as in grep -P.
	Perl
	// Rust is the dialect of rg and fd.
	Rust
)

// Options says how to read and match a pattern.
type Options struct {
	Syntax     Syntax
	IgnoreCase bool
	// SmartCase ignores case unless the pattern holds an upper-case literal.
	SmartCase bool
	// Multiline lets ^ and $ match at every line, and in the POSIX dialects keeps
	// . and [^a] from matching a newline, as sed's M flag does.
	Multiline bool
	// DotAll lets . match a newline in Perl and Rust. In the others it already does.
	DotAll bool
	// Whole admits only a match from ^ to $, as grep -x and find -regex do.
	Whole bool
	// Word admits only a match with no word character on either side.
	Word bool
	// Escapes reads sed's \n \t \r \f \v \a \cX \dNNN \oNNN and \xHH, in brackets too.
	Escapes bool
	// Lenient reads Extended as grep does: a leading * is ignored, and a { or )
	// that opens or closes nothing is a literal.
	Lenient bool
	// Lines treats the text as lines that no match spans, which speeds up FindLine.
	Lines bool
	// NullData ends lines with NUL instead of a newline.
	NullData bool
	// CRLF lets $ match before a carriage return too.
	CRLF bool
	// Bytes makes each byte a character, as LC_ALL=C does.
	Bytes bool
	// UnicodeClasses widens Perl's \w, \d, \s and \b beyond ASCII.
	UnicodeClasses bool
}

func (o Options) terminator() byte {
	if o.NullData {
		return 0
	}
	return '\n'
}

func (o Options) perlLike() bool { return o.Syntax == Perl || o.Syntax == Rust }

// ErrBacktrackLimit ends a match that runs away, in time or in memory.
var ErrBacktrackLimit = errors.New("exceeded the regex backtracking limit (100 million steps, or 100 MB)")

// Error is a fault in a pattern, worded as the tool of its dialect words it.
type Error struct {
	Message string
	// Start and End are the bytes of Pattern at fault.
	Pattern    string
	Start, End int
}

func (e *Error) Error() string { return e.Message }

// Regexp is a compiled pattern with its scratch memory. It serves one goroutine
// at a time: give each other one a [Regexp.Clone].
type Regexp struct {
	*program
	dfa     *dfa
	tracker backtracker
	bounds  [2]int
	// tried says that Match has been called.
	tried bool
}

// Compile parses a pattern. Its error is an [*Error].
func Compile(pattern string, options Options) (*Regexp, error) {
	return CompileAny([]string{pattern}, options)
}

// CompileAny compiles a Regexp that matches what any of the patterns matches.
func CompileAny(patterns []string, options Options) (*Regexp, error) {
	terminator := options.terminator()
	if options.NullData && options.perlLike() {
		// Their (?m) still speaks of newlines, so FindLine takes one record at a time.
		options.Lines, options.NullData = false, false
	}
	tree, err := parse(patterns, options)
	if err != nil {
		return nil, err
	}
	prog, err := compile(tree)
	if err != nil {
		return nil, err
	}
	prog.terminator = terminator
	return &Regexp{program: prog}, nil
}

// Quote returns an Extended, Perl or Rust pattern that matches just text.
func Quote(text string) string { return regexp.QuoteMeta(text) }

// Clone returns a Regexp for another goroutine. It is cheap.
func (re *Regexp) Clone() *Regexp { return &Regexp{program: re.program} }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// GroupIndex returns the number of the group with that name, or -1.
func (re *Regexp) GroupIndex(name string) int {
	if index, ok := re.names[name]; ok {
		return index
	}
	return -1
}

// SeesNewlines reports whether the pattern can match a newline or has an anchor,
// so that a search line by line may find other matches than one of the whole text.
func (re *Regexp) SeesNewlines() bool {
	return re.root.contains(func(n *node) bool {
		return n.kind == nodeChar && n.set.has('\n') || n.kind == nodeAssert && n.assert <= atLineEnd
	})
}

// Warnings returns what GNU grep would remark about the pattern.
func (re *Regexp) Warnings() []string { return slices.Clone(re.warnings) }

// MatchString is [Regexp.Match] on a string, without a copy.
func (re *Regexp) MatchString(text string) (bool, error) { return re.Match(readOnly(text)) }

// FindString is [Regexp.Find] on a string, without a copy.
func (re *Regexp) FindString(text string, from int) (start, end int, err error) {
	return re.Find(readOnly(text), from)
}

// SubmatchString is [Regexp.Submatch] on a string, without a copy.
func (re *Regexp) SubmatchString(text string, from int) ([]int, error) {
	return re.Submatch(readOnly(text), from)
}

func readOnly(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

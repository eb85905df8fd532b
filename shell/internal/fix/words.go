package fix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/word"
)

// needsCorrection reports whether the interpreter could expand a word wrongly.
// A command that holds one is expanded by package word.
func needsCorrection(w *syntax.Word) bool {
	return slices.ContainsFunc(w.Parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return slices.ContainsFunc(part.Parts, quotedNeedsCorrection)
		case *syntax.Lit:
			// Rule globs: extglob, failglob, and no silence about an unreadable directory.
			// Rule tilde: ~+ and ~- work, and ~name never asks the host.
			return strings.ContainsAny(part.Value, "*?[{~") && w.Lit() != "["
		}
		// Rule splitting: a separator that is not a blank keeps empty fields.
		return true
	})
}

func quotedNeedsCorrection(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return false
	case *syntax.ParamExp:
		// Rule operators: & in ${x/a/&}, ${x@Q}, and extended patterns.
		// Rule arrays: keys come in the order in which they were added.
		return !word.IsPlain(part) || isInterpreters(part.Param.Value)
	}
	// Rule substitutions: $(...) is a subshell of ours, and does not inherit set -e.
	return true
}

// Rule parameters: the interpreter answers for these names itself, some of
// them from the host. On Windows it ignores their case.
func isInterpreters(name string) bool {
	switch strings.ToUpper(name) {
	case "?", "$", "!", "-", "0", "*", "@", "#", "PPID", "RANDOM", "SRANDOM", "DIRSTACK", "LINENO", "PWD", "IFS", "OPTIND":
		return true
	}
	return false
}

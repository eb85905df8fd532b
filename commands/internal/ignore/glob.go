package ignore

import (
	"fmt"
	"path"
	"strings"

	"lx/commands/internal/glob"
)

// maxExpansions bounds what the braces of one glob stand for.
const maxExpansions = 4096

// Glob matches slash-separated paths. * and ? stay within one name, ** spans
// directories, and {a,b} lists alternatives.
type Glob struct {
	// choices holds one list of names' patterns for each way through the braces.
	choices [][]part
}

// part matches one name of a path. The nil part is **.
type part func(name string) bool

// NewGlob parses a pattern, which ignores case if fold is set.
func NewGlob(pattern string, fold bool) (Glob, error) {
	expanded, fault := expandBraces(nil, pattern)
	if fault != "" {
		return Glob{}, fmt.Errorf("error parsing glob '%s': %s", pattern, fault)
	}
	g := Glob{choices: make([][]part, len(expanded))}
	for i, choice := range expanded {
		for name := range strings.SplitSeq(choice, "/") {
			var match part
			if name != "**" {
				match = glob.Compile(name, fold)
			}
			g.choices[i] = append(g.choices[i], match)
		}
	}
	return g, nil
}

// expandBraces adds what pattern stands for to done, or says what is wrong with it.
func expandBraces(done []string, pattern string) (expanded []string, fault string) {
	cuts, fault := firstBraces(pattern)
	if fault != "" || len(cuts) == 0 {
		return append(done, pattern), fault
	}
	before, after := pattern[:cuts[0]], pattern[cuts[len(cuts)-1]+1:]
	for i := 1; i < len(cuts) && fault == ""; i++ {
		if len(done) > maxExpansions {
			return nil, "too many alternatives"
		}
		done, fault = expandBraces(done, before+pattern[cuts[i-1]+1:cuts[i]]+after)
	}
	return done, fault
}

// firstBraces returns the positions of the first {, its commas and its }.
func firstBraces(pattern string) (cuts []int, fault string) {
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			length := strings.IndexByte(pattern[min(i+2, len(pattern)):], ']')
			if length < 0 {
				return nil, "unclosed character class; missing ']'"
			}
			i += length + 2
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return append(cuts, i), ""
			}
		}
	}
	if depth > 0 {
		return nil, "unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)"
	}
	return nil, ""
}

// Match reports whether the whole of name matches.
func (g Glob) Match(name string) bool {
	for _, parts := range g.choices {
		if matchParts(parts, name) {
			return true
		}
	}
	return false
}

func matchParts(parts []part, name string) bool {
	first, rest, deeper := strings.Cut(name, "/")
	switch {
	case parts[0] != nil:
		last := len(parts) == 1
		return deeper != last && parts[0](first) && (last || matchParts(parts[1:], rest))
	case len(parts) == 1:
		return true
	case len(parts) == 2 && parts[1] != nil:
		return parts[1](path.Base(name))
	}
	return matchParts(parts[1:], name) || deeper && parts[1] != nil && matchParts(parts, rest)
}

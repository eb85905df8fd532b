package fix

import (
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// repairReach is how far from an error a repair looks for the brackets that it is in.
const repairReach = 1024

// repair rewrites the text that the parser failed on, if bash would take it. Otherwise it returns "".
func repair(source string, failure error, extglob bool) string {
	at := min(int(positionOf(failure).Offset()), len(source))
	if strings.HasSuffix(failure.Error(), "invalid var name") {
		return hideBadName(source, at)
	}
	if rest, isDouble := strings.CutPrefix(source[at:], "! ! "); isDouble {
		return source[:at] + rest
	}
	for _, try := range []func(string, int) string{fillEmptyBound, repairBrackets, hideBadSubstitution, quoteLet} {
		if repaired := try(source, at); repaired != "" {
			return repaired
		}
	}
	if extglob {
		return ""
	}
	return spaceBrokenNegation(source, at)
}

// maxNegationTries bounds the places that spaceBrokenNegation looks at, since each costs a parse.
const maxNegationTries = 4

// beforeCommand matches text after which a command, or a term of [[ ]], may start.
var beforeCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\n;&|({!]|\[\[|\b(?:if|then|elif|else|while|until|do))[ \t]*$`)
})

// spaceBrokenNegation writes "! (" for the last "!(" up to an error. The parser finds the end of
// what it takes for a pattern by counting parentheses, and so fails on one that is quoted.
func spaceBrokenNegation(source string, at int) string {
	start := max(at-repairReach, 0)
	end := min(at+len("!("), len(source))
	for range maxNegationTries {
		found := strings.LastIndex(source[start:end], "!(")
		if found < 0 {
			break
		}
		end = start + found
		if beforeCommand().MatchString(source[start:end]) && opensPattern(source, end) {
			return source[:end+1] + " " + source[end+1:]
		}
	}
	return ""
}

// opensPattern is false of a "!(" in quotes or in a comment: a script that ended there would not fail on it.
func opensPattern(source string, at int) bool {
	_, err := parseLines(source[:at+len("!(")])
	return err != nil && int(positionOf(err).Offset()) == at
}

// fillEmptyBound writes the 0 that ${x:1:} and ${x: } leave out. Bash refuses only ${x:}.
func fillEmptyBound(source string, at int) string {
	rest, isBound := strings.CutPrefix(source[at:], ":")
	open := strings.LastIndex(source[:at], "${")
	if !isBound || open < 0 || !strings.HasPrefix(strings.TrimLeft(rest, " "), "}") && !strings.HasPrefix(rest, " :") {
		return ""
	}
	if rest[0] == '}' && !strings.ContainsAny(source[open:at], ":}") {
		return ""
	}
	return source[:at+1] + "0" + rest
}

// Rule let: the parser fails on a comment or a wrong expression after let, so
// the name is quoted to make it an ordinary command.
func quoteLet(source string, at int) string {
	let := strings.LastIndex(source[:min(at+len("let"), len(source))], "let")
	if let < 0 || strings.ContainsAny(source[let:max(let, at)], "\n;") || let > 0 && strings.IndexByte(" \t\n;&|(", source[let-1]) < 0 {
		return ""
	}
	return source[:let] + `\` + source[let:]
}

// Rule subscripts: the parser reads m[a b] and $((1 $op 2)) as arithmetic, and
// fails. Bash reads both as text in double quotes, so they are given quotes.
func repairBrackets(source string, at int) string {
	// The error may be placed on the name or the dollar before the bracket.
	for at < len(source) && (source[at] == '$' || isNameByte(source[at])) {
		at++
	}
	for open := min(at, len(source)-1); open >= max(at-repairReach, 0); open-- {
		var repaired string
		switch {
		case source[open] == '[':
			repaired = repairSubscript(source, open, at)
		case strings.HasPrefix(source[open:], "(("):
			repaired = repairArithmetic(source, open, at)
		}
		if repaired != "" {
			return repaired
		}
	}
	return ""
}

func isNameByte(b byte) bool { return syntax.ValidName("_" + string(b)) }

func repairSubscript(source string, open, at int) string {
	end := closing(source, open, ']')
	if end < at || open == 0 {
		return ""
	}
	switch before, after := source[open-1], source[end+1:]; {
	case end == open+1: // a[] is a bad subscript, where a[""] is element 0
		return source[:end] + nothing + source[end:]
	case isNameByte(before), strings.HasPrefix(after, "="):
		return quoteBetween(source, open, end)
	case strings.HasPrefix(after, "+="): // no glob, and the parser has no tree for it
	case strings.IndexByte("( \t\n", before) >= 0 && strings.IndexByte(" \t[", source[open+1]) < 0:
		return source[:open] + `""` + source[open:] // a glob, as in a=([0-9]*)
	}
	return ""
}

func repairArithmetic(source string, open, at int) string {
	switch end := closing(source, open+1, ')'); {
	case end < 0 || closing(source, open, ')') < at:
		return ""
	case !strings.HasPrefix(source[end:], "))"): // a subshell that starts with a subshell
		return source[:open+1] + " " + source[open+1:]
	case strings.Contains(source[open:end], ";"):
		return ""
	default:
		return quoteBetween(source, open+1, end)
	}
}

// closing returns the offset of the bracket that closes the one at open, or -1.
func closing(source string, open int, shut byte) int {
	for i, depth := open, 0; i < len(source); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[open]:
			depth++
		case shut:
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// quoteBetween puts what two brackets hold in double quotes, or returns "" if
// it is so already, or if quotes would change its meaning.
func quoteBetween(source string, open, end int) string {
	inner := source[open+1 : end]
	if !strings.Contains(inner, "$(") {
		inner = strings.ReplaceAll(inner, `"`, "") // they only group
	}
	if strings.HasPrefix(inner, `"`) || strings.ContainsAny(inner, `'\`) || `"`+inner+`"` == source[open+1:end] {
		return ""
	}
	return source[:open+1] + `"` + inner + `"` + source[end:]
}

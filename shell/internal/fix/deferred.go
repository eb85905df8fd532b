package fix

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser refuses some mistakes that bash finds only when it runs the command.
// These repairs get them past the parser, so that they fail at the same time here.

// hideBadName makes an ordinary word of the bad assignment at an offset, or returns "".
//
// Rule names: export 1x=a fails that command, not the script.
func hideBadName(source string, at int) string {
	name, value, found := strings.Cut(source[at:], "=")
	if !found {
		return ""
	}
	return source[:at] + name + hide("=") + value
}

// badSubstitution opens the ${...} that stands for a bad one while a script is parsed.
const badSubstitution = "${_-" + nothing

// hideBadSubstitution hides the inside of the ${...} that failed at an offset, or returns "".
//
// Rule braces: ${a.b} is a bad substitution when it is expanded, and harmless in a branch that never runs.
func hideBadSubstitution(source string, at int) string {
	for open := min(at, len(source)-1); open >= max(at-repairReach, 0); open-- {
		if !strings.HasPrefix(source[open:], "${") {
			continue
		}
		// The parser reads on past the brace of "${ a }", which it takes for the start of a command.
		end := closingBrace(source[:min(at+repairReach, len(source))], open)
		runsOn := end > 0 && source[open+len("${")] == ' ' && !strings.ContainsAny(source[open:end], "'\"\n")
		if end < at && !runsOn {
			continue
		}
		// A ${ in a comment or in quotes is not to blame, and would not fail at the same place on its own.
		_, err := syntax.NewParser().Document(strings.NewReader(source[open : end+1]))
		if err != nil && (runsOn || open+int(positionOf(err).Offset()) == at) {
			written := strings.ReplaceAll(source[open:end], badSubstitution, "${") // it may hold another
			return source[:open] + badSubstitution + hide(written[len("${"):]) + source[end:]
		}
	}
	return ""
}

// closingBrace returns the offset of the } that ends the ${ at open, or -1.
func closingBrace(source string, open int) int {
	for i, depth := open, 0; i < len(source); i++ {
		switch rest := source[i:]; {
		case rest[0] == '\\':
			i++
		case rest[0] == '\'' || rest[0] == '"':
			i += strings.IndexByte(rest[1:], rest[0]) + 1
		case strings.HasPrefix(rest, "$("):
			i = max(i, closing(source, i+1, ')'))
		case strings.HasPrefix(rest, "${"):
			depth++
		case rest[0] == '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// revealBadSubstitution turns what hideBadSubstitution made into an expansion
// with no parameter, which prints as it was written and fails when it is expanded.
func revealBadSubstitution(pe *syntax.ParamExp) {
	if pe.Exp == nil || pe.Exp.Word == nil {
		return
	}
	if text := pe.Exp.Word.Lit(); strings.HasPrefix(text, nothing) {
		inside := &syntax.Lit{ValuePos: pe.Param.Pos(), ValueEnd: pe.Rbrace, Value: text}
		*pe = syntax.ParamExp{Dollar: pe.Dollar, Rbrace: pe.Rbrace, NestedParam: inside}
	}
}

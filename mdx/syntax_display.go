package mdx

import "strings"

// This file finds the end of a formula of several lines. Those lines start no
// block, even if one opens with - or #. But a stray $$ must not swallow the
// page, so the more a formula holds that looks like Markdown, the more it has to look like TeX.

// display is a formula that goes on below the line that opens it.
type display struct {
	lines  int  // below that one, or 0 for no formula
	fenced bool // its first and last lines start with its delimiters
}

// displayCloser returns what closes the formula that a line opens and leaves open, or "".
func displayCloser(line string) string {
	line = trimRight(line)
	if line == "" || line[0] != '$' && line[0] != '\\' && line[len(line)-1] != '$' {
		return ""
	}
	if rest, ok := strings.CutPrefix(line, `\[`); ok && !strings.Contains(rest, "]") && (rest == "" || isBlank(rest[0]) || rest[0] == '\\') {
		return `\]`
	}
	if strings.HasPrefix(line, beginEnvironment) && environmentsOpened(line) > 0 {
		return endEnvironment
	}
	if !strings.HasPrefix(line, "$$") && (!strings.HasSuffix(line, "$$") || strings.HasSuffix(line, `\$$`)) {
		return ""
	}
	if strings.Count(line, "$$") != 1 || strings.Contains(line, "$$$") {
		return ""
	}
	return "$$"
}

func environmentsOpened(line string) int {
	return strings.Count(line, beginEnvironment) - strings.Count(line, endEnvironment)
}

// displayAt finds, in the lines that follow, the end of the formula which a line opens.
func displayAt(opening, following string) display {
	closer := displayCloser(opening)
	if closer == "" {
		return display{}
	}
	opening = trimRight(opening)
	leads := closer != "$$" || strings.HasPrefix(opening, closer)
	isMath := leads && looksLikeMath(strings.TrimPrefix(opening, `\[`)) // judged by what stands before any blank line
	depth := environmentsOpened(opening)
	var crossedBlank, crossedSection, afterBlank bool
	for n := 1; following != ""; n++ {
		var line string
		line, following = cutLine(following)
		line = trimRight(strings.TrimLeft(line, " \t>"))
		isMath = isMath || !crossedBlank && looksLikeMath(line)
		level, _ := atxHeading(line)
		_, _, isFence := openingFence(line)
		closes, reopens := strings.Contains(line, closer), displayCloser(line) != "" && displayCloser(line) != endEnvironment
		if closer == endEnvironment {
			depth += environmentsOpened(line)
			closes, reopens = depth <= 0, depth > maxEnvironments
		}
		fenced := leads && strings.HasPrefix(line, closer)
		switch {
		case isFence, strings.Contains(line, "</"), level > 0 && !isMath && (crossedBlank || len(opening) > len(closer)):
			return display{}
		case closes && !crossedBlank:
			return display{n, fenced}
		case closes:
			atEdge := closer == endEnvironment || strings.Count(line, closer) == 1 && (strings.HasPrefix(line, closer) || strings.HasSuffix(line, closer))
			isSure := isMath || fenced && len(opening) == len(closer)
			if !atEdge || !isSure || crossedSection && afterBlank {
				return display{}
			}
			return display{n, fenced}
		case reopens:
			return display{}
		}
		crossedSection = crossedSection || level > 0 && crossedBlank
		afterBlank = line == ""
		crossedBlank = crossedBlank || afterBlank
	}
	return display{}
}

func looksLikeMath(line string) bool { return hasTeX(line) || strings.ContainsAny(line, `=^_+\`) }

package diff

import (
	"bytes"

	"lx/commands/internal/filter"
	"lx/commands/option"
)

const whiteSpace = " \t\n\v\f\r"

// equivalence says which lines count as equal.
type equivalence struct {
	foldCase, expandedTabs           bool
	trailingSpace, spaceChange, noWS bool
	tabSize                          int
}

func (e *equivalence) declare(set *option.Set) {
	set.Bool(&e.foldCase, "-i, --ignore-case", "ignore the case of ASCII letters")
	set.Bool(&e.expandedTabs, "-E, --ignore-tab-expansion", "take tabs as the spaces that they stand for")
	set.Bool(&e.trailingSpace, "-Z, --ignore-trailing-space", "let lines differ in their trailing blanks")
	set.Bool(&e.spaceChange, "-b, --ignore-space-change", "let any run of blanks match any other")
	set.Bool(&e.noWS, "-w, --ignore-all-space", "compare lines with their blanks taken out")
}

func (e *equivalence) trimsLines() bool { return e.trailingSpace || e.spaceChange || e.noWS }

func (e *equivalence) exact() bool { return !e.foldCase && !e.expandedTabs && !e.trimsLines() }

func isSpace(b byte) bool { return b == ' ' || b-'\t' < 5 }

// key appends what counts of a line.
func (e *equivalence) key(key, line []byte) []byte {
	if e.trimsLines() {
		line = bytes.TrimRight(line, whiteSpace)
	}
	if e.trimsLines() || e.expandedTabs {
		key = e.appendSpaced(key, line)
	} else {
		key = append(key, line...)
	}
	if e.foldCase {
		filter.ToUpper(key)
	}
	return key
}

// appendSpaced applies -b, -w and -E.
func (e *equivalence) appendSpaced(key, line []byte) []byte {
	for i, b := range line {
		switch {
		case !isSpace(b):
			key = append(key, b)
		case e.noWS:
		case e.spaceChange:
			if !isSpace(line[i+1]) {
				key = append(key, ' ')
			}
		case e.expandedTabs && b == '\t':
			key = append(key, bytes.Repeat([]byte{' '}, e.tabSize-len(key)%e.tabSize)...)
		default:
			key = append(key, b)
		}
	}
	return key
}

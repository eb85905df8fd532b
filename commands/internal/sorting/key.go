package sorting

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"lx/commands/internal/filter"
)

// modifiers say how a key is compared.
type modifiers struct {
	startBlanks, endBlanks     bool
	dictionary, printableOnly  bool
	fold, reverse              bool
	numeric, general, human    bool
	month, version, randomized bool
}

// set turns on the modifier that a letter names, except for b.
func (m *modifiers) set(letter byte) bool {
	i := strings.IndexByte(modifierLetters, letter)
	if i >= 0 {
		*m.switches()[i] = true
	}
	return i >= 0
}

const modifierLetters = "dfghiMnRrV"

func (m *modifiers) switches() [len(modifierLetters)]*bool {
	return [...]*bool{&m.dictionary, &m.fold, &m.general, &m.human, &m.printableOnly, &m.month, &m.numeric, &m.randomized, &m.reverse, &m.version}
}

// check refuses a key that is to be read in two ways: as a number, as a month, or as text.
func (m *modifiers) check() error {
	var given string
	for i, on := range m.switches() {
		if letter := modifierLetters[i : i+1]; *on && letter != "f" && letter != "r" {
			given += letter
		}
	}
	if len(given) > 1 && strings.ContainsAny(given, "ghMn") {
		return fmt.Errorf("options '-%s' are incompatible", given)
	}
	return nil
}

// key is a part of a line. Fields and startChar count from 0. An endChar of 0 is the end of its field.
type key struct {
	startField, startChar int
	endField, endChar     int
	modifiers
}

const (
	endOfLine = math.MaxInt
	// atBlanks is the separator when -t is not given.
	atBlanks = -1
)

// parseKey reads F[.C][LETTERS][,F[.C][LETTERS]].
func parseKey(spec string) (k key, err error) {
	k.endField = endOfLine
	start, end, hasEnd := strings.Cut(spec, ",")
	k.startField, k.startChar, err = k.parsePosition(spec, start, 1, &k.startBlanks, "at field start")
	if k.startChar--; err == nil && k.startChar < 0 {
		err = badKey(spec, "character offset is zero")
	}
	if err == nil && hasEnd {
		k.endField, k.endChar, err = k.parsePosition(spec, end, 0, &k.endBlanks, "after ','")
	}
	return k, err
}

func badKey(spec, why string) error {
	return fmt.Errorf("%s: invalid field specification %s", why, filter.Quote(spec))
}

func (k *key) parsePosition(spec, text string, defaultChar int, blanks *bool, where string) (field, char int, err error) {
	field, text, ok := filter.CutNumber(text)
	char = defaultChar
	if after, dotted := strings.CutPrefix(text, "."); ok && dotted {
		char, text, ok = filter.CutNumber(after)
		where = "after '.'"
	}
	if !ok {
		return 0, 0, fmt.Errorf("invalid number %s: invalid count at start of %s", where, filter.Quote(text))
	} else if field == 0 {
		return 0, 0, badKey(spec, "field number is zero")
	}
	for _, letter := range []byte(text) {
		if letter == 'b' {
			*blanks = true
		} else if !k.set(letter) {
			return 0, 0, badKey(spec, "stray character in field spec")
		}
	}
	return field - 1, char, nil
}

// in finds the key in a line.
func (k *key) in(line []byte, separator int) []byte {
	field := skipFields(line, 0, k.startField, separator)
	start, end := advance(line, field, k.startBlanks, k.startChar), len(line)
	if k.endField != endOfLine {
		if k.endField >= k.startField {
			end = skipFields(line, field, k.endField-k.startField, separator)
		} else {
			end = skipFields(line, 0, k.endField, separator)
		}
		if k.endChar == 0 {
			end = fieldEnd(line, end, separator)
		} else {
			end = advance(line, end, k.endBlanks, k.endChar)
		}
	}
	return line[start:max(start, end)]
}

func advance(line []byte, at int, pastBlanks bool, chars int) int {
	if pastBlanks {
		at = skipBlanks(line, at)
	}
	return at + min(chars, len(line)-at)
}

func skipBlanks(line []byte, at int) int {
	for at < len(line) && filter.IsBlank(line[at]) {
		at++
	}
	return at
}

// fieldEnd is where the field that starts at at ends. With no separator, a field starts with its blanks.
func fieldEnd(line []byte, at, separator int) int {
	if separator != atBlanks {
		if i := bytes.IndexByte(line[at:], byte(separator)); i >= 0 {
			return at + i
		}
		return len(line)
	}
	for at = skipBlanks(line, at); at < len(line) && (line[at] > ' ' || !filter.IsBlank(line[at])); {
		at++
	}
	return at
}

func skipFields(line []byte, at, n, separator int) int {
	for ; n > 0 && at < len(line); n-- {
		if at = fieldEnd(line, at, separator); separator != atBlanks && at < len(line) {
			at++
		}
	}
	return at
}

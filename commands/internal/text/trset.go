package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lx/commands/internal/filter"
)

// byteSet is one of tr's operands, spelled out.
type byteSet struct {
	bytes []byte
	// classes is where each [:NAME:] stands among bytes.
	classes []classAt
	// fills is where each [c*] stands. It takes no room until fill is called.
	fills       []fillAt
	equivalence bool
	// loneBackslash says that the operand ended in one.
	loneBackslash bool
}

type classAt struct {
	name       string
	start, end int
}

type fillAt struct {
	char  byte
	start int
}

// setChar is a byte of an operand. An escaped one has no special meaning.
type setChar struct {
	value   byte
	escaped bool
}

func (c setChar) is(b byte) bool { return c == setChar{value: b} }

// maxRepeat bounds [c*N], whose copies are held.
const maxRepeat = 1 << 20

func parseByteSet(text string) (set byteSet, err error) {
	chars := set.unescape(text)
	for len(chars) > 0 && err == nil {
		used := 0
		if len(chars) > 2 && chars[0].is('[') {
			used, err = set.addBracket(chars)
		}
		switch {
		case used > 0 || err != nil:
		case len(chars) > 2 && chars[1].is('-'):
			used, err = 3, set.addRange(chars[0].value, chars[2].value)
		default:
			used, set.bytes = 1, append(set.bytes, chars[0].value)
		}
		chars = chars[used:]
	}
	return set, err
}

func (s *byteSet) unescape(text string) []setChar {
	chars := make([]setChar, 0, len(text))
	for i := 0; i < len(text); i++ {
		if s.loneBackslash = text[i:] == `\`; text[i] != '\\' || s.loneBackslash {
			chars = append(chars, setChar{value: text[i]})
			continue
		}
		i++
		value := text[i]
		if control := strings.IndexByte("abtnvfr", value); control >= 0 {
			value = '\a' + byte(control)
		} else if value-'0' < 8 {
			value -= '0'
			for last := i + 2; i < last && i+1 < len(text) && text[i+1]-'0' < 8 && value < 32; i++ {
				value = value*8 + text[i+1] - '0'
			}
		}
		chars = append(chars, setChar{value, true})
	}
	return chars
}

func (s *byteSet) addRange(first, last byte) error {
	if last < first {
		return fmt.Errorf("range-endpoints of '%c-%c' are in reverse collating sequence order", first, last)
	}
	for b := int(first); b <= int(last); b++ {
		s.bytes = append(s.bytes, byte(b))
	}
	return nil
}

// addBracket reads [:NAME:], [=c=] or [c*N]. It uses nothing if chars starts with none of them.
func (s *byteSet) addBracket(chars []setChar) (used int, err error) {
	if mark := chars[1].value; chars[1].is(':') || chars[1].is('=') {
		for end := 2; end+1 < len(chars); end++ {
			if !chars[end].is(mark) || !chars[end+1].is(']') {
				continue
			}
			if err = s.addNamed(mark, charsText(chars[2:end])); err == nil {
				return end + 2, nil
			}
			if used, repeatErr := s.addRepeat(chars); used > 0 && repeatErr == nil {
				return used, nil
			}
			return 0, err
		}
	}
	return s.addRepeat(chars)
}

func charsText(chars []setChar) string {
	text := make([]byte, len(chars))
	for i, char := range chars {
		text[i] = char.value
	}
	return string(text)
}

func (s *byteSet) addNamed(mark byte, name string) error {
	if mark == '=' {
		if len(name) != 1 {
			return fmt.Errorf("%s: equivalence class operand must be a single character", name)
		}
		s.bytes, s.equivalence = append(s.bytes, name[0]), true
		return nil
	}
	ranges := classRanges(name)
	if ranges == "" {
		return fmt.Errorf("invalid character class %s", filter.Quote(name))
	}
	start := len(s.bytes)
	for ; ranges != ""; ranges = ranges[2:] {
		_ = s.addRange(ranges[0], ranges[1]) // They are in order.
	}
	s.classes = append(s.classes, classAt{name, start, len(s.bytes)})
	return nil
}

// classRanges is the first and last byte of each range in a class.
func classRanges(name string) string {
	for _, class := range [...][2]string{
		{"alnum", "09AZaz"}, {"alpha", "AZaz"}, {"blank", "\t\t  "}, {"cntrl", "\x00\x1f\x7f\x7f"},
		{"digit", "09"}, {"graph", "!~"}, {"lower", "az"}, {"print", " ~"},
		{"punct", "!/:@[`{~"}, {"space", "\t\r  "}, {"upper", "AZ"}, {"xdigit", "09AFaf"},
	} {
		if class[0] == name {
			return class[1]
		}
	}
	return ""
}

func (s *byteSet) addRepeat(chars []setChar) (used int, err error) {
	end := 3
	for end < len(chars) && !chars[end].escaped && !chars[end].is(']') {
		end++
	}
	if !chars[2].is('*') || end == len(chars) || chars[end].escaped {
		return 0, nil
	}
	digits, base := charsText(chars[3:end]), 10
	if strings.HasPrefix(digits, "0") {
		base = 8
	}
	count, err := strconv.ParseUint("0"+digits, base, 64)
	if err != nil {
		return 0, fmt.Errorf("invalid repeat count %s in [c*n] construct", filter.Quote(digits))
	}
	if count > maxRepeat || len(s.bytes) > maxRepeat {
		return 0, errors.New("too many characters in set")
	}
	if count == 0 {
		s.fills = append(s.fills, fillAt{chars[1].value, len(s.bytes)})
	}
	for range count {
		s.bytes = append(s.bytes, chars[1].value)
	}
	return end + 1, nil
}

// fill repeats the character of [c*] until the set has the given size.
func (s *byteSet) fill(size int) {
	if len(s.fills) == 0 || len(s.bytes) >= size {
		return
	}
	at, missing := s.fills[0], size-len(s.bytes)
	s.bytes = slices.Insert(s.bytes, at.start, bytes.Repeat([]byte{at.char}, missing)...)
	for i := range s.classes {
		if class := &s.classes[i]; class.start >= at.start {
			class.start, class.end = class.start+missing, class.end+missing
		}
	}
}

// members is 1 for each byte in the set, so that a loop can add it and need no branch.
func (s *byteSet) members() (members [256]uint8) {
	for _, b := range s.bytes {
		members[b] = 1
	}
	return members
}

func (s *byteSet) complement() {
	members := s.members()
	s.bytes = make([]byte, 0, len(members))
	for b, member := range members {
		if member == 0 {
			s.bytes = append(s.bytes, byte(b))
		}
	}
}

package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// flagSet is the flags given to a builtin, in order.
type flagSet []flag

type flag struct {
	letter byte
	value  string
}

func (s flagSet) has(letter byte) bool {
	return slices.ContainsFunc(s, func(f flag) bool { return f.letter == letter })
}

func (s flagSet) value(letter byte) string {
	for _, f := range slices.Backward(s) {
		if f.letter == letter {
			return f.value
		}
	}
	return ""
}

// parseFlags takes the flags off b.args as bash's builtins do: no long ones,
// and none after an operand. In spec, a colon follows a letter with a value.
func (b *builtin) parseFlags(spec string) (flags flagSet, err error) {
	for len(b.args) > 0 && len(b.args[0]) > 1 && b.args[0][0] == '-' {
		letters := b.args[0][1:]
		b.args = b.args[1:]
		if letters == "-" {
			break
		}
		for letters != "" {
			f := flag{letter: letters[0]}
			at := strings.IndexByte(spec, f.letter)
			letters = letters[1:]
			switch {
			case at < 0 || f.letter == ':':
				return nil, usageError(fmt.Sprintf("-%c: invalid option", f.letter))
			case !strings.HasPrefix(spec[at+1:], ":"):
			case letters != "":
				f.value, letters = letters, ""
			case len(b.args) == 0:
				return nil, usageError(fmt.Sprintf("-%c: option requires an argument", f.letter))
			default:
				f.value, b.args = b.args[0], b.args[1:]
			}
			flags = append(flags, f)
		}
	}
	return flags, nil
}

// count returns the value of a flag that takes a number.
func (s flagSet) count(letter byte, fallback int) (int, error) {
	if !s.has(letter) {
		return fallback, nil
	}
	n, err := strconv.Atoi(s.value(letter))
	if err != nil || n < 0 {
		return 0, errors.New(s.value(letter) + ": invalid number")
	}
	return n, nil
}

package sorting

import (
	"fmt"
	"strings"

	"lx/commands/internal/filter"
)

// Prepare rewrites the old form of a key, +START [-END], which counts from 0 and stops before END.
func (s *sorter) Prepare(args []string) (rewritten []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(rewritten, args[i:]...)
		}
		field, char, letters, ok := parseOldPosition(args[i], "+")
		if !ok {
			rewritten = append(rewritten, args[i])
			continue
		}
		spec := fmt.Sprintf("-k%d.%d%s", field+1, char+1, letters)
		if i+1 < len(args) {
			if field, char, letters, ok = parseOldPosition(args[i+1], "-"); ok {
				spec += fmt.Sprintf(",%d.%d%s", max(field+min(char, 1), 1), char, letters)
				i++
			}
		}
		rewritten = append(rewritten, spec)
	}
	return rewritten
}

func parseOldPosition(arg, sign string) (field, char int, letters string, ok bool) {
	text, signed := strings.CutPrefix(arg, sign)
	field, letters, ok = filter.CutNumber(text)
	if after, dotted := strings.CutPrefix(letters, "."); ok && dotted {
		char, letters, ok = filter.CutNumber(after)
	}
	return field, char, letters, signed && ok && strings.Trim(letters, "b"+modifierLetters) == ""
}

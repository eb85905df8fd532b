package fix_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
	"lx/shell/internal/fix"
	"lx/shell/internal/word"
)

// Repairs cut the text at the parser's offsets, and hide parts of it behind private-use characters.
func TestRepairsSurviveAnyTextAndLeaveNoTrace(t *testing.T) {
	pieces := strings.Split("${|}|a.b|x|:|///|[|]|=|1|'|\"|`|\\|$(|)|((|))|!(|[[ | ]]|f() |{ :; }| && |export |let |echo | |;|\n|\r|#|<<E\n|\nE\n|网", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(30000) {
		script := ""
		for range 1 + random.IntN(10) {
			script += pieces[random.IntN(len(pieces))]
		}
		_, _ = fix.NormalizeLineEnds(script) // it must only not panic
		lines, _ := fix.Parse(script)
		for _, line := range lines {
			for _, stmt := range line {
				if text := word.Print(stmt); strings.Contains(text, "${_-") || strings.ContainsFunc(text, func(r rune) bool { return r >= 0x10FF00 }) {
					t.Fatalf("%q is read as %q", script, text)
				}
			}
		}
	}
}

// Package filtertest compares filters with the real tools, on listed and generated command lines.
package filtertest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lx/commands/command"
	"lx/internal/dev/oracle"
)

// Words splits a command line at spaces. In a word, ␣ is a space, and ∅ is nothing.
func Words(line string) []string {
	words := strings.Fields(strings.NewReplacer("\t", "⇥", "\n", "↵").Replace(line))
	for i, word := range words {
		words[i] = strings.NewReplacer("␣", " ", "∅", "", "⇥", "\t", "↵", "\n").Replace(word)
	}
	return words
}

// Table compares each command line, given as for Words.
func Table(t *testing.T, bench oracle.Bench, stdin string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		t.Run(line, func(t *testing.T) { bench.Compare(t, stdin, Words(line)...) })
	}
}

// Mixed is pieces of awkward text: Chinese, invalid UTF-8, CRLF, NUL and other control bytes.
var Mixed = []string{
	"a", "b", "A", "word", "10", " ", " ", "  ", "\t", ",", ":", "\n", "\n", "\n", "\n\n", "\r\n", "网关", "é", "\xff", "\xe7\xbd", "\x00", "\b", "\x7f", "\u3000",
}

// Generator describes the cases for one command.
type Generator struct {
	Name string
	// Each list gives one of its choices, which are parted by | and may be empty. The files a and b exist.
	Choices []string
	// Each input is up to Most of the Pieces: Mixed and 40 by default.
	Pieces []string
	Most   int
	// Shape, if set, changes each input.
	Shape func(string) string
	// Unordered compares output as sorted lines.
	Unordered bool
}

// Generate compares seeded cases from each generator.
func Generate(t *testing.T, commands []*command.Command, generators ...Generator) {
	t.Helper()
	for _, g := range generators {
		t.Run(g.Name, func(t *testing.T) {
			random, failures := rand.New(rand.NewPCG(1, 0)), 0
			for round := 0; round < oracle.Rounds(60) && failures < 3; round++ {
				line := g.Name
				for _, list := range g.Choices {
					line += oracle.Pick(random, 1, list)
				}
				bench := oracle.Bench{Commands: commands, Unordered: g.Unordered, Files: oracle.Files{"a": g.text(random), "b": g.text(random)}}
				// With no input the real tool would be given /dev/null, and not a pipe.
				stdin := g.text(random)
				for stdin == "" {
					stdin = g.text(random)
				}
				if !bench.Compare(t, stdin, Words(line)...) {
					t.Logf("files: %.300q", bench.Files)
					failures++
				}
			}
		})
	}
}

func (g Generator) text(random *rand.Rand) string {
	if g.Pieces == nil {
		g.Pieces = Mixed
	}
	if g.Most == 0 {
		g.Most = 40
	}
	var text strings.Builder
	for range random.IntN(g.Most) {
		text.WriteString(oracle.OneOf(random, g.Pieces...))
	}
	if g.Shape != nil {
		return g.Shape(text.String())
	}
	return text.String()
}

package layout

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lx/internal/base/screen"
	"lx/internal/dev/oracle"
)

func randomText(random *rand.Rand, pieces []string) (text string) {
	for range 1 + random.IntN(80) {
		text += oracle.OneOf(random, pieces...)
	}
	return text
}

func TestFmtKeepsWordsWithinTheWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(300) {
		text, width := randomText(random, prose), 1+random.IntN(50)
		args := strings.Fields("fmt -w" + strconv.Itoa(width) + oracle.Pick(random, 1, "|-c|-t|-s|-u"))
		got := oracle.Bench{Commands: Commands}.Run(t, text, args...).Stdout
		if !slices.Equal(strings.Fields(got), strings.Fields(text)) {
			t.Fatalf("%q changed the words of %q: %q", args, text, got)
		}
		for line := range strings.SplitSeq(got, "\n") {
			if len(strings.Fields(line)) > 1 && screen.Width(line) > width {
				t.Fatalf("%q printed %q", args, line)
			}
		}
	}
}

func TestFmtFlags(t *testing.T) {
	for _, c := range []struct{ flags, text, want string }{
		{"-w7", "a b c d e\nf\n\n  g\nh", "a b c d\ne f\n\n  g\nh\n"},
		{"-w9", "网关 网关 网关\r\n", "网关 网关\n网关\n"},
		{"", "a.\nb   c\n", "a.  b   c\n"},
		{"-u", "a.    b   c. d\n", "a.  b c. d\n"},
		{"-s -w3", "a b c\nd\n", "a b\nc\nd\n"},
		{"-g3", "a b c d\n", "a b\nc d\n"},
		{"-c -w5", "a b c d\n  e f\n", "a b c\n  d e\n  f\n"},
		{"-t -w5", "a\nb\n c d\n", "a\nb c d\n"},
		{"-p# -w6", " # a b\n # c\ncode  x y z\n", " # a b\n # c\ncode  x y z\n"},
		{"-p#", "# a\n# b\n#\n# c\n", "# a b\n#\n# c\n"},
	} {
		if got := (oracle.Bench{Commands: Commands}).Run(t, c.text, strings.Fields("fmt "+c.flags)...).Stdout; got != c.want {
			t.Errorf("fmt %s on %q gave %q, want %q", c.flags, c.text, got, c.want)
		}
	}
}

func TestUnexpandMovesNoText(t *testing.T) {
	bench, random := oracle.Bench{Commands: Commands}, rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(300) {
		text, stops := randomText(random, blanks), oracle.OneOf(random, "-t8", "-t4", "-t1", "-t2,5,9", "-t3,/4")
		got := bench.Run(t, text, "unexpand", stops).Stdout
		if bench.Run(t, got, "expand", stops).Stdout != bench.Run(t, text, "expand", stops).Stdout {
			t.Fatalf("unexpand %s on %q gave %q", stops, text, got)
		}
	}
	bench.Compare(t, "a       b c     d\n1234567 8\n", "unexpand", "-a")
}

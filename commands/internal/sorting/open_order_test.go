package sorting

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

func TestShufRepeatsItselfForOneSource(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "one", "b": "two", "empty": ""}}
	const stdin = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
	for _, flags := range []string{"", "-n5", "-rn9", "-i5-900 -n4"} {
		run := func(source string) string {
			return bench.Run(t, stdin, strings.Fields("shuf --random-source="+source+" "+flags)...).Stdout
		}
		if first := run("a"); first != run("a") || first == run("b") {
			t.Errorf("shuf %s gave %q, %q and %q", flags, first, run("a"), run("b"))
		}
	}
	bench.Compare(t, stdin, "shuf", "--random-source=empty")
}

func TestShufSamplesEvenly(t *testing.T) {
	counts := map[string]int{}
	for i := range 400 {
		bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"seed": fmt.Sprint(i)}}
		counts[bench.Run(t, "a\nb\nc\nd\n", "shuf", "-n1", "--random-source=seed").Stdout]++
	}
	for _, line := range []string{"a\n", "b\n", "c\n", "d\n"} {
		if counts[line] < 70 {
			t.Errorf("of 400 draws: %v", counts)
		}
	}
}

func TestTsortOrdersOrReportsRealLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(300) {
		var pairs []string
		for range 1 + random.IntN(8) {
			pairs = append(pairs, fmt.Sprint(random.IntN(6), random.IntN(6)))
		}
		text := strings.Join(pairs, "\n")
		got := oracle.Bench{Commands: Commands}.Run(t, text, "tsort")
		order, words := strings.Fields(got.Stdout), slices.Compact(slices.Sorted(strings.FieldsSeq(text)))
		loops := strings.Split(strings.ReplaceAll(got.Stderr, "tsort: ", ""), "-: input contains a loop:")[1:]
		ok := slices.Equal(slices.Sorted(slices.Values(order)), words) && (got.Status == 0) == (len(loops) == 0)
		for _, pair := range pairs {
			ok = ok && (len(loops) > 0 || slices.Index(order, pair[:1]) <= slices.Index(order, pair[2:]))
		}
		for _, loop := range loops {
			members := strings.Fields(loop)
			for i, member := range members {
				ok = ok && slices.Contains(pairs, member+" "+members[(i+1)%len(members)])
			}
		}
		if !ok {
			t.Fatalf("tsort on %q: %s", text, got)
		}
	}
}

func TestFzfRanksTightMatchesFirst(t *testing.T) {
	const want = "docs/auth.md\nauthor\nreauthorize\na-u-t-h\n"
	got := oracle.Bench{Commands: Commands}.Run(t, "a-u-t-h\nreauthorize\nhtua\nauthor\ndocs/auth.md\n", "fzf", "-f", "auth")
	if got.Stdout != want {
		t.Error(got)
	}
}

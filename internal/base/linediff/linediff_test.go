package linediff

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkRebuilds(t *testing.T, old, edited []byte, options Options) (changedLines int) {
	t.Helper()
	return checkDiff(t, Compare(t.Context(), old, edited, options))
}

func checkDiff(t *testing.T, d Diff) (changedLines int) {
	t.Helper()
	old, edited := d.Old.data, d.New.data
	var rebuilt []byte
	at := 0
	for _, c := range d.Changes {
		rebuilt = append(rebuilt, old[d.Old.starts[at]:d.Old.starts[c.Old.Start]]...)
		rebuilt = append(rebuilt, edited[d.New.starts[c.New.Start]:d.New.starts[c.New.End]]...)
		at, changedLines = c.Old.End, changedLines+c.Old.Len()+c.New.Len()
	}
	if rebuilt = append(rebuilt, old[d.Old.starts[at]:]...); !bytes.Equal(rebuilt, edited) {
		t.Fatalf("%.200q to %.200q gave %.200q", old, edited, rebuilt)
	}
	return changedLines
}

func FuzzCompare(f *testing.F) {
	f.Add([]byte("a\nb\n\nc"), []byte("b\n\na\nc\n"), uint8(1))
	f.Fuzz(func(t *testing.T, old, edited []byte, horizon uint8) {
		checkRebuilds(t, old, edited, Options{Horizon: int(horizon % 4), Minimal: horizon > 127})
	})
}

func TestLargeTextsGetShortEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, distinct := range []int{50, 1 << 30} {
		var old, edited []byte
		edits := 0
		for range 20000 {
			line := fmt.Appendln(nil, r.IntN(distinct))
			if old = append(old, line...); r.IntN(200) == 0 {
				edited, edits = append(edited, old[:bytes.IndexByte(old, '\n')+1]...), edits+2
			} else {
				edited = append(edited, line...)
			}
		}
		if got := checkRebuilds(t, old, edited, Options{}); got > edits {
			t.Errorf("%d lines changed, want at most %d", got, edits)
		}
	}
}

func numbered(ids []int) (text []byte) {
	for _, id := range ids {
		text = append(strconv.AppendInt(text, int64(id), 10), '\n')
	}
	return text
}

func randomIDs(r *rand.Rand, count, distinct int) []int {
	ids := make([]int, count)
	for i := range ids {
		ids[i] = r.IntN(distinct)
	}
	return ids
}

// fewestChanges is the textbook table of common subsequences.
func fewestChanges(a, b []int) int {
	above, row := make([]int, len(b)+1), make([]int, len(b)+1)
	for _, id := range a {
		for j := range b {
			row[j+1] = max(row[j], above[j+1])
			if id == b[j] {
				row[j+1] = above[j] + 1
			}
		}
		above, row = row, above
	}
	return len(a) + len(b) - 2*above[len(b)]
}

func TestEditsAreShortest(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for i := range 3000 {
		size, distinct := 40, []int{2, 3, 10, 100, 5000}[r.IntN(5)]
		if i%50 == 0 {
			size = 2 * pieceLines
		}
		a, b := randomIDs(r, r.IntN(size), distinct), randomIDs(r, r.IntN(size), distinct)
		if r.IntN(3) > 0 {
			b = slices.Clone(a)
			for range r.IntN(12) {
				at := r.IntN(len(b) + 1)
				end := min(at+r.IntN(size/10), len(b))
				moved := slices.Clone(b[at:end])
				b = slices.Replace(b, at, end, randomIDs(r, r.IntN(4), distinct)...)
				b = slices.Insert(b, r.IntN(len(b)+1), moved[:len(moved)*r.IntN(2)]...)
			}
		}
		if got, want := checkRebuilds(t, numbered(a), numbered(b), Options{Horizon: i % 4}), fewestChanges(a, b); got != want {
			t.Fatalf("pair %d: %d lines changed, want %d", i, got, want)
		}
	}
}

// There are more distinct lines than Unicode has characters, and the move is too long for any band.
func TestHugeMove(t *testing.T) {
	const lines, moved = 1_200_000, 100_000
	ids := make([]int, lines)
	for i := range ids {
		ids[i] = i
	}
	if got := checkRebuilds(t, numbered(ids), numbered(slices.Concat(ids[moved:], ids[:moved])), Options{}); got != 2*moved {
		t.Errorf("%d lines changed, want %d", got, 2*moved)
	}
}

func TestLongDeletionFromATextThatRepeats(t *testing.T) {
	const period, deleted, edits = 6000, 4500, 50
	a := slices.Repeat(randomIDs(rand.New(rand.NewPCG(3, 3)), period, 1000), 10)
	b := slices.Delete(slices.Clone(a), 20_000, 20_000+deleted)
	for i := 0; i < len(b); i += len(b) / edits {
		b[i] = a[9]
	}
	ids := func(numbers []int) (ids []int32) {
		for _, n := range numbers {
			ids = append(ids, int32(n))
		}
		return ids
	}
	m := matcher{ctx: t.Context(), maxBand: deleted / 2, byID: make([]uint64, 1000)}
	m.match(placed(ids(a), 0), placed(ids(b), 0))
	m.changeUpTo(len(a), len(b))
	if got := checkDiff(t, Diff{Split(numbered(a)), Split(numbered(b)), m.changes}); got > deleted+2*edits {
		t.Errorf("%d lines changed, want %d", got, deleted+2*edits)
	}
}

// endsAfter is a context that ends once it has been asked so many times.
type endsAfter struct {
	context.Context
	asks int
}

func (c *endsAfter) Err() error {
	c.asks--
	if c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledComparisonStopsAndIsStillRight(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	old, edited := numbered(randomIDs(r, 9000, 9)), numbered(randomIDs(r, 9000, 9))
	for asks := 0; asks < 1500; asks += 97 {
		ctx := &endsAfter{t.Context(), asks}
		checkDiff(t, Compare(ctx, old, edited, Options{Minimal: true}))
		if ctx.asks >= 0 || ctx.asks < -20 {
			t.Errorf("ended after %d asks, with %d left", asks, ctx.asks)
		}
	}
}

func TestChangesJoinOrComeLate(t *testing.T) {
	for _, c := range []struct{ old, edited, want string }{
		{"a-b-", "a-x-b-", "[{{2 2} {2 4} false}]"},
		{"xaab", "yab", "[{{0 2} {0 1} false}]"},
		{"baax", "bay", "[{{2 4} {2 3} false}]"},
		{"x1a-b", "y1a-a-b", "[{{0 1} {0 1} false} {{4 4} {4 6} false}]"},
	} {
		lines := func(letters string) []byte { return []byte(strings.Join(strings.Split(letters, ""), "\n") + "\n") }
		if got := fmt.Sprint(Compare(t.Context(), lines(c.old), lines(c.edited), Options{Horizon: 9}).Changes); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.old, c.edited, got, c.want)
		}
	}
}

func BenchmarkFewDistinctLines(b *testing.B) {
	r := rand.New(rand.NewPCG(2, 2))
	var old, edited []byte
	for range 20000 {
		old, edited = fmt.Appendln(old, r.IntN(10)), fmt.Appendln(edited, r.IntN(10))
	}
	for b.Loop() {
		Compare(b.Context(), old, edited, Options{})
	}
}

func TestUnified(t *testing.T) {
	var out strings.Builder
	err := Unified{Context: 1}.Write(&out, Compare(t.Context(), []byte("a\nb\nc\n"), []byte("a\nb\nd"), Options{}))
	if want := "@@ -2,2 +2,2 @@\n b\n-c\n+d\n" + noNewline; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

package linediff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func checkRebuilds(t *testing.T, old, edited []byte, options Options) (changedLines int) {
	t.Helper()
	d := Compare(t.Context(), old, edited, options)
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

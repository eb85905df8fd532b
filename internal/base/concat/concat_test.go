package concat

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestJoinLeavesOtherStringsAlone(t *testing.T) {
	var s Joiner
	var got, want [8]string
	r := rand.New(rand.NewPCG(1, 2))
	for turn := range 20000 {
		to, tail := r.IntN(len(got)), strings.Repeat(strconv.Itoa(turn), r.IntN(4))
		from, cut := to, 0
		if r.IntN(20) == 0 {
			from = r.IntN(len(got))
			cut = min(r.IntN(3), len(got[from]))
		}
		got[to], want[to] = s.Join(got[from][:len(got[from])-cut], tail), want[from][:len(want[from])-cut]+tail
		if got != want {
			t.Fatalf("differs after turn %d", turn)
		}
		if turn%2000 == 0 {
			runtime.GC()
		}
	}
}

func TestJoinSeldomCopies(t *testing.T) {
	var s Joiner
	a := strings.Repeat("a", 1<<16)
	b := a
	if n := testing.AllocsPerRun(1000, func() { a, b = s.Join(a, "x"), s.Join(b, "y") }); n != 0 {
		t.Errorf("%v allocations a turn", n)
	}
}

package vars

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestElementsAgreeWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, span := range []int{3, 10, 2000} {
		var got elements
		want := map[int]string{}
		for turn := range 5000 {
			index := r.IntN(span)
			if turn < span/2 {
				index = turn
			}
			old, found := got.at(index)
			if wanted, exists := want[index]; old != wanted || found != exists {
				t.Fatalf("span %d, turn %d: element %d is %q, want %q", span, turn, index, old, wanted)
			}
			if found && (turn > 4000 || r.IntN(2) == 0) {
				got.delete(index)
				delete(want, index)
			} else {
				want[index] = strconv.Itoa(turn)
				got.set(index, want[index])
			}
			if turn%25 == 0 {
				got = got.clone()
				checkOrder(t, &got, want, index)
			}
		}
	}
}

func checkOrder(t *testing.T, got *elements, want map[int]string, from int) {
	t.Helper()
	var keys, tail []string
	end := 0
	for _, index := range slices.Sorted(maps.Keys(want)) {
		if keys, end = append(keys, strconv.Itoa(index)), index+1; index >= from {
			tail = append(tail, want[index])
		}
	}
	if !slices.Equal(got.keys(), keys) || !slices.Equal(got.from(from), tail) || got.end() != end || got.len() != len(want) {
		t.Fatalf("keys %v, want %v; from %d: %v, want %v", got.keys(), keys, from, got.from(from), tail)
	}
}

package alike

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func matchesOf(least int, texts ...string) []Match {
	var all Collection
	for _, text := range texts {
		all.Add(Read([]byte(text)))
	}
	return all.Matches(least, func() {})
}

func TestWhatCounts(t *testing.T) {
	got := matchesOf(50, "", "# Ask for **leave** early, École.\r\n", "---", "ask for leave\nearly e\u0301cole", "每年最多可以结转五天假期。", "每年最多可以结转十天假期", "early leave for ask")
	if want := []Match{{1, 3, 100}, {4, 5, 75}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoMatchIsMissed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var texts []string
		var sets []map[string]bool
		for range 60 {
			words := make([]string, 1+random.IntN(40))
			for i := range words {
				words[i] = strconv.Itoa(random.IntN(30))
			}
			if len(texts) > 0 && random.IntN(4) > 0 {
				kept := strings.Fields(texts[random.IntN(len(texts))])
				at := random.IntN(len(kept))
				words = slices.Concat(kept[:at], words[:min(len(words), 2)], kept[min(at+random.IntN(6), len(kept)):])
			}
			phrases := map[string]bool{}
			for padded := append([]string{"", ""}, words...); len(padded) >= 3; padded = padded[1:] {
				phrases[strings.Join(padded[:3], " ")] = true
			}
			texts, sets = append(texts, strings.Join(words, " ")), append(sets, phrases)
		}
		percent := func(a, b int) int {
			shared := 0
			for phrase := range sets[a] {
				if sets[b][phrase] {
					shared++
				}
			}
			return 200 * shared / (len(sets[a]) + len(sets[b]))
		}
		least, listed := 50+random.IntN(51), map[int]bool{}
		for _, m := range matchesOf(least, texts...) {
			if listed[m.Earlier], listed[m.Later] = true, true; m.Percent != percent(m.Earlier, m.Later) || m.Percent < least {
				t.Fatalf("%v is %d%% alike, and at least %d%% was asked for", m, percent(m.Earlier, m.Later), least)
			}
		}
		for a := range texts {
			for b := range texts {
				if a != b && !listed[a] && percent(a, b) >= least {
					t.Fatalf("%q is missed, though %d%% like %q", texts[a], percent(a, b), texts[b])
				}
			}
		}
	}
}

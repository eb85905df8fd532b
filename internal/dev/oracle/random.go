package oracle

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

// Pick returns count random choices from a list separated by "|", each with a space before it.
func Pick(random *rand.Rand, count int, list string) (picked string) {
	choices := strings.Split(list, "|")
	for range count {
		picked += " " + OneOf(random, choices...)
	}
	return picked
}

// OneOf returns a random choice.
func OneOf(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// Rounds is how many cases a seeded test tries: the usual number, times LX_TEST_ROUNDS if that is set.
func Rounds(usual int) int {
	times, _ := strconv.Atoi(os.Getenv("LX_TEST_ROUNDS"))
	return usual * max(times, 1)
}

package git

import (
	"strings"
	"testing"
)

func TestBarFitsAndHidesNoChange(t *testing.T) {
	counts := []int{0, 1, 2, 19, 21, 39, 40, 41, 79, 80, 5000}
	for _, added := range counts {
		for _, deleted := range counts {
			for _, most := range []int{added + deleted, 10000} {
				bar := compared{added: added, deleted: deleted}.bar(most)
				plus, minus := strings.Count(bar, "+"), strings.Count(bar, "-")
				exact := plus == added && minus == deleted
				if len(bar) > graphWidth || (plus > 0) != (added > 0) || (minus > 0) != (deleted > 0) || most <= graphWidth && !exact {
					t.Errorf("+%d -%d of at most %d: %q", added, deleted, most, bar)
				}
			}
		}
	}
}

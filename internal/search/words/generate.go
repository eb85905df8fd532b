//go:build ignore

// This program prints simplified.txt, by asking OpenCC's opencc about each character:
//
//	go run generate.go > simplified.txt
//
// Each line is a simplified character and then the others that fold to it.
package main

import (
	"fmt"
	"log"
	"maps"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	var all []string
	for r := rune(0x3400); r <= 0x9fff; r++ {
		all = append(all, string(r))
	}
	folded := slices.Clone(all)
	// The forms of Taiwan and Hong Kong are folded too. The second round follows chains.
	for _, table := range slices.Repeat([]string{"t2s", "tw2s", "hk2s"}, 2) {
		opencc := exec.Command("opencc", "-c", table)
		opencc.Stdin = strings.NewReader(strings.Join(folded, "\n"))
		out, err := opencc.Output()
		if err != nil {
			log.Fatal(err)
		}
		for i, to := range strings.Fields(string(out)) {
			if len(to) == len(all[i]) { // The few outside the basic plane are left alone.
				folded[i] = to
			}
		}
	}
	groups := map[string]string{}
	for i, to := range folded {
		if to != all[i] {
			groups[to] += all[i]
		}
	}
	for _, to := range slices.Sorted(maps.Keys(groups)) {
		fmt.Println(to + groups[to])
	}
}

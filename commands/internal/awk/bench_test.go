package awk

import (
	"strings"
	"testing"
)

func BenchmarkPrograms(b *testing.B) {
	input := strings.Repeat("2025-03-14T09:15:00Z INFO GET /api/v1/items 200 12.5 网关 request served in time\n", 20000)
	for _, program := range []string{
		"END { print NR }", "{ print $2 }", "{ $1 = $1 } 1", "{ sum[$2] += $6 }", "{ for (i = 1; i <= NF; i++) count[tolower($i)]++ }",
		`{ gsub(/[aeiou]/, "#") }`, `{ printf "%-8s %.2f\n", $2, $6 }`, "{ lines[NR] = $0 }",
	} {
		b.Run(program, func(b *testing.B) {
			b.SetBytes(int64(len(input)))
			for b.Loop() {
				runLimited(b.Context(), program, strings.NewReader(input))
			}
		})
	}
}

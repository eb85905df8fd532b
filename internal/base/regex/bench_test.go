package regex

import "testing"

func BenchmarkCompileAndMatch(b *testing.B) {
	for _, pattern := range []string{"deadlock", `^[0-9]+\.[0-9]+$`, `\w+@\w+\.(com|org)`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				re, _ := Compile(pattern, Options{Syntax: Extended})
				if _, err := re.MatchString("write to ann@example.org about the deadlock in 1.25"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package grep

import (
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

const prose = "foo bar\nFoo_bar baz foo\n\n  ab abab a+b\n网关 超时，café CAFÉ\nx-1 x-22 (y)\r\naa\nb\n\tbar.foo\nlast foo"

func bench() oracle.Bench {
	return oracle.Bench{Commands: Commands, Files: oracle.Files{
		"a.txt": prose, "b.md": "one\nfoo two\nthree\nfour\nfive\nab six\n", "empty": "",
		"d/c.md": "bar\nfoo\n", "d/e/f.json": "{\"foo\": 1}\n",
	}}
}

// someOf picks up to most of the flags, each of which may be several words.
func someOf(r *rand.Rand, most int, flags string) (words []string) {
	choices := strings.Split(flags, ", ")
	for range r.IntN(most + 1) {
		words = append(words, strings.Fields(oracle.OneOf(r, choices...))...)
	}
	return words
}

// randomPattern writes an extended pattern from the atoms and some that every dialect has.
func randomPattern(r *rand.Rand, depth int, atoms ...string) string {
	var pattern string
	for range 1 + r.IntN(3) {
		switch kind := r.IntN(10); {
		case kind == 0:
			pattern += oracle.OneOf(r, atoms...)
			continue
		case kind == 1 && depth > 0:
			pattern += "(" + randomPattern(r, depth-1, atoms...) + ")"
		default:
			pattern += oracle.OneOf(r, "a", "b", "foo", "bar", "o", " ", ".", `\w`, `\s`, "[a-c]", "[^a ]", "[[:digit:]]", "[[:alpha:]]", "网", "é", "-")
		}
		pattern += oracle.OneOf(r, "", "", "", "", "*", "+", "?", "{2}", "{1,2}")
	}
	if r.IntN(4) == 0 {
		return pattern + "|" + randomPattern(r, depth, atoms...)
	}
	return pattern
}

func eachSeed(t *testing.T, compare func(r *rand.Rand) bool) {
	t.Parallel()
	failures := 0
	for seed := 0; seed < oracle.Rounds(150) && failures < 8; seed++ {
		if !compare(rand.New(rand.NewPCG(uint64(seed), 1))) {
			failures++
		}
	}
}

func TestGrepPatternsAgreeWithGNU(t *testing.T) {
	toBasic := strings.NewReplacer("(", `\(`, ")", `\)`, "{", `\{`, "}", `\}`, "|", `\|`, "+", `\+`, "?", `\?`)
	eachSeed(t, func(r *rand.Rand) bool {
		syntax, pattern := oracle.OneOf(r, "-E", "-G", "-P"), randomPattern(r, 2, "^", "$", `\b`, `\<`, `\>`, `(a|o)\1`)
		switch syntax {
		case "-G":
			pattern = toBasic.Replace(pattern)
		case "-P":
			pattern = randomPattern(r, 2, "^", "$", `\b`, `\d+?`, `\K`, "(?=o)", "(?<!a)", `(a|o)\g{-1}`, "(?i)", `\p{Han}`, "a++")
		}
		args := append([]string{"grep", syntax, "-e", pattern}, someOf(r, 2, "-ob, -ob, -i, -x, -c")...)
		return oracle.Bench{Commands: Commands}.Compare(t, prose, args...)
	})
}

func TestGrepFlagsAgreeWithGNU(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		args := append([]string{"grep", "-e", oracle.OneOf(r, "foo", "a", "b*", "^$", "zzz", "o\nab", "网", `a\|ab`)}, someOf(r, 5,
			"-i, -v, -w, -x, -c, -l, -L, -o, -q, -s, -b, -n, -H, -h, -T, -Z, -z, -F, -m1, -m2, -m0, -A1, -B2, -C1, -0, -2, --color=always, "+
				"--group-separator=#, --no-group-separator, --include=*.md, --exclude=a*, -d skip, -f empty, -f d/c.md")...)
		return bench().Compare(t, "", append(args, strings.Fields(oracle.OneOf(r, "a.txt", "a.txt b.md", "b.md empty gone d a.txt", "-r d/e"))...)...)
	})
}

// compareRg is Bench.Compare without the times that --stats and --json print.
func compareRg(t *testing.T, b oracle.Bench, args ...string) bool {
	t.Helper()
	if version, _ := exec.Command("rg", "--version").Output(); !strings.HasPrefix(string(version), "ripgrep 15") {
		oracle.Missing(t, "ripgrep 15")
	}
	times := regexp.MustCompile(`[\d.]+ seconds|"elapsed\w*":\{.*?\}|"bytes_searched":\d+|\d+ bytes \w+`)
	args = append([]string{"rg", "--sort=path"}, args...)
	got, want := b.Run(t, "", args...), b.Real(t, "", args...)
	if times.ReplaceAllString(got.Stdout, "") != times.ReplaceAllString(want.Stdout, "") || got.Status != want.Status {
		t.Errorf("%q\n got %v\nwant %v", args, got, want)
		return false
	}
	return true
}

func TestRgPatternsAgreeWithRipgrep(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		pattern := randomPattern(r, 2, "^", "$", `\b`, `\<`, `\d+?`, `\p{Han}`, "(?i)", `[\w&&[^a]]`, "F")
		return compareRg(t, bench(), append(someOf(r, 2, "-c, -i, -S, -w, -x, -n"), "-e", "(?:"+pattern+")[^z]", "-ob", "a.txt")...)
	})
}

func TestRgFlagsAgreeWithRipgrep(t *testing.T) {
	eachSeed(t, func(r *rand.Rand) bool {
		args := append([]string{"-e", oracle.OneOf(r, "foo", "a", "(b)(a)?", "^b$", "zzz", "网", `o\s+\w`, "^.")}, someOf(r, 4,
			"-i, -v, -w, -x, -c, --count-matches, -l, --files-without-match, -o, -q, -b, -n, -N, -H, -I, -0, -F, -m1, -m2, -A1, -B2, -C1, "+
				"--color=always, --heading, -p, --column, --vimgrep, -r <$1>, -M8, -M8 --max-columns-preview, --trim, --passthru, --json, "+
				"--stats, --include-zero, -U, -P, --context-separator=#, -tmd, -Tjson, -g *.txt, -g !d, -d1")...)
		return compareRg(t, bench(), append(args, strings.Fields(oracle.OneOf(r, "a.txt", "a.txt b.md", "b.md empty gone", "."))...)...)
	})
}

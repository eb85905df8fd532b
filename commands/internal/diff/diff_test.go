package diff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lx/internal/base/screen"
	"lx/internal/dev/oracle"
)

var bench = oracle.Bench{Commands: Commands, Files: oracle.Files{
	"a": "int main()\n{\n\tone\ntwo\nthree\n\n4\n5\n6\n7\n8\n9\n10\nCafé 网关 is a rather long line\nsame \nend",
	"b": "int main()\n{\n\tONE\ntwo\nthree\n4\n5\n6\n7\n8\n9\n10\n.\nCafé  网关 is a rather long line\nsame\r\nend\n",
	"c": "x\n\ny\n.\n", "d": "x\ny\n \n", "empty": "", "bin": "a\x00b", "skip": "o*\n",
	"l/a": "1\n", "l/same": "s\n", "l/only": "o\n", "l/sub/f": "f\n", "l/kind": "k\n", "l/名 字": "1\n", "l/gone/f": "g\n", "l/Case": "c\n",
	"r/a": "2\n", "r/same": "s\n", "r/new": "n\n", "r/sub/f": "g\n", "r/kind/": "", "r/名 字": "2\n", "r/case": "c\n",
}}

func TestDiffFormats(t *testing.T) {
	for _, flags := range []string{
		"--normal", "-u", "-U0", "-U1 -p", "-c", "-C1 -F^t", "-p", "-u -1", "-e", "-n", "-q", "-qw", "-s",
		"-i", "-w", "-b", "-Z", "-E", "-B", "-wB", "-uB", "-U1 -I^$ -Ine", "--strip-trailing-cr", "-t", "-T", "-uT", "-u --suppress-blank-empty", "-DX", "-u -c", "-Ux", "-d",
		"--color=always", "-u --color=always", "-c --color=always",
		"--unchanged-line-format= --old-line-format=-%3dn:%L --new-line-format=+%l%c'\\012'", "--changed-group-format=%df-%dL%(n=1?:s)%%%> --unchanged-group-format=",
		"--changed-group-format=%(n=N?%(1=n?a%c':'b:c%c')'):%<)d%(N=0?e:)",
	} {
		for _, files := range []string{"a b", "c d", "empty c", "a a"} {
			bench.Compare(t, "", strings.Fields("diff -Lx -Ly "+flags+" "+files)...)
		}
	}
}

func TestSideBySide(t *testing.T) {
	words := func(text string) (rows [][]string) {
		for row := range strings.SplitSeq(screen.Unstyled(text), "\n") {
			rows = append(rows, strings.Fields(row))
		}
		return rows
	}
	for _, flags := range []string{"-y", "-yt", "-y --left-column", "-y --suppress-common-lines", "-yB", "-y --color=always"} {
		for _, files := range []string{"c d", "d c", "empty c", "a a", "-w a b", "-w b a"} {
			args := strings.Fields("diff " + flags + " " + files)
			got, want := bench.Run(t, "", args...), bench.Real(t, "", args...)
			if got.Status != want.Status || !slices.EqualFunc(words(got.Stdout), words(want.Stdout), slices.Equal) {
				t.Errorf("%s: got\n%s\nwant\n%s", args, got.Stdout, want.Stdout)
			}
		}
	}
}

func TestSideBySideShowsAsMuchAsGNU(t *testing.T) {
	b := oracle.Bench{Commands: Commands, Files: oracle.Files{"l": strings.Repeat("l", 99) + "\n", "r": strings.Repeat("r", 99) + "\n"}}
	for width := 1; width < 140; width++ {
		b.Compare(t, "", "diff", []string{"-y", "-yt", "-y"}[width%3], fmt.Sprint("-W", width), "l", "r")
	}
}

func TestSideBySideFitsAndLinesUp(t *testing.T) {
	b := oracle.Bench{Commands: Commands, Files: oracle.Files{
		"l": "a\tb\r\n" + strings.Repeat("网", 80) + "\n\n", "r": strings.Repeat("x", 150) + "\n\ty\n中\n",
	}}
	for width := gutter; width < 140; width++ {
		marks := map[int]int{}
		for row := range strings.Lines(b.Run(t, "", "diff", []string{"-y", "-yt"}[width%2], fmt.Sprint("-W", width), "l", "r").Stdout) {
			column := 0
			for _, r := range strings.TrimSuffix(row, "\n") {
				switch r {
				case '\t':
					column += 8 - column%8
					continue
				case '|':
					marks[column]++
				}
				column += screen.RuneWidth(r)
			}
			if column > width || strings.Contains(row, "\r") {
				t.Errorf("-W%d: %q does not fit", width, row)
			}
		}
		if !slices.Equal(slices.Collect(maps.Values(marks)), []int{3}) {
			t.Errorf("-W%d: the marks are in columns %v", width, marks)
		}
	}
}

func TestOperands(t *testing.T) {
	for _, line := range []string{
		"diff l r", "diff -r l r", "diff l r -rN", "diff -rP l/ r/", "diff -rqs l r", "diff -rs l l", "diff -q a l/a", "diff -r -x s* --exclude=a l r", "diff -X skip l r", "diff -S new l r", "diff --ignore-file-name-case l r",
		"diff a l", "diff l b", "diff - c", "diff - -", "diff - l", "diff a nope", "diff -N c nope", "diff -N no nope", "diff -N nope l", "diff a bin", "diff -a c bin", "diff a", "diff a b c", "diff --from-file=c d empty",
		"cmp a b", "cmp -b a b", "cmp -l c d", "cmp -lb a b", "cmp -s a b", "cmp -s a nope", "cmp a nope", "cmp a a", "cmp empty a", "cmp c", "cmp -n2 c d", "cmp -i3:2 c d", "cmp c d 3 2", "cmp a l", "cmp -ls a b",
	} {
		bench.Compare(t, "x\n", strings.Fields(line)...)
	}
}

// randomPair is a page of paragraphs, and the same after some edits.
func randomPair(r *rand.Rand) (old, edited string) {
	paragraphs := func(count int) (lines []string) {
		for range count {
			lines = append(lines, []string{"\n", "\n", "```\n", fmt.Sprintln("text", r.IntN(1000)), fmt.Sprintln("item", r.IntN(1000)), fmt.Sprintln("row", r.IntN(1000))}[r.IntN(6)])
		}
		return lines
	}
	lines := paragraphs(r.IntN(60))
	old = strings.Join(lines, "")
	for range 1 + r.IntN(4) {
		at := r.IntN(len(lines) + 1)
		end := min(at+r.IntN(5), len(lines))
		moved := slices.Clone(lines[at:end])
		if lines = slices.Replace(lines, at, end, paragraphs(r.IntN(5))...); r.IntN(5) == 0 {
			lines = slices.Insert(lines, r.IntN(len(lines)+1), moved...)
		}
	}
	return old, strings.Join(lines, "") + []string{"", "", "", "end"}[r.IntN(4)]
}

// changedLines counts the deleted and added lines of a diff in the normal format.
func changedLines(diff string) int { return strings.Count(diff, "\n<") + strings.Count(diff, "\n>") }

func TestRandomEdits(t *testing.T) {
	const pairs = 400
	r := rand.New(rand.NewPCG(3, 4))
	for i := range pairs {
		old, edited := randomPair(r)
		b := oracle.Bench{Commands: Commands, Files: oracle.Files{"old": old, "new": edited}}
		args := []string{"diff", []string{"--normal", "-u", "-c", "-U0", "-C1"}[i%5], "-Lold", "-Lnew", "old", "new"}
		got, want := b.Run(t, "", args...).Stdout, b.Real(t, "", args...).Stdout
		if i%5 == 0 && changedLines(got) > changedLines(want) {
			t.Errorf("%q to %q: got\n%swhich is longer than\n%s", old, edited, got, want)
		}
		if applied := b.Real(t, got, "patch", "old"); applied.Files["old"] != edited {
			t.Fatalf("GNU patch does not apply\n%s\n%v", got, applied)
		}
		if forth, back := b.Run(t, got, "patch", "old"), b.Run(t, got, "patch", "-R", "new"); forth.Files["old"] != edited || back.Files["new"] != old {
			t.Fatalf("%s\ndoes not round-trip: %v, %v", got, forth, back)
		}
		if i%5 == 1 || i%5 == 2 {
			b.Files["old"] = strings.Replace("top\n"+old, "text", "other", r.IntN(4))
			b.Compare(t, want, "patch", "old")
		}
	}
}

package diff

import (
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

const change = "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@ head\n 1\n-2\n+two\n 3\n"

var patches = []string{
	change,
	change + "@@ -4,3 +4,4 @@\n 5\n+new\n 6\n 7\n",
	change + "@@ -5,3 +5,2 @@\n 5\n-nope\n 7\n",
	strings.ReplaceAll(change, "\n", "\r\n"),
	"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n 1\n-two\n+2\n 3\n",
	"--- a/f\n+++ b/f\n@@ -2,3 +2,3 @@\n x\n-3 \n+three\n 4\n",
	"--- a/nope\n+++ b/nope\n@@ -1 +1 @@\n-a\n+b\n",
	"--- /dev/null\n+++ b/n/ew\n@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n",
	"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n",
	"--- a/d/g\n+++ /dev/null\n@@ -1 +0,0 @@\n-g\n",
	"--- a/d/g\t2020-01-01 00:00:00.0 +0000\n+++ b/d/g\t1970-01-01 00:00:00.0 +0000\n@@ -1 +0,0 @@\n-g\n",
	"diff --git a/d/g b/h\nsimilarity index 100%\nrename from d/g\nrename to h\ndiff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\ndiff --git a/f b/f\n" + change,
	"*** a/f\n--- b/f\n***************\n*** 1,3 ****\n  1\n! 9\n  3\n--- 1,3 ----\n  1\n! two\n  3\n",
	"garbage\n", "",
}

func TestPatch(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"f": "1\n2\n3\n4\n5\n6\n7\n8\n", "d/g": "g\n", "p": change}}
	for _, text := range patches {
		for _, flags := range []string{"", "-R", "-N", "-t", "-f", "-s", "--dry-run", "-l -F0", "-r- --no-backup-if-mismatch"} {
			bench.Compare(t, text, strings.Fields("patch -p1 "+flags)...)
		}
	}
	for _, flags := range []string{"", "-p0", "-p5", "-b", "-b -z.old", "-o out", "-o -", "f p", "-i p", "-i nope", "-d d", "-d nope", "-r rej d/g"} {
		bench.Compare(t, change, strings.Fields("patch "+flags)...)
	}
	for _, text := range []string{"2c2\n< 2\n---\n> two\n8a9\n> 9\n", "@@ -1,2 +1,2 @@\n 1\nwhat\n", "@@ -1,9 +1,9 @@\n-1\n+one\n", "@@ -1 +1 @@\n-1\n+one", "@@ -1,2 +1 @@\n 1\n-2", "@@\n-1\n+one\n"} {
		bench.Compare(t, text, "patch", "f")
	}
}

func TestPatchThatEndsEarly(t *testing.T) {
	const old = "1\n2\n3\n4\n5\n\n\n8\n"
	const start = "@@ -1,7 +1,7 @@\n 1\n 2\n 3\n-4\n"
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"f": old}}
	for rest, applies := range map[string]bool{"+four\n 5\n": true, "+four\n 5": true, "+four\n": true, "+fo": false, "": false, "+four\n-5": false} {
		want, status := old, 2
		if applies {
			want, status = strings.Replace(old, "4", "four", 1), 0
		}
		if got := bench.Run(t, start+rest, "patch", "f"); got.Files["f"] != want || got.Status != status {
			t.Errorf("ending in %q: %v, leaving %q", rest, got, got.Files["f"])
		}
	}
}

func TestAnAdditionIsNotAppliedTwice(t *testing.T) {
	const applied = "a\nb\n\nnew\n\nc\nd\n\n\ne\nf\n"
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"f": applied}}
	got := bench.Run(t, "@@ -1,6 +1,7 @@\n a\n b\n \n+new\n \n c\n d\n", "patch", "-N", "f")
	if got.Files["f"] != applied || !strings.Contains(got.Stdout, "previously applied") {
		t.Errorf("%v, leaving %q", got, got.Files["f"])
	}
}

func FuzzPatch(f *testing.F) {
	for _, text := range patches {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"f": "1\n2\n3\n"}}
		if got := bench.Run(t, text, "patch", "-t", "f"); !slices.Contains([]int{0, 1, 2}, got.Status) || strings.Contains(got.Stderr, "runtime error") {
			t.Error(got)
		}
	})
}

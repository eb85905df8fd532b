package merge_test

import (
	"strings"
	"testing"

	"lx/kb/merge"
)

func TestALineEditKeepsToItsContext(t *testing.T) {
	lines := func(text string) []byte { return []byte(strings.ReplaceAll(text, "/", "\n") + "\n") }
	const records = "{/ on/ id a/}/{/ on/ id b/}"
	for name, c := range map[string]struct{ base, ours, theirs, want string }{ // An empty want is a conflict.
		"other lines":      {"a:/ p/ q/b:/ p/ q", "a:/ p/ q/b:/ x/ q", "a:/ p/ q/b:/ p/ y", "a:/ p/ q/b:/ x/ y"},
		"swapped keys":     {"a:/ p/b:/ p", "a:/ p/b:/ x", "b:/ p/a:/ p", ""},
		"replaced section": {"[a]/p/[b]/q", "[a]/p/[b]/x", "[a]/p/[c]/q", ""},
		"section between":  {"[a]/q/p", "[a]/q/x", "[a]/q/[c]/p", ""},
		"section before":   {"[a]/p", "[a]/x", "[c]/p/[a]/p", "[c]/p/[a]/x"},
		"replaced label":   {"a/p/b/p", "a/p/b/x", "a/p/c/p", ""},
		"record after":     {"a/p/b/p", "a/p/b/x", "a/p/b/p/c/p", "a/p/b/x/c/p"},
		"equal lines":      {"p/p/p/p/p", "x/p/x/p/p", "p/y/p/p/p", "x/y/x/p/p"},
		"one equal gone":   {"p/p/p", "x/p/p", "p/p", ""},
		"record before":    {records, "{/ off/ id a/}/{/ on/ id b/}", "{/ on/ id c/}/" + records, ""},
		"swapped records":  {records, "{/ off/ id a/}/{/ on/ id b/}", "{/ on/ id b/}/{/ on/ id a/}", ""},
		"moved by both":    {"a/b/c/d/e/f", "b/c/d/a/e/f", "b/c/d/e/f/a", ""},
	} {
		for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
			got, err := merge.File("f.txt", lines(c.base), lines(sides[0]), lines(sides[1]))
			if (err != nil) != (c.want == "") || err == nil && string(got) != string(lines(c.want)) {
				t.Errorf("%s, with ours %q: got %q, %v", name, sides[0], got, err)
			}
		}
	}
}

func TestATableThatBothEditKeepsItsSpelling(t *testing.T) {
	const base = "\uFEFFk  |v\r\n---|---\r\na  |*p*\r\nb  |_p_"
	ours, theirs := strings.NewReplacer("*p*", "*x*"), strings.NewReplacer("_p_", "_y_")
	got, err := merge.File("f.md", []byte(base), []byte(ours.Replace(base)), []byte(theirs.Replace(base)))
	if want := theirs.Replace(ours.Replace(base)); string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALineThatLosesItsNewPlaceKeepsItsOld(t *testing.T) {
	const base = "first line\nsecond line\nthird line\nfourth line\nthe line that moves\nlast line\n"
	const ours = "our first line\nthe line that moves\nsecond line\nthird line\nfourth line\nlast line\n"
	const theirs = "their first line\nsecond line\nthird line\nfourth line\nthe line that moves\nlast line\n"
	if got, err := merge.Reconcile("a.txt", []byte(base), []byte(ours), []byte(theirs), merge.Theirs); err != nil || string(got) != theirs {
		t.Errorf("got %q, %v", got, err)
	}
}

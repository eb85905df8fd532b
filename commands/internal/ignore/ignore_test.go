package ignore

import "testing"

func TestRules(t *testing.T) {
	for _, c := range []struct {
		rules, path string
		isDir       bool
		want        Verdict
	}{
		{"*.log", "a/b.log", false, Listed},
		{"*.log\n!b.*\r\n", "a/b.log", false, Negated},
		{"/b.log", "a/b.log", false, Unlisted},
		{"a/*.log", "a/b/c.log", false, Unlisted},
		{"a/**/c.log", "a/c.log", false, Listed},
		{"a/**", "a", true, Unlisted},
		{"a/**", "a/b/c", false, Listed},
		{"build/", "x/build", false, Unlisted},
		{"build/", "x/build", true, Listed},
		{"*.{md,m{d,}x}", "页.mdx", false, Listed},
		{"# a\n[a\n\\#b", "#b", false, Listed},
	} {
		var rules Rules
		rules.AddFile([]byte(c.rules), false)
		if got := rules.Judge(c.path, c.isDir); got != c.want {
			t.Errorf("%q on %q: got %d, want %d", c.rules, c.path, got, c.want)
		}
	}
}

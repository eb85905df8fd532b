package glob

import "testing"

// The answers are those of GNU find's -name and -iname.
func TestWhereNamesDifferFromTheShell(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		exact, folded bool
	}{
		{`a\`, `a\`, false, false},
		{`*\`, `a\`, false, false},
		{`*\\`, `a\`, true, true},
		{`[A-z]*`, "_index", true, false},
		{`[A-z]*`, "Index", true, true},
		{`[a-Z]`, "B", false, true},
		{`[[:upper:]]`, "a", false, false},
		{`[[:upper:]]`, "A", true, true},
	} {
		if exact, folded := Compile(c.pattern, false)(c.name), Compile(c.pattern, true)(c.name); exact != c.exact || folded != c.folded {
			t.Errorf("%s against %s gave %v, and %v in any case", c.pattern, c.name, exact, folded)
		}
	}
}

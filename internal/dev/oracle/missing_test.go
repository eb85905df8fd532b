package oracle

import (
	"os"
	"runtime"
	"testing"
)

// ending records how a test was first told to end.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Fatalf(string, ...any) { e.end("failed") }
func (e *ending) Skipf(string, ...any)  { e.end("skipped") }

func (e *ending) end(how string) {
	if e.how == "" {
		e.how = how
	}
}

func TestAMissingToolFailsOnlyInCI(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere every comparison is skipped")
	}
	for _, c := range []struct{ ci, program, want string }{
		{"", "no-such-tool", "skipped"},
		{"false", "no-such-tool", "skipped"},
		{"true", "no-such-tool", "failed"},
		{"true", os.Args[0], ""},
	} {
		t.Setenv("CI", c.ci)
		test := &ending{TB: t}
		Need(test, c.program)
		if test.how != c.want {
			t.Errorf("CI=%s, %s: got %q, want %q", c.ci, c.program, test.how, c.want)
		}
	}
}

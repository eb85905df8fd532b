package profile_test

import (
	"context"
	"strings"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
)

// newHome gives a test drafts and a cache of its own.
func newHome(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "AppData", "LocalAppData", "HOME"} {
		t.Setenv(name, dir)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// user is a shell over a source.
type user struct {
	t *testing.T
	*session.Session
}

func open(t *testing.T, options source.Options) user {
	t.Helper()
	s, err := session.Open(t.Context(), session.Options{Source: options, Limits: shell.DefaultLimits(), NoSkills: true})
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return user{t, s}
}

func (u user) try(ctx context.Context, script string) (output string, ok bool) {
	var out strings.Builder
	status := u.Run(ctx, shell.Script{Text: "{ " + script + "\n} 2>&1", Stdout: &out, Stderr: &out})
	return out.String(), status == 0
}

func (u user) run(script string) string {
	u.t.Helper()
	output, ok := u.try(u.t.Context(), script)
	if !ok {
		u.t.Fatalf("%s failed:\n%s", script, output)
	}
	return output
}

func (u user) prints(script, want string) {
	u.t.Helper()
	if got := u.run(script); got != want {
		u.t.Fatalf("%s\ngot  %.500q\nwant %.500q", script, got, want)
	}
}

func (u user) fails(script string, words ...string) string {
	u.t.Helper()
	output, ok := u.try(u.t.Context(), script)
	for _, word := range words {
		if ok || !strings.Contains(output, word) {
			u.t.Fatalf("%s must fail with %q, but succeeded: %v, with:\n%s", script, word, ok, output)
		}
	}
	return output
}

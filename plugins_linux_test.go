package lx_test

import (
	"errors"
	"strings"
	"testing"

	"lx"
	"lx/internal/app/plugins"
	"lx/internal/app/plugins/sandbox"
	"lx/internal/dev/oracle"
	"lx/shell"
)

func TestAGoProgramGetsPluginsOnlyIfItAsks(t *testing.T) {
	oracle.Need(t, "bwrap", "perl")
	for _, kind := range []string{"STATE", "CACHE", "CONFIG"} {
		t.Setenv("XDG_"+kind+"_HOME", t.TempDir())
	}
	if err, ok := errors.AsType[*sandbox.UnavailableError](plugins.Check(t.Context())); ok {
		t.Skip(err)
	}
	check(t, must(plugins.Default().Plan("perl", plugins.Grants{}, nil)).Add(t.Context(), func(string) {}))
	for asks, want := range map[bool]string{false: "", true: "42"} {
		s := must(lx.Open(t.Context(), lx.Folder(t.TempDir()), lx.Options{Plugins: asks}))
		var out strings.Builder
		if s.Run(t.Context(), shell.Script{Text: "perl -e 'print 6*7'", Stdout: &out}); out.String() != want {
			t.Errorf("asking %v: got %q", asks, &out)
		}
		check(t, s.Close())
	}
}

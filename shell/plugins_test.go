package shell_test

import (
	"context"
	"strings"
	"testing"

	"lx/commands/command"
	"lx/shell"
)

func TestPluginsAreLookedUpLazilyAndHideNothing(t *testing.T) {
	lookups := 0
	named := func(name string) *command.Command {
		return &command.Command{Name: name, New: func() command.Program {
			return command.Func(func(_ context.Context, c *command.Call) error { c.Out.Println("plugin"); return nil })
		}}
	}
	sh, err := shell.New(shell.Plugins(func() []*command.Command {
		lookups++
		return []*command.Command{named("cat"), named("extra")}
	}))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if sh.Run(t.Context(), shell.Script{Text: "echo hi | cat | /bin/cat; which cat", Stdout: &out}); lookups > 0 {
		t.Errorf("%d lookups for built-in commands", lookups)
	}
	sh.Run(t.Context(), shell.Script{Text: "extra; ls /bin | grep -cx -e cat -e extra", Stdout: &out})
	if want := "hi\n/usr/bin/cat\nplugin\n2\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

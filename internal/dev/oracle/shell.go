package oracle

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"lx/commands/command"
)

// listShell runs the commands of a Bench, with no interpreter.
type listShell struct {
	bench  Bench
	parent command.Process
}

func (s listShell) Exec(ctx context.Context, child command.Child) (int, error) {
	process := s.parent
	process.Stdin = cmp.Or(child.Stdin, process.Stdin)
	process.Stdout = cmp.Or(child.Stdout, process.Stdout)
	process.Stderr = cmp.Or(child.Stderr, process.Stderr)
	process.FS = process.FS.WithContext(ctx).WithDir(cmp.Or(child.Dir, "."))
	if child.Env != nil {
		env := Env{}
		for _, pair := range child.Env {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		process.Env = env
	}
	if process.Shell = s.bench.Shell; process.Shell == nil {
		process.Shell = listShell{s.bench, process}
	}
	for _, cmd := range s.bench.Commands {
		if cmd.Name == child.Args[0] || slices.Contains(cmd.Aliases, child.Args[0]) {
			return cmd.Invoke(ctx, process, child.Args), nil
		}
	}
	return 127, fs.ErrNotExist
}

package list

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/commands/internal/find"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

// listed keeps its listings, so that a benchmark times the command and not the file system.
type listed struct {
	afero.Fs
	dirs map[string][]fs.DirEntry
}

func (l listed) ReadDir(name string) (_ []fs.DirEntry, err error) {
	if l.dirs[name] == nil {
		l.dirs[name], err = vfs.ReadDir(l.Fs, name)
	}
	return slices.Clone(l.dirs[name]), err
}

func BenchmarkListing(b *testing.B) {
	for _, shape := range []struct{ files, levels int }{{5000, 1}, {50000, 1}, {10000, 100}} {
		files := oracle.Files{}
		for i := range shape.files {
			files[fmt.Sprintf("%spage-number-%d.mdx", strings.Repeat("d/", i%shape.levels), i)] = ""
		}
		source, table := listed{vfs.NewMemory(vfs.NewQuota(1 << 30)), map[string][]fs.DirEntry{}}, vfs.NewTable()
		if err := errors.Join(files.WriteTo(source), table.Mount("/kb", source)); err != nil {
			b.Fatal(err)
		}
		process := command.Process{Stdout: io.Discard, Stderr: io.Discard, FS: table.View(b.Context(), "/kb"), Env: oracle.Env{}, Memory: vfs.NewQuota(1 << 30)}
		all := slices.Concat(Commands, find.Commands)
		for _, line := range []string{"ls -R", "ls -lR", "ls -CR", "tree", "find . -name *7.mdx", "fd 7"} {
			args := oracle.Words(line)
			cmd := all[slices.IndexFunc(all, func(cmd *command.Command) bool { return cmd.Name == args[0] })]
			b.Run(fmt.Sprintf("%dx%d/%s", shape.files, shape.levels, line), func(b *testing.B) {
				for b.Loop() {
					if status := cmd.Invoke(b.Context(), process, args); status != 0 {
						b.Fatal(status)
					}
				}
			})
		}
	}
}

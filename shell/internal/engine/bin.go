package engine

import (
	"context"
	"io/fs"
	"syscall"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/commands/option"
	"lx/vfs"
)

// programDirectory is /bin: an empty executable file for each command.
type programDirectory struct {
	vfs.Unwritable
	machine *Machine
}

func (programDirectory) Name() string { return "commands" }

func (d programDirectory) Stat(name string) (fs.FileInfo, error) {
	switch base := vfs.Clean(name)[1:]; {
	case base == "":
		return &vfs.Info{FileName: "bin", FileSize: vfs.DirSize, FileMode: fs.ModeDir | 0o755}, nil
	case d.machine.command(base) != nil:
		return &vfs.Info{FileName: base, FileMode: 0o755}, nil
	}
	return nil, vfs.Fail("stat", name, syscall.ENOENT)
}

func (d programDirectory) ReadDir(name string) (entries []fs.DirEntry, err error) {
	if info, err := d.Stat(name); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, vfs.Fail("readdir", name, syscall.ENOTDIR)
	}
	for _, base := range d.machine.programNames() {
		entries = append(entries, &vfs.Info{FileName: base, FileMode: 0o755})
	}
	return entries, nil
}

func (d programDirectory) Open(name string) (afero.File, error) {
	info, err := d.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return vfs.OpenDir(d, name, info), nil
	}
	return vfs.OpenBytes(name, info, nil), nil
}

func (d programDirectory) OpenFile(name string, flag int, _ fs.FileMode) (afero.File, error) {
	return vfs.OpenReadOnly(d, name, flag)
}

type which struct{ all, silent bool }

func (w *which) Flags(set *option.Set) {
	set.Bool(&w.all, "-a", "print every match")
	set.Bool(&w.silent, "-s", "print nothing")
}

func (w *which) Run(_ context.Context, c *command.Call) error {
	c.Status = statusOf(len(c.Args) > 0)
	for _, name := range c.Args {
		found := c.Shell.(*process).search(name, true)
		if len(found) == 0 {
			c.Status = 1
		}
		for i, file := range found {
			if !w.silent && (i == 0 || w.all) {
				c.Out.Println(file)
			}
		}
	}
	return nil
}

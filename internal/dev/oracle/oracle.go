// Package oracle compares built-in commands with the real tools, for tests.
//
//	bench := oracle.Bench{Commands: text.Commands, Files: oracle.Files{"a": "b\na\n"}}
//	bench.Compare(t, "", "sort", "-r", "a")
//
// A comparison is skipped where the real tool is absent, unless CI=true: see [Missing].
package oracle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/vfs"
)

// Files maps relative paths to contents. A path that ends in a slash is a directory.
type Files map[string]string

// Result is what a run printed and left behind.
type Result struct {
	Stdout, Stderr string
	Status         int
	// Notes is lx's own remarks.
	Notes string
	Files Files
}

// Bench is a directory of files in which commands run. Each run starts from a fresh copy.
type Bench struct {
	Commands []*command.Command
	Files    Files
	// RealNames maps a command to its name on this machine, such as awk to gawk.
	RealNames map[string]string
	// Unordered compares output as sorted lines, for walks.
	Unordered bool
	// Shell runs children. By default it knows only Commands.
	Shell command.Shell
	// Wording compares the text of error messages too.
	Wording bool
	// Mount, unless nil, is where ours run, and Folder, unless empty, where the real
	// tools do, in place of Files. Neither is reset or compared after a run.
	Mount  afero.Fs
	Folder string
}

const timeout = time.Minute

var environment = Env{"LC_ALL": "C.UTF-8", "TZ": "UTC", "HOME": "/home/user"}

// Env is a command.Environ.
type Env map[string]string

// Lookup returns a variable.
func (e Env) Lookup(name string) (string, bool) {
	value, ok := e[name]
	return value, ok
}

// All yields the variables.
func (e Env) All() iter.Seq2[string, string] { return maps.All(e) }

// Compare fails the test unless ours and the real tool agree on standard
// output, exit status, whether an error was printed, and the files left.
func (b Bench) Compare(t testing.TB, stdin string, args ...string) bool {
	t.Helper()
	want, got := b.Real(t, stdin, args...), b.Run(t, stdin, args...)
	if b.Unordered {
		want.Stdout, got.Stdout = sortLines(want.Stdout), sortLines(got.Stdout)
	}
	same := got.Stdout == want.Stdout && got.Status == want.Status && (got.Stderr == "") == (want.Stderr == "")
	if same = same && (!b.Wording || got.Stderr == want.Stderr); !same {
		t.Errorf("%q on %.300q\nreal: %s\nours: %s", args, stdin, want, got)
	} else if same = maps.Equal(got.Files, want.Files); !same {
		t.Errorf("%q left other files\nreal: %.200q\nours: %.200q", args, want.Files, got.Files)
	}
	return same
}

func (r Result) String() string {
	return fmt.Sprintf("status %d, stdout %.600q, stderr %.300q", r.Status, r.Stdout, r.Stderr)
}

func sortLines(text string) string {
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}

// Run runs one of our commands in /kb, with /tmp beside it.
func (b Bench) Run(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	quota, table := vfs.NewQuota(512<<20), vfs.NewTable()
	memory := vfs.NewMemory(quota)
	check(t, errors.Join(b.Files.WriteTo(memory), table.Mount("/kb", cmp.Or[afero.Fs](b.Mount, memory)), table.Mount("/tmp", vfs.NewMemory(quota))))
	var stdout, stderr, notes bytes.Buffer
	shell := listShell{b, command.Process{
		Stdin: struct{ io.Reader }{strings.NewReader(stdin)}, Stdout: &stdout, Stderr: &stderr, Notes: &notes,
		FS: table.View(ctx, "/kb"), Env: environment, Memory: quota, StdinPiped: stdin != "",
	}}
	status, err := shell.Exec(ctx, command.Child{Args: args})
	check(t, err)
	return Result{stdout.String(), stderr.String(), status, notes.String(), Snapshot(t, memory)}
}

// Real runs the real tool.
func (b Bench) Real(t testing.TB, stdin string, args ...string) Result {
	t.Helper()
	name := args[0]
	if real, ok := b.RealNames[name]; ok {
		name = real
	}
	Need(t, name)
	dir, err := os.MkdirTemp("", "oracle")
	check(t, err)
	defer os.RemoveAll(dir)
	folder := afero.NewBasePathFs(afero.NewOsFs(), dir)
	check(t, b.Files.WriteTo(folder))
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = cmp.Or(b.Folder, dir), &stdout, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range environment {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode(), Files: Snapshot(t, folder)}
}

// WriteTo creates the files in fsys.
func (f Files) WriteTo(fsys afero.Fs) error {
	for name, content := range f {
		dir, base := path.Split("/" + name)
		err := fsys.MkdirAll(dir, 0o755)
		if err == nil && base != "" {
			err = afero.WriteFile(fsys, dir+base, []byte(content), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Snapshot reads every file and directory of fsys.
func Snapshot(t testing.TB, fsys afero.Fs) Files {
	t.Helper()
	files := Files{}
	check(t, afero.Walk(fsys, "/", func(name string, info fs.FileInfo, err error) error {
		switch name = filepath.ToSlash(name); {
		case err != nil || name == "/":
			return err
		case info.IsDir():
			files[name[1:]+"/"] = ""
			return nil
		}
		data, err := afero.ReadFile(fsys, name)
		files[name[1:]] = string(data)
		return err
	}))
	return files
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package grep

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

// awkward holds files as people save them, and some that are not text.
func awkward() oracle.Bench {
	var long strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&long, "line %d\n", i)
	}
	return oracle.Bench{Commands: Commands, Files: oracle.Files{
		"bin": "foo 1\nbar\x00foo 2\nfoo 3\n", "bad": "foo 1\nfoo \xff\nfoo 3\n", "bom": "\uFEFFfoo\r\nbar\r\n",
		"utf16": "\xff\xfef\x00o\x00o\x00\n\x00", "gbk": "\xcd\xf8\xb9\xd8 foo\n", "records": "a\nfoo\x00b\nc\x00",
		"long": long.String(), "wide": strings.Repeat("x", 200_000) + "foo\nfoo\n", "words": "line 7\nline 29999\nzz\nline 123\nline 1234\n",
		"页 面/a.md": "foo\n", "页 面/b.txt": "foo\n",
	}}
}

func TestGrepOnAwkwardFiles(t *testing.T) {
	t.Parallel()
	b := awkward()
	b.Unordered = true
	for _, line := range []string{
		"foo bin bad bom utf16 gbk", "-c foo bin bad", "-a -n foo bin bad", "-I foo bin bad", "-IL foo bin", "-Ic foo bin", "-o foo bad bin",
		"-c ^foo.$ bom", "-c foo.$ bad", "-z foo$ records", "-zc ^foo records", "-Pzo (?m)^foo$ records", "-Pzo (?s)b.c records",
		"-n -B3 -A2 000$ long", "-nb -B25000 29999 long", "-c -v 1 long", "-nv -B1 -m3 [0-8] long", "-nb foo wide", "-cf words long", "-nwFf words long",
		"-rl foo --include=*.md", "-rc foo --exclude-dir=页* --exclude=b* --include=bom", "-rl foo --exclude-from=words .", "-r foo bom",
		"-E a{1 bom", "-E a{2,1} bom", "-E (|foo) bom", "-E ) bom", "[:alpha:] bom", "[[:nope:]] bom", `\(a bom`, `a\{40000\} bom`, "-e", "-f gone bom",
	} {
		b.Compare(t, "", append([]string{"grep"}, strings.Fields(line)...)...)
	}
	b.Compare(t, "a\nfoo\n", "grep", "-H", "--label=in", "foo", "-", "bom")
	b.Compare(t, "a|b\nb\n", "fgrep", "a|b")
}

func TestRgOnAwkwardFiles(t *testing.T) {
	t.Parallel()
	b := awkward()
	for _, line := range []string{
		"^foo .", "foo bin bad", "--binary ^foo .", "-c foo . bin", "-a foo bin", "--files-without-match zzz .", "-E gbk 网关 gbk", "-E none -c ^foo bom",
		"--crlf foo$ bom", "--null-data ^foo records", "-n -B3 -A2 000$ long", "-Unb 999\\nline.2 long", "-cf words long", "--json foo bad",
		"--no-unicode -c foo.+ bad", "--max-filesize 1K -l line .", "--sortr path -l foo .", "--stop-on-nonmatch -n 1 long",
		"-r [${1}x$$$n$9$] (f)(?P<n>o) bom", "--colors match:bg:0,1,2 --colors line:none --colors path:style:underline -pH foo bom",
		"--type-add w:w* -tw --files", "--type-list", "--iglob *.MD --files", "-g {bin,页*/*.txt} --files", "--engine auto f(?=o) bom",
		"( bom", "a{ bom", "a\\nb bom", "-tnope a", "-g [ a", "-F -e . -e foo( bom", "--field-match-separator \\t -n foo bom",
	} {
		compareRg(t, b, strings.Fields(line)...)
	}
}

func TestRgFollowsIgnoreFiles(t *testing.T) {
	t.Parallel()
	b := oracle.Bench{Commands: Commands, Files: oracle.Files{
		".ignore": "*.log\n!.seen\n/top\n", ".gitignore": "loose\n", "loose": "", ".seen": "", ".hidden.md": "", "top": "", "a.log": "", "extra": "kept\n",
		"repo/.git/info/exclude": "private\n", "repo/.gitignore": "build/\ndocs/**/*.tmp\n", "repo/.rgignore": "!keep.log\n",
		"repo/top": "", "repo/keep.log": "", "repo/private": "", "repo/build/x": "", "repo/docs/a/b.tmp": "", "repo/docs/kept": "", "repo/docs/c.log": "",
	}}
	for _, line := range []string{
		"", "./repo", "repo/build", "--hidden", "-u", "-uu", "--no-ignore-vcs", "--no-ignore-dot", "--no-ignore-exclude", "--no-require-git",
		"--no-ignore-parent repo", "-g *.log", "-g !repo", "-g repo/docs/** .", "-tmd", "--ignore-file extra", "-d1", "-d0 repo",
	} {
		compareRg(t, b, append(strings.Fields(line), "--files")...)
	}
}

// remote is a mount with an index, one binary attachment and one page that fails.
type remote struct {
	afero.Fs
	opens   *atomic.Int64
	narrows *atomic.Int64
}

type attachment struct{ fs.DirEntry }

func (attachment) Opaque() bool { return true }

func (r remote) Cold(string) bool { return true }

func (r remote) Narrow(string, vfs.Query) afero.Fs {
	r.narrows.Add(1)
	return r
}

func (r remote) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := vfs.ReadDir(r.Fs, name)
	entries[0] = attachment{entries[0]}
	return entries, err
}

func (r remote) Open(name string) (afero.File, error) {
	if r.opens.Add(1); name == "/1999" {
		return nil, vfs.Fail("open", name, syscall.EIO)
	}
	return r.Fs.Open(name)
}

// runRemote runs a command line over a thousand pages, and returns its status and all that it said.
func runRemote(t *testing.T, stdout io.Writer, line string) (mount remote, status int, said string) {
	mount = remote{vfs.NewMemory(nil), new(atomic.Int64), new(atomic.Int64)}
	files := oracle.Files{}
	for i := 1000; i < 2000; i++ {
		files[fmt.Sprint(i)] = strings.Repeat("the page\n", 20)
	}
	table := vfs.NewTable()
	if err := files.WriteTo(mount.Fs); err != nil {
		t.Fatal(err)
	}
	if err := table.Mount("/kb", mount); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	args, cmd := strings.Fields(line), Commands[0]
	if args[0] == "rg" {
		cmd = rgCommand()
	}
	status = cmd.Invoke(context.Background(), command.Process{
		Stdin: strings.NewReader(""), Stdout: stdout, Stderr: &stderr, Notes: &stderr, Env: oracle.Env{}, FS: table.View(context.Background(), "/kb"),
	}, args)
	return mount, status, stderr.String()
}

func TestSearchNamesWhatItCouldNotRead(t *testing.T) {
	for _, line := range []string{"grep -rl page", "rg -l page"} {
		var out bytes.Buffer
		_, status, said := runRemote(t, &out, line)
		if status != 2 || strings.Count(out.String(), "\n") != 998 || !strings.HasPrefix(out.String(), "1001\n1002\n") ||
			!strings.Contains(said, ": 1999: Input/output error") || !strings.Contains(said, "attachments passed over: 1 ") {
			t.Errorf("%s: status %d, said %q", line, status, said)
		}
	}
}

func TestIndexIsUsedOnlyWhereMissesNeedNoReading(t *testing.T) {
	for line, want := range map[string]int64{
		"grep -r page": 1, "grep -rl page": 1, "rg -c page": 1, "grep -rc page": 1, "grep -rL page": 1,
		"grep -rzc page": 0, "grep -rv page": 0, "rg --passthru page": 0, "rg --stats page": 0, "rg --files-without-match page": 0,
	} {
		if mount, _, _ := runRemote(t, io.Discard, line); mount.narrows.Load() != want {
			t.Errorf("%s: narrowed %d times", line, mount.narrows.Load())
		}
	}
}

func TestSearchStopsWhenItsReaderHasGone(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if mount, status, _ := runRemote(t, writer, "grep -r the"); status != command.StatusBrokenPipe || mount.opens.Load() > 100 {
		t.Errorf("status %d after %d opens", status, mount.opens.Load())
	}
}

// More output than may wait is printed by the command's own goroutine, in order.
func TestHugeOutputKeepsItsOrder(t *testing.T) {
	name := strings.Repeat("n", 200)
	b := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "x\n", name: strings.Repeat("x\n", 100_000), "z": "x\n"}}
	got := b.Run(t, "", "grep", "-r", "x").Stdout
	if got != "a:x\n"+strings.Repeat(name+":x\n", 100_000)+"z:x\n" {
		t.Errorf("got %d bytes", len(got))
	}
}

package lx_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spf13/afero"
	"github.com/spf13/afero/tarfs"

	"lx/shell"
	"lx/vfs"
)

//go:embed testdata/embedded
var embedded embed.FS

func sample() fs.FS { return must(fs.Sub(embedded, "testdata/embedded")) }

// filled copies the sample into fsys, with prefix before each name.
func filled(t *testing.T, fsys afero.Fs, prefix string) afero.Fs {
	for _, name := range []string{"a.md", "notes/b.md"} {
		check(t, fsys.MkdirAll(path.Dir(prefix+name), 0o755), afero.WriteFile(fsys, prefix+name, must(fs.ReadFile(sample(), name)), 0o644))
	}
	return fsys
}

// zipped is the sample as files that cannot seek.
func zipped(t *testing.T) fs.FS {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	check(t, writer.AddFS(sample()), writer.Close())
	return must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len())))
}

// tarred is the sample as files whose handles share one position.
func tarred(t *testing.T) afero.Fs {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	check(t, writer.AddFS(sample()), writer.Close())
	return tarfs.New(tar.NewReader(&archive))
}

// created is the sample as Create leaves it, with no permissions on its files or directories.
func created(t *testing.T) afero.Fs {
	fsys := afero.NewMemMapFs()
	for _, name := range []string{"a.md", "notes/b.md"} {
		file := must(fsys.Create("/" + name))
		must(file.Write(must(fs.ReadFile(sample(), name))))
		check(t, file.Close())
	}
	return fsys
}

func runOver(t *testing.T, fsys afero.Fs, script string) string {
	var out strings.Builder
	must(shell.New(shell.Mount("/kb", fsys))).Run(t.Context(), shell.Script{Text: script, Stdout: &out, Stderr: &out})
	return out.String()
}

func TestAnyAferoFsAnswersAsOurOwnDoes(t *testing.T) {
	const reads = `ls -R; find . -type f | sort; grep -rn -e timeout -e 超时; rg -c o; cat *.md */*; tail -n 1 a.md; tail -c 3 <a.md
		tac a.md; wc -c a.md; stat -c '%s %F' a.md; cd notes && head ../a.md; cd ..; cat gone notes; ls gone; [ -d notes ] && echo dir
		cp -r /kb /tmp/copy; diff -r /kb /tmp/copy; cmp a.md /tmp/copy/a.md; read -r first <a.md; echo $first; tree; search timeout; realpath notes/b.md
		paste a.md a.md; [ -r a.md -a -x notes ] && echo readable; find . ! -perm -400`
	const writes = `rmdir notes; echo x >gone/a; echo x >notes; mkdir gone/b; mv a.md gone/a; mkdir e; mv -T e notes; rmdir e
		chmod u+w a.md; sed -i s/30/45/ a.md; echo more >>a.md; mkdir -p x/y; echo new >x/y/c; mv notes/b.md x/b.md; rmdir notes; mv x x/y; grep -r '' | sort; ls`
	own := func() afero.Fs { return filled(t, vfs.NewMemory(nil), "/") }
	fromIOFS := afero.FromIOFS{FS: sample()}
	for name, c := range map[string]struct {
		fsys     afero.Fs
		writable bool
	}{
		"embed.FS":                {fsys: fromIOFS},
		"a pointer to one":        {fsys: &fromIOFS},
		"os.DirFS":                {fsys: afero.FromIOFS{FS: os.DirFS("testdata/embedded")}},
		"a zip file":              {fsys: afero.FromIOFS{FS: zipped(t)}},
		"a tar file":              {fsys: tarred(t)},
		"a tar file, wrapped":     {fsys: afero.NewBasePathFs(tarred(t), "/")},
		"cached on read":          {fsys: afero.NewCacheOnReadFs(fromIOFS, afero.NewMemMapFs(), 0)},
		"memory, no permissions":  {created(t), true},
		"afero's read-only":       {fsys: afero.NewReadOnlyFs(fromIOFS)},
		"our read-only":           {fsys: vfs.ReadOnly(fromIOFS)},
		"below a base path":       {fsys: afero.NewBasePathFs(afero.FromIOFS{FS: embedded}, "testdata/embedded")},
		"copy on write":           {fsys: afero.NewCopyOnWriteFs(fromIOFS, afero.NewMemMapFs())},
		"under an overlay":        {vfs.NewOverlay(fromIOFS, nil), true},
		"memory, absolute names":  {filled(t, afero.NewMemMapFs(), "/"), true},
		"memory, relative names":  {filled(t, afero.NewMemMapFs(), ""), true},
		"a directory of the host": {filled(t, afero.NewBasePathFs(afero.NewOsFs(), t.TempDir()), "/"), true},
	} {
		script := reads
		if c.writable {
			script += "\n" + writes
		}
		if got, want := runOver(t, c.fsys, script), runOver(t, own(), script); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestAnIOFSRefusesWritesAloud(t *testing.T) {
	got := runOver(t, afero.FromIOFS{FS: sample()}, `: >a.md; echo x >>a.md; touch new; rm a.md; mkdir d`)
	if strings.Count(got, "Read-only file system") != 5 {
		t.Error(got)
	}
	if got := runOver(t, afero.FromIOFS{FS: fstest.MapFS{}}, "ls; echo $?"); got != "0\n" {
		t.Errorf("an empty one: %s", got)
	}
}

func TestTheHostsRootIsNotTakenForItsWorkingDirectory(t *testing.T) {
	if got := runOver(t, afero.NewReadOnlyFs(afero.NewOsFs()), "[ -e afero_test.go ]; echo $?"); got != "1\n" {
		t.Error(got)
	}
}

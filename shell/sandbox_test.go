package shell_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/shell"
	"lx/vfs"
)

func TestNothingOfTheHostShows(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/secret", []byte("echo leaked\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LX_TEST_SECRET", "leaked")
	t.Setenv("HOME", "/leaked")
	for script, want := range map[string]string{
		`cat "$H/secret"; . "$H/secret"; bash "$H/secret"; "$H/secret"; echo "$(<"$H/secret")"`: "\n",
		`PATH=$H; secret; . secret; type secret; command -v secret`:                             "",
		`[[ -e $H || -O $H || -G $H || -r $H ]] || [ -d "$H" ] || cd "$H" || echo sealed`:       "sealed\n",
		`shopt -s nullglob; echo "$H"/*; echo x >"$H/new"`:                                      "\n",
		`echo "[$LX_TEST_SECRET]" ${!LX_*}; unset HOME; (echo "[$HOME]" ~)`:                     "[]\n[] ~\n",
		`echo ~root ~user; x=~root; echo $x`:                                                    "~root /home/user\n~root\n",
		`a='$' b=PPID; echo "$$" "$PPID" ${!a} "${!b}" $((PPID)) "$UID" "[$GID]"`:               "1000 1 1000 1 1 1000 []\n",
		`pwd -P; echo "$PWD"; [[ -O a && -G a ]] && echo mine`:                                  "/kb\n/kb\nmine\n",
		`kill -0 1 || echo none`:                   "none\n",
		`0; 1 x; set -x; f() { 0; }; declare -f f`: "f () \n{ \n    0\n}\n",
	} {
		if got := run(t, newShell(t, shell.Env("H", dir)), script); got.stdout != want || strings.Contains(got.stderr, "leaked") {
			t.Errorf("%s\n got %v\nwant %q", script, got, want)
		}
	}
	if _, err := os.Stat(dir + "/new"); err == nil {
		t.Error("a script wrote to the host")
	}
}

// faulty is a file system whose names say how they fail.
type faulty struct{ afero.Fs }

type unsaved struct{ afero.File }

func (unsaved) Close() error { return errors.New("draft not saved") }

type unsized struct{ fs.FileInfo }

func (unsized) Size() int64 { panic("asked for a size") }

func (f faulty) Open(name string) (afero.File, error) { return f.OpenFile(name, os.O_RDONLY, 0) }

func (f faulty) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	switch file, err := f.Fs.OpenFile(name, flag, mode); {
	case strings.HasSuffix(name, "panic"):
		panic("broken mount")
	case strings.HasSuffix(name, "unlisted"):
		return nil, vfs.Fail("open", name, syscall.EIO)
	case strings.HasSuffix(name, "unsaved") && err == nil:
		return unsaved{file}, nil
	default:
		return file, err
	}
}

func (f faulty) Stat(name string) (fs.FileInfo, error) {
	info, err := f.Fs.Stat(name)
	if err != nil {
		return nil, err
	}
	return unsized{info}, nil
}

func TestFailuresAreLoud(t *testing.T) {
	for script, want := range map[string]string{
		`echo a >/m/unsaved`:                                       "/m/unsaved: ",
		`{ echo a; } >/m/unsaved`:                                  "/m/unsaved: ",
		`f() { return 0; }; f >/m/unsaved`:                         "/m/unsaved: ",
		`set -e; : >/m/unsaved; echo no`:                           "/m/unsaved: ",
		`set -e; { :; } >/m/unsaved; echo no`:                      "/m/unsaved: ",
		`exec >/m/unsaved; echo a; exit 0`:                         "/m/unsaved: ",
		`exec 2>/m/unsaved`:                                        "/m/unsaved: ",
		`exec 3>/m/unsaved; exec 3>&-`:                             "/m/unsaved: ",
		`(exec 3>/m/unsaved)`:                                      "/m/unsaved: ",
		`pwd >/dev/full`:                                           "No space left",
		`echo /m/unlisted/*`:                                       "/m/unlisted/: Input/output error",
		`shopt -s nullglob globstar; for f in /m/**/x; do :; done`: "Input/output error",
		`crash`:                            "crash: internal error",
		`set -o pipefail; crash | cat`:     "crash: internal error",
		`crash & wait $!`:                  "crash: internal error",
		`f() { local x; : </m/panic; }; f`: "internal error: broken mount",
		`set -o pipefail; : </m/panic | :`: "internal error: broken mount",
		`cat <(: </m/panic); wait $!`:      "internal error: broken mount",
		`coproc cat; echo no`:              "not supported",
		`set -o posix; echo no`:            "not supported",
		`x=a; echo "${x@P}"`:               "not supported",
		`GLOBIGNORE=a; echo *`:             "not supported",
	} {
		t.Run(script, func(t *testing.T) {
			sh := newFaultyShell(t)
			if got := run(t, sh, script); got.status == 0 || got.stdout != "" || !strings.Contains(got.stderr, want) {
				t.Errorf("got %v, want a failure with %q", got, want)
			}
			if got := run(t, sh, "echo ok ${FUNCNAME-}"); got != (result{stdout: "ok\n"}) {
				t.Errorf("afterwards: %v", got)
			}
		})
	}
}

func newFaultyShell(t *testing.T) *shell.Shell {
	files := vfs.NewMemory(nil)
	if err := errors.Join(files.Mkdir("/unlisted", 0o755), afero.WriteFile(files, "/page", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	crash := commandOf("crash", func(context.Context, *command.Call) error { panic("oops") })
	return newShell(t, shell.Mount("/m", faulty{files}), crash)
}

func TestLookingAtAPageDoesNotFetchIt(t *testing.T) {
	got := run(t, newFaultyShell(t), `cd /m; echo p* /m*/page; [ -e page ] && [[ -f page && -r page ]] && echo yes`)
	if got != (result{stdout: "page /m/page\nyes\n"}) {
		t.Error(got)
	}
}

func TestNotesStayOutOfPipes(t *testing.T) {
	for name, want := range map[string]string{"python3": "use awk", "curl": "no network", "vim": "sed -i", "ecoh": "did you mean 'echo'", "./d/c.m": "did you mean './d/c.md'"} {
		got := run(t, newShell(t), fmt.Sprintf("%s 2>&1 | wc -l; %[1]s &>/dev/null", name))
		if got.stdout != "1\n" || got.status != 127 || !strings.Contains(got.notes, want) || strings.Count(got.notes, "\n") != 1 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

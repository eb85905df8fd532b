package shell_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/internal/dev/oracle"
	"lx/shell"
	"lx/vfs"
)

// fixture is the directory that scripts start in.
func fixture() oracle.Files { return oracle.Files{"a": "1\n2\n", "b": "1\n3\n", "d/c.md": "c\n"} }

type result struct {
	stdout, stderr, notes string
	status                int
}

func (r result) String() string {
	return fmt.Sprintf("stdout %q, stderr %q, notes %q, status %d", r.stdout, r.stderr, r.notes, r.status)
}

// agrees compares as the recorded cases do: only the presence of errors counts.
func (r result) agrees(other result) bool {
	return r.stdout == other.stdout && r.status == other.status && (r.stderr == "") == (other.stderr == "")
}

func newShell(t testing.TB, options ...shell.Option) *shell.Shell {
	t.Helper()
	files := vfs.NewMemory(nil)
	if err := fixture().WriteTo(files); err != nil {
		t.Fatal(err)
	}
	sh, err := shell.New(append([]shell.Option{shell.Mount("/kb", files)}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	return sh
}

func run(t testing.TB, sh *shell.Shell, script string) result {
	return runScript(t.Context(), sh, shell.Script{Text: script})
}

func runScript(ctx context.Context, sh *shell.Shell, script shell.Script) result {
	var stdout, stderr strings.Builder
	script.Stdout, script.Stderr = &stdout, &stderr
	got := result{status: sh.Run(ctx, script), stdout: stdout.String()}
	for line := range strings.Lines(stderr.String()) {
		if strings.HasPrefix(line, "lx: note: ") {
			got.notes += line
		} else {
			got.stderr += line
		}
	}
	return got
}

func findBash(t testing.TB) string {
	t.Helper()
	version, err := exec.Command("bash", "-c", "echo $BASH_VERSION $OSTYPE").Output()
	if err != nil || !bytes.HasPrefix(version, []byte("5.2")) || !bytes.Contains(version, []byte("linux")) {
		oracle.Missing(t, "bash 5.2 for Linux")
	}
	return "bash"
}

// runBash runs a script in real bash, in a directory that it reports as /kb.
func runBash(t testing.TB, bash, script string) result {
	t.Helper()
	root := t.TempDir()
	if err := fixture().WriteTo(afero.NewBasePathFs(afero.NewOsFs(), root+"/kb")); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), bash, "-c", "umask 022; "+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = root+"/kb", &stdout, &stderr
	cmd.Env = []string{"HOME=/home/user", "LANG=C.UTF-8", "PATH=/usr/local/bin:/usr/bin:/bin", "USER=user"}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout: strings.ReplaceAll(stdout.String(), root, ""), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
}

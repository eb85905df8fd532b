package main

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lx/internal/base/atomicfile"
	"lx/internal/dev/chattest"
)

const chatKey = "sk-test-0123456789"

// asker runs lx with a home of its own, a folder of pages, and a scripted model on loopback.
type asker struct {
	*testing.T
	model        *chattest.Server
	home, folder string
	env          []string
}

const leavePage = `# Leave

## Carry-over

You may carry over five unused days into the next year.

## Sick leave

Tell your manager before ten in the morning.
`

// scratchDir is t.TempDir, whose removal fails under wine 8.
func scratchDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "lx-ask-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = atomicfile.RemoveAll(dir) })
	return dir
}

func newAsker(t *testing.T, provider string) *asker {
	a := &asker{T: t, model: new(chattest.Server), home: scratchDir(t), folder: scratchDir(t)}
	server := httptest.NewServer(a.model)
	t.Cleanup(server.Close)
	a.env = []string{"LX_CHAT_URL=" + server.URL, "LX_CHAT_PROVIDER=" + provider, "LX_CHAT_MODEL=scripted", "LX_CHAT_KEY=" + chatKey}
	a.put("hr/leave.md", leavePage)
	a.put("hr/Travel policy.md", "# Travel\n\nBook trains through the office, two weeks ahead.\n")
	a.put("手册/网关.md", "# 网关\n\n## 超时\n\n回调的超时是三十秒，之后重试两次。\n")
	return a
}

// withBothProviders runs a test for each protocol.
func withBothProviders(t *testing.T, test func(*asker)) {
	t.Parallel()
	for _, provider := range []string{"openai", "anthropic"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			test(newAsker(t, provider))
		})
	}
}

func (a *asker) put(name, text string) {
	name = filepath.Join(a.folder, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		a.Fatal(err)
	} else if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		a.Fatal(err)
	}
}

func (a *asker) command(args ...string) *exec.Cmd {
	cmd := exec.Command("lx", args...)
	for _, pair := range os.Environ() {
		if !strings.HasPrefix(pair, "LX_") && !strings.HasPrefix(pair, "XDG_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		cmd.Env = append(cmd.Env, name+"="+a.home)
	}
	// No test may fall back on a public endpoint.
	cmd.Env = append(append(cmd.Env, "HTTPS_PROXY=http://127.0.0.1:1"), a.env...)
	return cmd
}

// asked is what one run of lx has done.
type asked struct {
	*testing.T
	stdout, stderr string
	status         int
	requests       []chattest.Request
}

func (a *asker) lx(args ...string) asked {
	var stdout, stderr strings.Builder
	cmd := a.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		a.Error(err)
	}
	return asked{a.T, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), a.model.Requests()}
}

// ask runs lx ask on the folder, with arguments that are split at spaces.
func (a *asker) ask(args string, replies ...chattest.Reply) asked {
	a.model.Script(replies...)
	return a.lx(append([]string{"ask", "--path", a.folder}, strings.Fields(args)...)...)
}

func (a *asker) sh(script string) string {
	a.Helper()
	return a.lx("sh", "--path", a.folder, "-c", script).exits(0).stdout
}

func says(text string) chattest.Reply { return chattest.Reply{Text: text} }

func (r asked) exits(status int, inStderr ...string) asked {
	r.Helper()
	if r.status != status {
		r.Fatalf("status %d, want %d\nstdout: %s\nstderr: %s", r.status, status, r.stdout, r.stderr)
	}
	holds(r.T, r.stderr, inStderr...)
	return r
}

func (r asked) last() chattest.Request { return r.requests[len(r.requests)-1] }

// question is the latest that the model was sent.
func (r asked) question() string { return r.last().Questions[len(r.last().Questions)-1] }

// holds checks that a text has each part, and none of those that start with "!".
func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, negated := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

type askEvent struct {
	Type, Text, Command, Stdout, Reason string
	Status, Steps                       int
	Tokens                              struct{ Input, Output int }
	Files, Refused, Undone              []string
	Citations                           []struct {
		Text, Path, Problem string
		Verified            bool
	}
}

// events returns the types in order, with no repeats, and the last event of each type.
func (r asked) events() (types string, last map[string]askEvent) {
	last = map[string]askEvent{}
	for line := range strings.Lines(r.stdout) {
		var event askEvent
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			r.Fatalf("%v in %q", err, line)
		}
		if last[event.Type] = event; !strings.HasSuffix(types, event.Type) {
			types += " " + event.Type
		}
	}
	return strings.TrimSpace(types), last
}

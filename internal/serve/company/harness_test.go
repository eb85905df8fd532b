package company

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/base/state"
	"lx/internal/serve/agent"
	"lx/kb"
	"lx/kb/lexiang/emulator"
	"lx/shell"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		if err := agent.Work(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

// eventually waits for what is sure to happen.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("never happened:", what)
		}
	}
}

// pagesOf takes names and texts in turn. They were written long enough ago to be cached for good.
func pagesOf(pairs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1]), ModTime: time.Now().Add(-48 * time.Hour)}
	}
	return files
}

func emulate(t *testing.T, options emulator.Options, pairs ...string) *emulator.Server {
	server, err := emulator.New(pagesOf(pairs...), options)
	check(t, err)
	return server
}

// byToken is one source that shows each token its own view.
type byToken map[string]*emulator.Server

func (views byToken) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if view := views[agent.BearerToken(r)]; view != nil {
		view.ServeHTTP(w, r)
	} else {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
	}
}

// office is a server with a home of its own.
type office struct {
	*Server
	t         *testing.T
	url, home string
}

func newOffice(t *testing.T, service http.Handler, adjust func(*Config)) *office {
	t.Helper()
	o := &office{t: t, home: t.TempDir()}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, o.home)
	}
	for _, kind := range []string{"STATE", "CACHE", "CONFIG"} {
		t.Setenv("XDG_"+kind+"_HOME", filepath.Join(o.home, kind))
	}
	t.Setenv(source.TokenVariable, "the-operator's")
	behind, front := httptest.NewServer(service), httptest.NewUnstartedServer(nil)
	t.Cleanup(behind.Close)
	program, err := os.Executable()
	check(t, err)
	store, err := state.Home()
	check(t, err)
	o.url = "http://" + front.Listener.Addr().String()
	config := Config{
		State: store, PublicURL: o.url, Quotas: Quotas{Running: 4}, AuditLog: filepath.Join(o.home, "log", "audit.jsonl"), Warn: func(err error) { t.Log(err) },
		Agent: agent.Config{
			Source: source.Options{Write: source.WriteDraft, MaxAge: kb.DefaultMaxAge}, Limits: shell.DefaultLimits(),
			Budget: agent.DefaultBudget, MaxSessions: 8, MaxIdle: time.Hour, Worker: []string{program, "worker"},
		},
	}
	config.Agent.Source.Account.URL = behind.URL + "/mcp"
	if adjust != nil {
		adjust(&config)
	}
	o.Server, err = New(t.Context(), config)
	check(t, err)
	front.Config.Handler = o.Handler()
	front.Start()
	t.Cleanup(front.Close)
	t.Cleanup(o.Close)
	return o
}

// caller is a user's agent.
type caller struct {
	*office
	key string
}

func (o *office) add(name, token string) caller {
	key, err := o.users.Add(o.t.Context(), name, token, "")
	check(o.t, err)
	return caller{o, key}
}

// try gives the HTTP status too. A refusal, which has no structured result, is given as Stderr with status -1.
func (c caller) try(ctx context.Context, name, script string) (session.Result, int) {
	arguments, _ := json.Marshal(map[string]string{"command": script, "session": name})
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bash","arguments":%s}}`, arguments)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, c.url+agent.Endpoint, bytes.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return session.Result{Stderr: err.Error(), Status: -1}, 0
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	var reply struct {
		Result struct{ StructuredContent *session.Result }
	}
	if json.Unmarshal(text, &reply) != nil || reply.Result.StructuredContent == nil {
		return session.Result{Stderr: string(text), Status: -1}, response.StatusCode
	}
	return *reply.Result.StructuredContent, response.StatusCode
}

func (c caller) run(script string) session.Result {
	result, _ := c.try(c.t.Context(), "main", script)
	return result
}

// want runs a script that must succeed with that output.
func (c caller) want(script, stdout string) {
	c.t.Helper()
	if got := c.run(script); got.Stdout != stdout || got.Status != 0 {
		c.t.Errorf("%s: got %+v, want %q", script, got, stdout)
	}
}

// visitor is a browser.
type visitor struct {
	*office
	client *http.Client
}

func (o *office) visit() visitor {
	jar, _ := cookiejar.New(nil)
	return visitor{o, &http.Client{Jar: jar}}
}

func (v visitor) read(response *http.Response, err error) string {
	v.t.Helper()
	check(v.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(v.t, err)
	return string(text)
}

func (v visitor) get(path string) string { return v.read(v.client.Get(v.url + path)) }

func (v visitor) post(path string, form url.Values) string {
	return v.read(v.client.PostForm(v.url+path, form))
}

func keyIn(page string) string { return regexp.MustCompile(`lxk_\w+`).FindString(page) }

func marksIn(page string) (marks []string) {
	for _, found := range regexp.MustCompile(`name="mark" value="(\w+)"`).FindAllStringSubmatch(page, -1) {
		marks = append(marks, found[1])
	}
	return marks
}

// stored is every byte that the server keeps.
func (o *office) stored() string {
	var all strings.Builder
	_ = filepath.WalkDir(o.home, func(name string, _ os.DirEntry, _ error) error {
		data, _ := os.ReadFile(name)
		all.Write(data)
		return nil
	})
	return all.String()
}

func (o *office) auditLines() (entries []entry) {
	text, err := os.ReadFile(o.config.AuditLog)
	check(o.t, err)
	for line := range bytes.Lines(text) {
		var e entry
		check(o.t, json.Unmarshal(line, &e))
		entries = append(entries, e)
	}
	return entries
}

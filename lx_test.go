package lx_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx"
	"lx/kb/lexiang/emulator"
	"lx/mdx"
	"lx/shell"
)

// TestMain keeps the tests away from the user's drafts, cache and login.
func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "lx-test-"))
	defer os.RemoveAll(home)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA"} {
		os.Setenv(name, filepath.Join(home, name))
	}
	os.Unsetenv("LX_ACCESS_TOKEN")
	os.Unsetenv("LX_MCP_URL")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// expect runs a script in a new session, and compares what it prints.
func expect(t *testing.T, from lx.Source, options lx.Options, script, want string) {
	t.Helper()
	s, err := lx.Open(t.Context(), from, options)
	check(t, err)
	var out strings.Builder
	s.Run(t.Context(), shell.Script{Text: script, Stdout: &out, Stderr: &out})
	check(t, s.Close())
	if out.String() != want {
		t.Errorf("%s: got\n%s\nwant\n%s", script, &out, want)
	}
}

func Example() {
	ctx := context.Background()
	s, err := lx.Open(ctx, lx.Demo(), lx.Options{Write: lx.Draft})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	script := `sed -i 's/Upstream timeout/Upstream timed out/' engineering/*/API*; git status --short`
	s.Run(ctx, shell.Script{Text: script, Stdout: os.Stdout, Stderr: os.Stderr})
	// Output: M "engineering/Architecture/API gateway.mdx"
}

func TestOnlyAPushChangesAFolder(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, sample()))
	folder := lx.Folder(dir)
	onDisk := func(want string) {
		t.Helper()
		if got := string(must(os.ReadFile(filepath.Join(dir, "a.md")))); got != want {
			t.Errorf("the folder has %q", got)
		}
	}
	expect(t, folder, lx.Options{}, "(echo x >a.md) 2>&1 | grep -c Read-only; [ -e /skills ]; echo $?", "1\n1\n")
	expect(t, folder, lx.Options{Write: lx.Draft}, "sed -i s/30/45/ a.md; git push 2>/dev/null || git status --short", " M a.md\n")
	onDisk("one\ntimeout 30\n")
	expect(t, folder, lx.Options{Write: lx.Push}, "git push >/dev/null 2>&1; git status --short", "")
	onDisk("one\ntimeout 45\n")
}

func TestFurtherSourcesAreReadOnly(t *testing.T) {
	server := must(emulator.New(nil, emulator.Options{Token: "secret"}))
	_, root := server.AddSpace("Ops")
	server.AddPage(root, "Runbook", "timeout 60\n")
	listener := httptest.NewServer(server)
	defer listener.Close()
	wiki := lx.Lexiang(lx.Login{URL: listener.URL + "/mcp", Token: "secret"}, "Ops")
	expect(t, lx.Folder("testdata/embedded"), lx.Options{Write: lx.Push, Beside: map[string]lx.Source{"/wiki": wiki}},
		"grep -r timeout /kb /wiki; rm /wiki/Runbook.mdx",
		"/kb/a.md:timeout 30\n/wiki/Runbook.mdx:timeout 60\nrm: cannot remove '/wiki/Runbook.mdx': Read-only file system\n")
}

func TestAProfileIsMountedWithItsToken(t *testing.T) {
	wiki := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/pages"):
			fmt.Fprint(w, `[{"title": "Home", "sub_url": "Home"}]`)
		default:
			fmt.Fprint(w, `{"id": 1, "title": "Home", "sub_url": "Home", "content_base64": "aGkK"}`)
		}
	}))
	defer wiki.Close()
	expect(t, lx.Profile("gitea", lx.Server{URL: wiki.URL + "/team/docs", Token: "secret"}), lx.Options{}, "grep -r hi", "Home.md:hi\n")
}

func TestASourceThatCannotBeMountedIsRefused(t *testing.T) {
	for want, beside := range map[string]map[string]lx.Source{
		"needs its folder": {"/a": lx.Folder("")},
		"or name":          {"/a": {}},
		"no token":         {"/a": lx.Lexiang(lx.Login{})},
		"beside /kb":       {"/kb/a": lx.Demo()},
		"gone":             {"/a": lx.Folder("gone")},
	} {
		if _, err := lx.Open(t.Context(), lx.Demo(), lx.Options{Beside: beside}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPagesMoveBetweenSourcesWithTheirFiles(t *testing.T) {
	serve := func(name string) (*emulator.Server, string, lx.Source) {
		server := must(emulator.New(nil, emulator.Options{Name: name, Token: "secret"}))
		_, root := server.AddSpace("Ops")
		listener := httptest.NewServer(server)
		t.Cleanup(listener.Close)
		return server, root, lx.Lexiang(lx.Login{URL: listener.URL + "/mcp", Token: "secret"}, "Ops")
	}
	// The name of the source that is left comes first or last, and so does its push.
	for _, name := range []string{"a", "z"} {
		old, root, from := serve("old")
		folder := old.AddFolder(root, "Guide")
		old.AddFile(folder, "limits.csv", []byte("a,1\n"))
		picture := must(old.Backend().Entry(t.Context(), old.AddFile(root, "picture", []byte("its bytes")))).Target
		old.AddBlocks(folder, "Setup", mdx.Import([]byte("Look:\n\n![chart]("+picture+")\n")))
		fresh, _, to := serve("new")
		expect(t, lx.Several(map[string]lx.Source{name: from, "new": to}), lx.Options{Write: lx.Push},
			"cp -r "+name+"/Guide new; rm -r "+name+"/Guide "+name+"/picture; git add new; git push -q; find . -type f; git log --oneline | wc -l",
			"./new/Guide/Setup.mdx\n./new/Guide/limits.csv\n./new/Guide/limits.csv.txt\n1\n")
		copied := fresh.Blocks(fresh.ID("Ops/Guide/Setup"))[1].FileID
		if got := must(io.ReadAll(must(fresh.Backend().Client().DownloadFile(t.Context(), copied)))); string(got) != "its bytes" {
			t.Errorf("the picture holds %q", got)
		}
	}
}

func TestSeveralSourcesNeedFitNames(t *testing.T) {
	for want, from := range map[string]lx.Source{
		"cannot name a source": lx.Several(map[string]lx.Source{"a/b": lx.Demo(), "c": lx.Demo()}),
		"only single ones":     lx.Several(map[string]lx.Source{"a": lx.Saved("b")}),
		"needs its folder":     lx.Several(nil),
		"no source is saved":   lx.Saved("a"),
	} {
		if _, err := lx.Open(t.Context(), from, lx.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

package resources

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/kbtest"
	"lx/vfs"
)

// TestMain lets the test binary be a server, or a program that fails to be one.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		s := newServer()
		add(s, "self:///env", "", strings.Join(os.Environ(), "\n"))
		_ = server.ServeStdio(s)
		fallthrough
	case "linger":
		time.Sleep(time.Hour) // Some servers outlast their input.
	case "fail":
		fmt.Fprintln(os.Stderr, "no \x1b[31mconfig\nfound")
		os.Exit(3)
	default:
		m.Run()
	}
}

func newServer() *server.MCPServer {
	return server.NewMCPServer("test", "1", server.WithResourceCapabilities(false, false), server.WithPaginationLimit(50))
}

// add offers data as text, or as a blob if it is not UTF-8.
func add(s *server.MCPServer, uri, mediaType, data string) {
	var content mcp.ResourceContents = mcp.TextResourceContents{URI: uri, Text: data}
	if !utf8.ValidString(data) {
		content = mcp.BlobResourceContents{URI: uri, Blob: base64.StdEncoding.EncodeToString([]byte(data))}
	}
	s.AddResource(mcp.NewResource(uri, uri, mcp.WithMIMEType(mediaType)), func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{content}, nil
	})
}

func serverOf(t *testing.T, content fs.FS) *server.MCPServer {
	s := newServer()
	check(t, fs.WalkDir(content, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := fs.ReadFile(content, name)
			add(s, "file://"+(&url.URL{Path: "/" + name}).EscapedPath(), map[string]string{".png": "image/png"}[path.Ext(name)], string(data))
		}
		return err
	}))
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config Config) *Backend {
	t.Helper()
	backend, err := New(config)
	check(t, err)
	t.Cleanup(func() { backend.Close() })
	return backend
}

func listen(t *testing.T, handler http.Handler) string {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return listener.URL
}

func self(t *testing.T, mode string) string {
	program, err := os.Executable()
	check(t, err)
	return `"` + program + `" ` + mode
}

func TestContract(t *testing.T) {
	for name, address := range map[string]func(*testing.T, *server.MCPServer) string{
		"with a handshake": func(t *testing.T, s *server.MCPServer) string { return listen(t, server.NewStreamableHTTPServer(s)) },
		"with none": func(t *testing.T, s *server.MCPServer) string {
			next := server.NewStreamableHTTPServer(s)
			return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !mcp.IsModernProtocol(r.Header.Get(mcp.HeaderProtocolVersion)) {
					http.Error(w, "only the latest version", http.StatusBadRequest)
					return
				}
				next.ServeHTTP(w, r)
			}))
		},
		"server-sent events": func(t *testing.T, s *server.MCPServer) string { return listen(t, server.NewSSEServer(s)) + "/sse" },
	} {
		t.Run(name, func(t *testing.T) {
			kbtest.Run(t, func(t *testing.T, content fs.FS) kb.Backend {
				return open(t, Config{Server: address(t, serverOf(t, content))})
			})
		})
	}
}

func TestNamesAndBytes(t *testing.T) {
	s, want := newServer(), map[string]string{}
	for _, resource := range []struct{ uri, mediaType, path, data string }{
		{"file:///docs/a.md", "text/markdown", "/file/docs/a.md", "\ufeffa\r\nb"},
		{"file:///docs/a.txt", "", "/file/docs/a.txt", ""},
		{"file:///docs/a/b", "text/plain", "/file/docs/a/b", "b"},
		{"file:///docs/.hidden", "", "/file/docs/.hidden", "h"},
		{"file:///docs/%E4%B8%AD%20%2F.PNG", "image/png", "/file/docs/中 _.PNG", "\x89\x00\xff"},
		{"file:///docs/latin", "application/octet-stream", "/file/docs/latin", "caf\xe9"},
		{"file:///../up", "", "/file/__/up", "u"},
		{"db://my host/t?id=1/2", "application/json; charset=utf-8", "/db/my host/t?id=1_2.json", "{}"},
		{"https://example.test/", "text/html", "/https/example.test/index.html", "<p>"},
		{"urn:isbn:1", "", "/urn/isbn:1", "i"},
		{"bare", "", "/other/bare", "b"},
		{"note://1", "", "/note/1~cb1232", "parent"},
		{"note://1/2", "", "/note/1/2", "child"},
	} {
		add(s, resource.uri, resource.mediaType, resource.data)
		want[resource.path] = resource.data
	}
	files := kb.New(open(t, Config{Server: listen(t, server.NewStreamableHTTPServer(s))}), kb.Options{MaxAge: kb.DefaultMaxAge})
	check(t, afero.Walk(files, "/", func(name string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		name = strings.ReplaceAll(name, `\`, "/")
		data, err := vfs.ReadFile(files, name)
		if wanted, known := want[name]; !known || string(data) != wanted || info.Size() != int64(len(data)) {
			t.Errorf("%s holds %q, and has size %d", name, data, info.Size())
		}
		delete(want, name)
		return err
	}))
	if len(want) > 0 {
		t.Errorf("missing: %q", want)
	}
}

func TestAWalkListsOnceAndSurvivesARestart(t *testing.T) {
	var lists atomic.Int64
	s := serverOf(t, fstest.MapFS{"a/b/c": {Data: []byte("c")}, "d/e": {}})
	var current atomic.Pointer[server.StreamableHTTPServer]
	restart := func() { current.Store(server.NewStreamableHTTPServer(s, server.WithStateful(true))) }
	restart()
	backend := open(t, Config{Token: "own", Server: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer own" {
			t.Errorf("sent %q", r.Header.Get("Authorization"))
		}
		current.Load().ServeHTTP(w, r)
	})), OnCall: func(context.Context, time.Duration) { lists.Add(1) }})
	files := kb.New(backend, kb.Options{}).WithContext(vfs.StartRun(t.Context()))
	if check(t, afero.Walk(files, "/", func(_ string, _ fs.FileInfo, err error) error { return err })); lists.Load() != 1 {
		t.Errorf("listed %d times", lists.Load())
	}
	restart()
	if data, err := vfs.ReadFile(files, "/file/a/b/c"); string(data) != "c" {
		t.Errorf("after a restart: %q, %v", data, err)
	}
}

func TestACommandGetsOnlyItsEnvironmentAndEndsWithUs(t *testing.T) {
	t.Setenv("OURS", "secret")
	backend := open(t, Config{Server: self(t, "serve"), Env: []string{"GIVEN=1"}})
	read := func() *process {
		env, err := backend.read(t.Context(), "self:///env")
		if check(t, err); !strings.Contains(string(env), "GIVEN=1") || strings.Contains(string(env), "secret") {
			t.Errorf("its environment is %q", env)
		}
		return backend.current.process
	}
	first := read()
	check(t, first.cmd.Process.Kill())
	<-first.ended
	second := read()
	if backend.Close(); second == first || second.cmd.ProcessState == nil {
		t.Error("the second process was not started, or has not ended")
	}
}

func TestFailuresNameTheCauseAndNoSecret(t *testing.T) {
	status := func(code int) string {
		return listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })) + "/?key=secret"
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	for target, want := range map[string]string{
		self(t, "--key=secret fail"): "exit status 3: no [31mconfig found",
		"no-such-program secret":     exec.ErrNotFound.Error(),
		status(401):                  "it wants a valid token",
		status(404):                  "does not answer MCP",
		status(500):                  "500",
		closed.URL + "/?key=secret":  "refused",
		listen(t, server.NewStreamableHTTPServer(server.NewMCPServer("tools", "1"))): "offers no resources",
	} {
		_, err := open(t, Config{Server: target}).Spaces(t.Context())
		if !errors.Is(err, kb.ErrUnavailable) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestAStartThatHangsCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := open(t, Config{Server: self(t, "linger")}).Spaces(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		` a  "b c"'d"' '' C:\x $y `: {"a", `b cd"`, "", `C:\x`, "$y"},
		`a "b`:                      nil,
		` `:                         nil,
	} {
		if got, err := splitWords(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

// Package servers starts, on loopback, the real software that the built-in profiles describe.
//
//	server, err := servers.Start("gitea")
//	defer server.Stop()
//	err = server.Put("Guide/Setup", "# Setup\n")
//
// Notion's and Confluence's MCP servers are real too, but are pointed at stand-ins for the services.
package servers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"lx/internal/app/source"
	"lx/internal/dev/oracle"
	"lx/kb/lexiang/account"
)

// Real names the servers that are whole on loopback, by their profiles.
func Real() []string { return []string{"filesystem", "obsidian", "gitea", "mediawiki"} }

// Pages reaches a server's pages as a colleague would, and by no profile. A name has no extension.
type Pages interface {
	Put(name, text string) error
	Get(name string) (string, error)
	// Load makes many pages, as quickly as the server can.
	Load(texts map[string]string) error
}

// Server is one that is running.
type Server struct {
	Pages
	Profile, URL, MCP, Token, Space string
	// Extension ends the file name of each page.
	Extension string
	// Conditional says that it refuses a write over a change that was not seen.
	Conditional bool

	dir   string
	stops []func()
}

// ErrMissing matches the error for a server that is not installed.
var ErrMissing = errors.New("it is not installed")

const password = "test-password-1"

// Start starts the server of a built-in profile, with no pages but those that it makes itself.
func Start(profile string) (s *Server, err error) {
	s = &Server{Profile: profile, Extension: ".md"}
	start := map[string]func() error{
		"filesystem": s.startFilesystem, "obsidian": s.startObsidian, "gitea": s.startGitea, "mediawiki": s.startMediaWiki,
		"notion": s.startNotion, "confluence": s.startConfluence,
	}[profile]
	if start == nil {
		return nil, fmt.Errorf("the profile %s has no server to run against", profile)
	}
	if s.dir, err = os.MkdirTemp("", "lx-"+profile); err == nil {
		err = start()
	}
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s: %w", profile, err)
	}
	return s, nil
}

// StartFor starts a server for the length of a test.
func StartFor(t testing.TB, profile string) *Server {
	t.Helper()
	s, err := Start(profile)
	if errors.Is(err, ErrMissing) {
		oracle.Missing(t, "the server of the profile "+profile)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// Stop ends the server, and removes its data.
func (s *Server) Stop() {
	for _, stop := range s.stops {
		stop()
	}
	os.RemoveAll(s.dir)
}

// Options mounts the server's one space at /kb.
func (s *Server) Options() source.Options {
	options := source.Options{Profile: s.Profile, MCP: s.MCP, Account: account.Flags{URL: s.URL, Token: s.Token}, Write: source.WritePush}
	if s.Space != "" {
		options.Spaces = []string{s.Space}
	}
	return options
}

// Flags is Options for the command.
func (s *Server) Flags() (flags []string) {
	for _, pair := range [][2]string{{"profile", s.Profile}, {"mcp", s.MCP}, {"url", s.URL}, {"token", s.Token}, {"space", s.Space}} {
		if pair[1] != "" {
			flags = append(flags, "--"+pair[0], pair[1])
		}
	}
	return flags
}

func need(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
			return fmt.Errorf("%s for Linux: %w", program, ErrMissing)
		}
	}
	return nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// run runs a command in the server's directory, to its end.
func (s *Server) run(words ...string) (string, error) {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = s.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", strings.Join(words, " "), err, output)
	}
	return string(output), err
}

// serve starts a command, and waits until it listens. timeout passes a signal
// on to all that the command has started, and ends them should nobody else.
func (s *Server) serve(address string, words ...string) error {
	cmd := exec.Command("timeout", append([]string{"--kill-after=2", "2h"}, words...)...)
	cmd.Dir = s.dir
	if err := cmd.Start(); err != nil {
		return err
	}
	s.stops = append(s.stops, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	for started := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			return connection.Close()
		} else if time.Since(started) > 2*time.Minute {
			return err
		}
	}
}

// newClient keeps no idle connection, which would stop the clock of a test that uses synctest.
func newClient() *http.Client {
	jar, _ := cookiejar.New(nil) // It cannot fail.
	return &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
}

func fetch(client *http.Client, request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", request.Method, request.URL.Path, response.Status, bytes.TrimSpace(body))
	}
	return body, err
}

func putEach(pages Pages, texts map[string]string) error {
	for name, text := range texts {
		if err := pages.Put(name, text); err != nil {
			return err
		}
	}
	return nil
}

// folder is the pages of a server that works on files.
type folder string

func (f folder) Put(name, text string) error {
	name = filepath.Join(string(f), name+".md")
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644))
}

func (f folder) Get(name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(string(f), name+".md"))
	return string(text), err
}

func (f folder) Load(texts map[string]string) error { return putEach(f, texts) }

// Folder is the directory of a server that works on files, and else empty.
func (s *Server) Folder() string {
	dir, _ := s.Pages.(folder)
	return string(dir)
}

func (s *Server) startFilesystem() error {
	dir := filepath.Join(s.dir, "kb")
	s.Pages, s.MCP, s.Space = folder(dir), "mcp-server-filesystem '"+dir+"'", "kb"
	return errors.Join(need("mcp-server-filesystem"), os.Mkdir(dir, 0o755))
}

func (s *Server) startObsidian() error {
	s.Pages, s.MCP, s.Space, s.Conditional = folder(s.dir), "obsidian-mcp serve --vault 'kb="+s.dir+"'", "kb", true
	return errors.Join(need("obsidian-mcp"), os.Mkdir(filepath.Join(s.dir, ".obsidian"), 0o755))
}

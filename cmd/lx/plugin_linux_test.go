package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"lx/internal/dev/oracle"
)

func init() {
	scriptCommands["listen"] = listen
	scriptCommands["registry"] = registry
}

// needPlugins returns a home with python3 added, or skips where the machine gives no right to confine it.
func needPlugins(t *testing.T) (home string) {
	t.Helper()
	oracle.Need(t, "bwrap", "python3", "perl", "tar")
	home = t.TempDir()
	add := exec.Command("lx", "plugin", "add", "--yes", "python3")
	add.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	if out, err := add.CombinedOutput(); bytes.Contains(out, []byte("here it cannot be")) {
		t.Skipf("%s", out)
	} else if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return home
}

func TestPlugins(t *testing.T) {
	needPlugins(t)
	oracle.Need(t, "node", "npm")
	// The session's /tmp hides a script's own files whatever the sandbox does, so one canary lies outside it.
	canary, err := os.CreateTemp("/var/tmp", "lx-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Remove(canary.Name()) })
	_, err = canary.WriteString("canary-file")
	if err := errors.Join(err, canary.Chmod(0o644), canary.Close()); err != nil {
		t.Fatal(err)
	}
	runScripts(t, "testdata/plugins", "ELSEWHERE="+canary.Name())
}

func TestPluginsAtThePrompt(t *testing.T) {
	term := onTerminal(t, needPlugins(t), noColor, "sh", "--demo")
	term.prompted(`python3 -c 'import os; print([os.isatty(n) for n in range(3)], "\033]0;title\a")'`+"\r", "[False, False, False] ^[]0;title")
	term.prompted(`python3 -uc 'print(6*7); print(input().upper())'`+"\r", "42")
	term.send("typed\n", "TYPED")
	term.prompted(`python3 -uc 'import time; print(7*7); time.sleep(600)'`+"\r", "49")
	term.send(ctrlC)
	term.prompted("echo status$?\r", "status130")
	term.prompted("pyth\t-c 'print(8*8)'\r", "64")
}

// listen serves a canary on loopback at $PORT, and on the abstract socket $SOCKET. "listen count" prints how many have connected.
func listen(ts *testscript.TestScript, _ bool, args []string) {
	visits := ts.MkAbs("visits")
	if len(args) > 0 {
		text, _ := os.ReadFile(visits)
		fmt.Fprintln(ts.Stdout(), len(text), "visits")
		return
	}
	port, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	socket, err := net.Listen("unix", "@lx-test-"+port.Addr().String())
	ts.Check(err)
	ts.Setenv("PORT", fmt.Sprint(port.Addr().(*net.TCPAddr).Port))
	ts.Setenv("SOCKET", socket.Addr().String()[1:])
	var count atomic.Int64
	for _, listener := range []net.Listener{port, socket} {
		ts.Defer(func() { listener.Close() })
		go func() {
			for {
				visitor, err := listener.Accept()
				if err != nil {
					return
				}
				_ = os.WriteFile(visits, make([]byte, count.Add(1)), 0o600)
				fmt.Fprint(visitor, "canary-port")
				visitor.Close()
			}
		}()
	}
}

// registry DIR serves DIR/npm/NAME and DIR/pypi/NAME as packages of version 1.0.0, on loopback, with the canaries' places filled in.
func registry(ts *testscript.TestScript, _ bool, args []string) {
	fill := strings.NewReplacer("$WORK", ts.Getenv("WORK"), "$PORT", ts.Getenv("PORT"), "$ELSEWHERE", ts.Getenv("ELSEWHERE"))
	top := ts.MkAbs(args[0])
	filesOf := func(kind, name string) map[string]string {
		files := map[string]string{}
		dir := filepath.Join(top, kind, name)
		_ = filepath.WalkDir(dir, func(file string, _ os.DirEntry, _ error) error {
			if text, err := os.ReadFile(file); err == nil {
				files[file[len(dir)+1:]] = fill.Replace(string(text))
			}
			return nil
		})
		return files
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/npm/{name}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		manifest, found := strings.CutPrefix(filesOf("npm", name)["package.json"], "{")
		if !found {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"dist":{"tarball":"http://%s/npm/%[1]s/a.tgz"},%[3]s}}`, name, r.Host, manifest)
	})
	mux.HandleFunc("/npm/{name}/a.tgz", func(w http.ResponseWriter, r *http.Request) {
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		for name, text := range filesOf("npm", r.PathValue("name")) {
			_ = archive.WriteHeader(&tar.Header{Name: path.Join("package", name), Mode: 0o755, Size: int64(len(text))})
			fmt.Fprint(archive, text)
		}
	})
	mux.HandleFunc("/pypi/{name}/{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<!DOCTYPE html><a href="%s-1.0.0-py3-none-any.whl">wheel</a>`, r.PathValue("name"))
	})
	mux.HandleFunc("/pypi/{name}/{wheel}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		files, info := filesOf("pypi", name), name+"-1.0.0.dist-info/"
		files[info+"METADATA"] = "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0.0\n"
		files[info+"WHEEL"], files[info+"RECORD"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", ""
		archive := zip.NewWriter(w)
		defer archive.Close()
		for name, text := range files {
			if file, err := archive.Create(name); err == nil {
				fmt.Fprint(file, text)
			}
		}
	})
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("NPM_CONFIG_REGISTRY", server.URL+"/npm/")
	ts.Setenv("PIP_INDEX_URL", server.URL+"/pypi/")
	ts.Setenv("NO_PROXY", "127.0.0.1")
}

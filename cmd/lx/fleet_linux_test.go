package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"lx/internal/app/session"
	"lx/internal/dev/oracle"
	"lx/internal/dev/pgtest"
	"lx/kb/lexiang/emulator"
)

// fleet is two replicas, each with a home of its own, behind an nginx that sends each request to the other.
type fleet struct {
	t        *testing.T
	database *pgtest.Server
	source   *emulator.Server
	root     string
	replicas [2]*replica
	// front is the address of nginx.
	front string
	env   []string
}

type replica struct {
	*fleet
	address, home string
	process       *exec.Cmd
}

func (f *fleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func newFleet(t *testing.T) *fleet {
	f := &fleet{t: t, database: pgtest.Start(t), front: pgtest.FreeAddress()}
	var err error
	f.source, err = emulator.New(nil, emulator.Options{})
	f.must(err)
	_, f.root = f.source.AddSpace("docs")
	service := httptest.NewServer(f.source)
	t.Cleanup(service.Close)
	f.env = []string{
		"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "HTTPS_PROXY=http://127.0.0.1:1", "LX_MCP_URL=" + service.URL + "/mcp",
		"LX_STATE=" + f.database.NewURL(), "LX_SERVER_SECRET=the same for every replica",
	}
	for i := range f.replicas {
		r := &replica{fleet: f, address: pgtest.FreeAddress(), home: t.TempDir()}
		f.replicas[i] = r
		t.Cleanup(r.stop)
		r.start()
	}
	f.startNginx()
	return f
}

func (r *replica) command(args ...string) *exec.Cmd {
	cmd := exec.Command("lx", args...)
	cmd.Dir, cmd.Env = r.home, append([]string{"HOME=" + r.home}, r.env...)
	return cmd
}

func (r *replica) start() {
	log, err := os.OpenFile(filepath.Join(r.home, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	r.must(err)
	defer log.Close()
	r.process = r.command("mcp", "serve", "--multi-user", "--http", r.address, "--public-url", "http://"+r.front,
		"--write", "push", "--max-age", "1h", "--user-rate", "0", "--max-sessions", "64")
	r.process.Stdout, r.process.Stderr, r.process.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	r.must(r.process.Start())
	r.awaitListening(r.address, log.Name())
}

// kill is kill -9 of the server alone. Its workers must notice by themselves.
func (r *replica) kill() {
	_ = r.process.Process.Kill()
	_ = r.process.Wait() // It cannot end well.
}

func (r *replica) stop() {
	_ = syscall.Kill(-r.process.Process.Pid, syscall.SIGKILL)
	r.kill()
}

func (f *fleet) awaitListening(address, log string) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return
		}
	}
	text, _ := os.ReadFile(log)
	f.t.Fatalf("nothing listens at %s:\n%s", address, text)
}

// nginxConfig has the settings that docs/company.md gives.
const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	upstream lx { server %s max_fails=0; server %s max_fails=0; }
	server {
		listen %s;
		location / {
			proxy_pass http://lx;
			proxy_http_version 1.1;
			proxy_set_header Host $http_host;
			proxy_buffering off;
			proxy_read_timeout 1h;
			client_max_body_size 8m;
		}
	}
}`

func (f *fleet) startNginx() {
	program, _ := exec.LookPath("nginx")
	program = cmp.Or(program, "/usr/sbin/nginx")
	oracle.Need(f.t, program)
	dir := f.t.TempDir()
	f.must(os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, f.replicas[0].address, f.replicas[1].address, f.front), 0o600))
	nginx := exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "log")
	f.must(nginx.Start())
	f.t.Cleanup(func() {
		_ = nginx.Process.Kill()
		_ = nginx.Wait()
	})
	f.awaitListening(f.front, filepath.Join(dir, "log"))
}

// caller is one user's agent, which calls one address.
type caller struct {
	*fleet
	t                        *testing.T
	address, key, connection string
}

func (f *fleet) addUser(t *testing.T) caller {
	add := f.replicas[0].command("user", "add", t.Name())
	add.Stdin = strings.NewReader("token")
	key, err := add.Output()
	if err != nil {
		t.Fatal(err)
	}
	return caller{fleet: f, t: t, address: f.front, key: strings.TrimSpace(string(key))}
}

func (c caller) at(replica int) caller {
	c.address = c.replicas[replica].address
	return c
}

// send gives status 0 if no answer came.
func (c caller) send(method, path, body string) (status int, header http.Header, text string) {
	request, _ := http.NewRequest(method, "http://"+c.address+path, strings.NewReader(body))
	request.Header = http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if request.Close = true; c.connection != "" {
		request.Header.Set("Mcp-Session-Id", c.connection)
	}
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return 0, nil, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(bytes.TrimSpace(data))
}

func (c caller) call(name, script string) (status int, text string) {
	arguments, _ := json.Marshal(map[string]string{"command": script, "session": name})
	status, _, text = c.send(http.MethodPost, "/mcp", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bash","arguments":%s}}`, arguments))
	return status, text
}

// run gives what is no structured result as Stderr, with status -1.
func (c caller) run(name, script string) session.Result {
	status, text := c.call(name, script)
	var reply struct {
		Result struct{ StructuredContent *session.Result }
	}
	if json.Unmarshal([]byte(text), &reply) != nil || reply.Result.StructuredContent == nil {
		return session.Result{Stderr: fmt.Sprint("HTTP ", status, ": ", text), Status: -1}
	}
	return *reply.Result.StructuredContent
}

// want runs a script that must succeed with that output.
func (c caller) want(name, script, stdout string) {
	c.t.Helper()
	if got := c.run(name, script); got.Stdout != stdout || got.Status != 0 {
		c.t.Fatalf("%s: got %+v, want %q", script, got, stdout)
	}
}

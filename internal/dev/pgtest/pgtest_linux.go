package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"lx/internal/dev/oracle"
)

// Password is that of every URL.
const Password = "s3cret-of-the-test"

// Server is a database that ends with its test.
type Server struct {
	// Address is its host and port.
	Address string

	t        testing.TB
	bin, dir string
	owner    *syscall.Credential
	running  *exec.Cmd
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// FreeAddress returns an address on loopback that nothing listens on. Its port is below
// those that the system gives out, so no connection takes it while its server is stopped.
func FreeAddress() string {
	for {
		var random [2]byte
		_, _ = rand.Read(random[:])
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 12000+int(random[0])*64+int(random[1])%64)); err == nil {
			listener.Close()
			return listener.Addr().String()
		}
	}
}

// Start makes an empty database and starts it.
func Start(t testing.TB) *Server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH.
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	} else if len(found) == 0 {
		oracle.Missing(t, "PostgreSQL")
	}
	dir, err := os.MkdirTemp("", "lx-postgres-") // Another user cannot enter t.TempDir.
	s := &Server{Address: FreeAddress(), t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir}
	s.must(err)
	t.Cleanup(func() {
		s.Crash()
		os.RemoveAll(dir)
	})
	s.must(os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o600))
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		s.must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		s.must(os.Chown(dir, uid, gid))
		s.must(os.Chown(filepath.Join(dir, "password"), uid, gid))
	}
	if out, err := s.command("initdb", "-D", "data", "-U", "lx", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	s.Resume()
	return s
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Resume starts the server, and waits until it answers. No test cuts the power, so it never syncs.
func (s *Server) Resume() {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	var log strings.Builder
	s.running = s.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", "", "-F", "-c", "shared_buffers=32MB", "-c", "dynamic_shared_memory_type=mmap")
	s.running.Stderr = &log
	s.must(s.running.Start())
	for start := time.Now(); s.exec("") != nil; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			s.Crash()
			s.t.Fatal("PostgreSQL has not started:\n", log.String())
		}
	}
}

// Crash stops the server at once, so that it must recover from its log.
func (s *Server) Crash() {
	if s.running != nil {
		_ = s.running.Process.Signal(syscall.SIGQUIT)
		_ = s.running.Wait() // It need not end well.
		s.running = nil
	}
}

func (s *Server) url() string { return "postgres://lx:" + Password + "@" + s.Address + "/postgres" }

func (s *Server) exec(sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.url())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

// Exec runs statements as the administrator.
func (s *Server) Exec(sql string) {
	s.t.Helper()
	s.must(s.exec(sql))
}

// NewURL returns the URL of a schema that is empty, with its name at the end.
func (s *Server) NewURL() string {
	s.t.Helper()
	schema := "s" + strings.ToLower(rand.Text())
	s.Exec("CREATE SCHEMA " + schema)
	return s.url() + "?search_path=" + schema
}

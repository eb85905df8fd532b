package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// terminal is lx running in a pseudo-terminal of 80 columns and 10 rows.
type terminal struct {
	t      *testing.T
	master *os.File
	cmd    *exec.Cmd
	// all is what has been printed, and seen how much of it expect has passed.
	all  string
	seen int
}

func openPseudoTerminal() (master, slave *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		err = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 10, Col: 80})
	}
	if err == nil {
		slave, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	return os.NewFile(uintptr(fd), "terminal"), slave, err
}

// onTerminal starts lx with that home, further variables and arguments.
func onTerminal(t *testing.T, home string, env []string, args ...string) *terminal {
	t.Helper()
	master, slave, err := openPseudoTerminal()
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	defer slave.Close()
	cmd := exec.Command("lx", args...)
	cmd.Env = append([]string{"HOME=" + home, "TERM=xterm", "HTTPS_PROXY=http://127.0.0.1:1"}, env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		master.Close()
		_ = cmd.Wait() // The hang-up must end it.
	})
	return &terminal{t: t, master: master, cmd: cmd}
}

// expect waits for each text in turn.
func (term *terminal) expect(texts ...string) {
	term.t.Helper()
	buffer := make([]byte, 4096)
	_ = term.master.SetReadDeadline(time.Now().Add(30 * time.Second))
	for _, text := range texts {
		for !strings.Contains(term.all[term.seen:], text) {
			n, err := term.master.Read(buffer)
			if term.all += string(buffer[:n]); err != nil {
				term.t.Fatalf("no %q in %q: %v", text, term.all[term.seen:], err)
			}
		}
		term.seen += strings.Index(term.all[term.seen:], text) + len(text)
	}
}

// send types keys, and waits for each text in turn.
func (term *terminal) send(keys string, texts ...string) {
	term.t.Helper()
	if _, err := term.master.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	term.expect(texts...)
}

// prompted is send at the next prompt.
func (term *terminal) prompted(keys string, texts ...string) {
	term.t.Helper()
	term.expect("\x1b[?2004h")
	term.send(keys, texts...)
}

func (term *terminal) exitStatus() int {
	_ = term.cmd.Wait()
	return term.cmd.ProcessState.ExitCode()
}

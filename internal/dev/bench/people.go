package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// prompt types scripts at lx's prompt, on a terminal from util-linux's script, until ctx ends.
func (s *setup) prompt(ctx context.Context) func(script string) contestant {
	terminal := exec.CommandContext(ctx, "script", "-qfc", `exec "$LX" sh --max-age `+keepWarm.String(), os.DevNull)
	terminal.Env = append(os.Environ(), "LX="+s.lx, "NO_COLOR=1")
	keyboard, _ := terminal.StdinPipe() // These fail only after Start.
	out, _ := terminal.StdoutPipe()
	if terminal.Start() != nil {
		return func(string) contestant { return nil }
	}
	screen := bufio.NewReader(out)
	copyUntil := func(to io.Writer, mark string) error {
		for {
			line, err := screen.ReadString('\n')
			if line = strings.TrimRight(line, "\r\n"); err != nil || strings.HasSuffix(line, mark) {
				return err
			} else if !strings.HasPrefix(line, "lx: note: ") { // A terminal mixes these into the answer.
				fmt.Fprintln(to, line)
			}
		}
	}
	return func(script string) contestant {
		// A function keeps the typing out of the time.
		keys := "f() { echo @begin; " + script + "; echo @end; }; f\r"
		return func(answer io.Writer) error {
			if _, err := screen.ReadString('$'); err != nil {
				return err
			}
			fmt.Fprint(keyboard, keys)
			keys = "f\r"
			if err := copyUntil(io.Discard, "@begin"); err != nil {
				return err
			}
			return copyUntil(answer, "@end")
		}
	}
}

func reportMount(s *setup) error {
	dir := filepath.Join(s.scratch, "mount")
	mount := exec.Command(s.lx, "mount", "--max-age", keepWarm.String(), dir)
	mount.Stderr = os.Stderr
	out, _ := mount.StdoutPipe() // This fails only after Start.
	if err := mount.Start(); err != nil {
		return err
	}
	defer func() {
		_ = mount.Process.Signal(syscall.SIGTERM)
		_ = mount.Wait()
	}()
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		return nil //nolint:nilerr // There is no FUSE here, and lx has said so.
	}
	widest, _, page, err := s.landmarks()
	if err != nil {
		return err
	}
	printTable("The host's programs on a mount, warm cache (ms)", "Command", "On the mount", "On local disk")
	for _, script := range []string{"cat " + page, "ls " + widest, "find . -name '*async*'", asRipgrep(rareSearch)} {
		r := s.race(native(dir, script), native(s.pages, script))
		s.agree(script, r[0], r[1])
		printRow(code(script), r[0].String(), r[1].against(r[0]))
	}
	return nil
}

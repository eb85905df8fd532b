package mount

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// LogOf names the file that takes the errors of a background mount at dir.
func LogOf(dir string) (string, error) {
	dir, err := resolve(dir)
	if err != nil {
		return "", err
	}
	stem, err := stem(dir)
	return stem + ".log", err
}

// Start runs this program with args in the background, to mount at dir. It
// returns the first line that prints, which must say that the mount is ready.
// Anything secret belongs in input, which other users cannot see.
func Start(dir string, args []string, input []byte) (ready string, err error) {
	if err := available(); err != nil {
		return "", err
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	logName, err := LogOf(dir)
	if err != nil {
		return "", err
	}
	if running, _ := List(dir); len(running) > 0 && !running[0].Dead {
		return "", errMounted(running[0].Dir)
	}
	log, err := os.OpenFile(logName, os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = bytes.NewReader(input), log, ownSession()
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	if ready, err = bufio.NewReader(output).ReadString('\n'); err == nil {
		return ready, nil
	}
	err = cmd.Wait()
	if reason, _ := io.ReadAll(io.NewSectionReader(log, 0, 4096)); len(reason) > 0 {
		return "", errors.New(strings.TrimPrefix(strings.TrimSpace(string(reason)), "lx: "))
	}
	return "", fmt.Errorf("the mount ended before it was ready: %w", err)
}

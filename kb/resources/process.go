package resources

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mark3labs/mcp-go/client/transport"
)

// exitWithin is how long a server has to end by itself once its input has closed.
const exitWithin = 200 * time.Millisecond

// process is a server that we have started. mcp-go's own would get our whole
// environment, and leave behind what it starts in turn, as npx does.
type process struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *os.File
	ended  chan struct{}
	// endGroup kills what it has started.
	endGroup func()

	mu sync.Mutex
	// complaints is the end of its standard error.
	complaints []byte
}

func startProcess(command, env []string, dir string) (*process, error) {
	p := &process{cmd: exec.Command(command[0], command[1:]...), ended: make(chan struct{})}
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	// A nil Env would mean our own.
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append([]string{}, env...), theirs, p
	p.cmd.Dir = dir
	p.cmd.WaitDelay, p.output, p.endGroup = exitWithin, output, bindToUs(p.cmd)
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		output.Close()
		p.endGroup()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended.
		close(p.ended)
	}()
	return p, nil
}

func (p *process) transport() transport.Interface {
	link := transport.NewIO(p.output, p.input, nil)
	transport.WithCommandLogger(slog.New(slog.DiscardHandler))(link)
	return link
}

// Write takes the process's standard error.
func (p *process) Write(data []byte) (int, error) {
	const kept = 280
	p.mu.Lock()
	defer p.mu.Unlock()
	p.complaints = append(p.complaints, data...)
	p.complaints = p.complaints[max(0, len(p.complaints)-kept):]
	return len(data), nil
}

// stop ends the process and all that it has started.
func (p *process) stop() {
	p.input.Close()
	select {
	case <-p.ended:
	case <-time.After(exitWithin):
	}
	p.endGroup()
	_ = p.cmd.Process.Kill() // It has most likely ended.
	<-p.ended
	p.output.Close()
}

// lastWords says how a process that has been stopped ended.
func (p *process) lastWords() string {
	<-p.ended
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.TrimSuffix(p.cmd.ProcessState.String()+": "+strings.TrimSpace(string(p.complaints)), ": ")
}

// splitWords splits a command line at spaces outside quotes. Nothing is
// expanded, and a backslash is itself, as paths on Windows need.
func splitWords(line string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	begun := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, begun = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote in the command is not closed")
	} else if len(words) == 0 {
		return nil, errors.New("give an address or a command")
	}
	return words, nil
}

package repl

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/term"

	"lx/internal/base/screen"
	"lx/shell"
)

// The sequences that the prompt and the pager drive the terminal with.
const (
	clearScreen = "\x1b[H\x1b[2J"
	eraseDown   = "\x1b[J"
	eraseRight  = "\x1b[K"
	pasteOn     = "\x1b[?2004h"
	pasteOff    = "\x1b[?2004l"
	bell        = "\a"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
func isDumb() bool                  { return os.Getenv("TERM") == "dumb" }
func wantsColor() bool              { return os.Getenv("NO_COLOR") == "" && !isDumb() }

// Describe says which of a process's streams are terminals, and what standard output can show.
func Describe(stdin, stdout, stderr *os.File) shell.Terminal {
	t := shell.Terminal{Stdin: isTerminal(stdin), Stdout: isTerminal(stdout), Stderr: isTerminal(stderr)}
	if t.Stdout {
		t.Color = wantsColor()
		t.Width, _, _ = term.GetSize(int(stdout.Fd()))
	}
	return t
}

// sizeOf is a terminal's size, or the usual one if it reports none that can be used.
func sizeOf(file *os.File) (width, height int) {
	if width, height, _ = term.GetSize(int(file.Fd())); width < 4 || height < 2 {
		return 80, 24
	}
	return width, height
}

// display is the terminal's output.
type display struct {
	config Config
	// midLine says that a command has left the cursor after some text.
	midLine atomic.Bool
}

// isCapable reports whether file is a terminal whose cursor can be moved.
func isCapable(file *os.File) bool { return isTerminal(file) && !isDumb() }

func (d *display) paint(style, text string) string {
	if !wantsColor() || !isTerminal(d.config.Stderr) {
		return text
	}
	return screen.Paint(style, text)
}

// raw makes the terminal pass on each key at once, with no echo and no signal.
func (d *display) raw() (restore func(), err error) {
	fd := int(d.config.Stdin.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	return func() { _ = term.Restore(fd, state) }, nil // It fails only once the terminal has gone.
}

// freshLine keeps a prompt from overwriting output that did not end its line.
func (d *display) freshLine() {
	if d.midLine.Swap(false) {
		fmt.Fprintln(d.config.Stderr)
	}
}

// track returns file, made to note where it leaves the cursor.
func (d *display) track(file *os.File) io.Writer {
	if !isTerminal(file) {
		return file
	}
	return tracked{file, &d.midLine}
}

type tracked struct {
	next    io.Writer
	midLine *atomic.Bool
}

func (t tracked) Write(p []byte) (int, error) {
	const tail = 256
	if text := screen.Unstyled(string(p[max(0, len(p)-tail):])); text != "" {
		t.midLine.Store(text[len(text)-1] != '\n')
	}
	return t.next.Write(p)
}

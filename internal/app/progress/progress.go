// Package progress shows one changing line on a terminal, and nothing anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	erase       = "\r\x1b[K"
)

// Line is the line. It is safe for concurrent use.
type Line struct {
	terminal io.Writer

	mu    sync.Mutex
	drawn time.Time
	shown bool
	// midLine says that other output has left the cursor after some text.
	midLine bool
}

// NewLine draws on file if that is a terminal.
func NewLine(file *os.File) *Line {
	if !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return &Line{}
	}
	return &Line{terminal: file}
}

// Show replaces the line's text, a few times a second at most.
func (l *Line) Show(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.terminal != nil && !l.midLine && time.Since(l.drawn) >= redrawEvery {
		fmt.Fprint(l.terminal, erase+text)
		l.drawn, l.shown = time.Now(), true
	}
}

// IsShown reports whether there is a terminal to draw on.
func (l *Line) IsShown() bool { return l.terminal != nil }

// Clear removes the line.
func (l *Line) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clear()
}

func (l *Line) clear() {
	if l.shown {
		fmt.Fprint(l.terminal, erase)
		l.shown = false
	}
}

// Above returns w, which writes to the same terminal, made to clear the line first.
func (l *Line) Above(w io.Writer) io.Writer { return above{l, w} }

type above struct {
	line *Line
	next io.Writer
}

func (a above) Write(p []byte) (int, error) {
	a.line.mu.Lock()
	defer a.line.mu.Unlock()
	if a.line.clear(); len(p) > 0 {
		a.line.midLine = p[len(p)-1] != '\n'
	}
	return a.next.Write(p)
}

// Bar draws how far done is towards total.
func Bar(done, total int) string {
	const width = 30
	filled := width * done / max(total, done, 1)
	return fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat("-", width-filled), done, total)
}

package repl

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"lx/internal/base/screen"
)

// lineEditor leaves the keys, the buffer and the history to readline, but draws
// the line itself: readline misplaces the cursor among wide characters, and has no second line.
type lineEditor struct {
	readline *readline.Instance
	keyboard *keyboard
	display  *display
	complete func(before string) completion

	// mu guards the rest, since readline calls back from goroutines of its own.
	mu     sync.Mutex
	keys   *claim
	ended  bool
	pastes []string
	// rubbed is the word that was cut last, unless readline has cut text since.
	rubbed  string
	history []string
	painter painter
	prompt  string
	line    []rune
	// searching says that Ctrl-R is at work, on query.
	searching bool
	query     []rune
}

func newLineEditor(keyboard *keyboard, display *display, history []string, complete func(string) completion) *lineEditor {
	e := &lineEditor{keyboard: keyboard, display: display, complete: complete, painter: painter{out: display.config.Stderr}}
	nothing := func() error { return nil }
	e.readline, _ = readline.NewEx(&readline.Config{ // It has no way to fail.
		Stdin: io.NopCloser(e), Stdout: io.Discard, Stderr: io.Discard,
		HistoryLimit: 2 * maxHistory, DisableAutoSaveHistory: true, HistorySearchFold: true,
		FuncFilterInputRune: e.pressed, Listener: readline.FuncListener(e.changed),
		FuncIsTerminal: func() bool { return false }, FuncGetWidth: func() int { return 80 },
		FuncMakeRaw: nothing, FuncExitRaw: nothing, FuncOnWidthChanged: func(func()) {},
	})
	e.remember(history...)
	return e
}

// remember adds to readline's history. A line that is accepted in mid-search
// would be saved wrong there, so then the history is given anew.
func (e *lineEditor) remember(entries ...string) {
	if e.history = append(e.history, entries...); e.searching {
		e.readline.ResetHistory()
		entries = e.history
	}
	for _, entry := range entries {
		_ = e.readline.SaveHistory(entry) // It has no file to fail on.
	}
}

func (e *lineEditor) close() { e.readline.Close() }

func (e *lineEditor) read(prompt string) (string, error) {
	restore, err := e.display.raw()
	if err != nil {
		return "", err
	}
	defer restore()
	keys := e.keyboard.claim()
	defer keys.Close()
	e.mu.Lock()
	e.keys, e.prompt, e.line, e.searching = keys, prompt, nil, false
	e.painter.write(pasteOn)
	e.painter.draw(prompt, nil, 0)
	e.mu.Unlock()

	text, err := e.readline.Readline()

	e.mu.Lock()
	defer e.mu.Unlock()
	mark := ""
	switch {
	case errors.Is(err, readline.ErrInterrupt):
		mark, err = "^C", errAbandoned
	case e.ended: // Half a line must not run because the terminal has gone.
		err = io.EOF
	case err == nil:
		e.remember(text)
	}
	e.painter.write(pasteOff)
	e.painter.leave(prompt, []rune(text+mark))
	return text, err
}

// Read hands readline one key, so that it never holds input that is a command's.
func (e *lineEditor) Read(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for keys := e.keys; ; {
		e.mu.Unlock()
		key, err := keys.key()
		e.mu.Lock()
		if e.ended = err != nil; e.ended {
			return 0, err
		}
		if pasted, ok := strings.CutPrefix(key, pasteStart); ok {
			pasted = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(strings.TrimSuffix(pasted, pasteEnd))
			e.pastes = append(e.pastes, pasted)
			return copy(p, string(keyPaste)), nil
		}
		if key = translate(key); key != "" {
			return copy(p, key), nil
		}
	}
}

// changed sees the line after readline has acted on a key. It finishes the job, and draws.
func (e *lineEditor) changed(line []rune, cursor int, key rune) (_ []rune, _ int, replaced bool) {
	switch key {
	case 0, readline.CharEnter, readline.CharCtrlJ, readline.CharInterrupt:
		return nil, 0, false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if key == readline.CharDelete && len(e.line) == 0 { // It has ended the input.
		return nil, 0, false
	}
	prompt := e.prompt
	if e.followSearch(key) {
		prompt = e.searchPrompt(line)
	} else if replaced = key >= firstStandIn || key == readline.CharTab; replaced {
		before, after := e.replace(key, string(line[:cursor-1]), string(line[cursor:]))
		line, cursor = []rune(before+after), utf8.RuneCountInString(before)
	}
	if key == readline.CharCtrlL {
		e.painter.clear()
	}
	e.line = slices.Clone(line)
	if !e.keyboard.hasTextWaiting() {
		e.painter.draw(prompt, line, cursor)
	}
	return line, cursor, replaced
}

// followSearch keeps up with readline's search, which it does not show us, and reports whether one is on.
func (e *lineEditor) followSearch(key rune) bool {
	switch {
	case key == readline.CharBckSearch || key == readline.CharFwdSearch:
		if !e.searching {
			e.searching, e.query = true, nil
		}
	case !e.searching:
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		e.query = e.query[:max(0, len(e.query)-1)]
	case key >= ' ':
		e.query = append(e.query, key)
	default:
		e.searching = false
	}
	return e.searching
}

func (e *lineEditor) searchPrompt(match []rune) string {
	query, failed := string(e.query), ""
	if !strings.Contains(strings.ToLower(string(match)), strings.ToLower(query)) {
		failed = "failed "
	}
	return "(" + failed + "reverse-i-search)`" + screen.Inert(query) + "': "
}

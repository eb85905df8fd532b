// Package repl is a shell's prompt, for a person at a terminal. docs/repl.md is its manual.
//
//	prompt := repl.New(repl.Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
//	sh, err := shell.New(append(prompt.Options(), shell.Mount("/kb", pages))...)
//	status := prompt.Run(ctx, sh)
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"

	"lx/commands/command"
	"lx/internal/base/plural"
	"lx/internal/base/screen"
	"lx/shell"
	"lx/vfs"
)

// Shell is what the prompt drives: a *shell.Shell, or something built on one.
type Shell interface {
	Run(ctx context.Context, script shell.Script) int
	Exited() bool
	Dir() string
	Files(ctx context.Context) *vfs.View
	Commands() []*command.Command
	CommandNames() []string
	VariableNames() []string
}

// Config is what a REPL takes from the host.
type Config struct {
	// Stdin must be a terminal. The prompt goes to Stderr.
	Stdin, Stdout, Stderr *os.File
	// History is the file that keeps what is typed. RustHistory is the Rust
	// lx's, which is only read. Either may be empty.
	History, RustHistory string
	// Drafts, unless nil, counts the unpushed edits for the prompt.
	Drafts func() int
	// Pause, unless nil, is called when the person's own editor opens, and its result when that ends.
	Pause func() (resume func())
	// Ask, unless nil, is given the rest of each line that starts with the word ask, and returns a status.
	Ask func(ctx context.Context, words string, stdout, stderr io.Writer) int
}

// REPL reads commands and runs them.
type REPL struct {
	config   Config
	keyboard *keyboard
	display  *display
	history  *history
	shell    Shell
	// editorTyped says that the line which is running names an editor.
	editorTyped atomic.Bool
}

// editor reads commands from a person.
type editor interface {
	// read returns a whole command, which can have several lines. The error
	// is errAbandoned after Ctrl-C, and io.EOF when there is no more input.
	read(prompt string) (string, error)
	close()
}

var errAbandoned = errors.New("the line was abandoned")

const statusInterrupted = 130

// startup is what a usual .bashrc has.
const startup = `alias grep='grep --color=auto' egrep='egrep --color=auto' fgrep='fgrep --color=auto' diff='diff --color=auto' quit=exit`

// New returns a REPL. It touches nothing until Run.
func New(config Config) *REPL {
	return &REPL{
		config:   config,
		keyboard: newKeyboard(config.Stdin),
		display:  &display{config: config},
		history:  &history{path: config.History},
	}
}

// Options are for the shell that Run will be given.
func (r *REPL) Options() []shell.Option {
	return []shell.Option{shell.Interactive(), shell.Commands(r.commands()...)}
}

// Run prompts until exit, the end of input or the end of ctx, and returns the last status.
func (r *REPL) Run(ctx context.Context, sh Shell) (status int) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt) // Between commands, too, Ctrl-C must not end the process.
	defer signal.Stop(interrupts)
	defer context.AfterFunc(ctx, r.keyboard.unplug)()

	r.shell = sh
	r.warn(r.history.load(r.config.RustHistory))
	lines := r.newEditor(ctx, sh)
	defer lines.close()
	sh.Run(ctx, shell.Script{Text: startup})
	for {
		r.display.freshLine()
		text, err := lines.read(r.prompt(sh))
		switch {
		case errors.Is(err, errAbandoned):
			status = setStatus(ctx, sh, statusInterrupted)
		case err != nil && ctx.Err() != nil:
			return status
		case err != nil:
			return r.execute(ctx, sh, "exit") // This runs the EXIT trap.
		case strings.TrimSpace(text) != "":
			r.warn(r.history.add(text))
			if status = r.execute(ctx, sh, text); sh.Exited() {
				return status
			}
		}
	}
}

func (r *REPL) newEditor(ctx context.Context, sh Shell) editor {
	if !isCapable(r.config.Stderr) {
		return plainEditor{r.keyboard, r.config.Stderr, r.config.incomplete}
	}
	return newLineEditor(r.keyboard, r.display, r.history.entries, func(before string) completion { return complete(ctx, sh, before) })
}

// execute runs a command that Ctrl-C stops.
func (r *REPL) execute(ctx context.Context, sh Shell, text string) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if words, ok := r.config.question(text); ok {
		return r.ask(ctx, sh, words)
	}
	r.editorTyped.Store(namesEditor(text))
	defer r.editorTyped.Store(false)
	stdin := r.keyboard.claim()
	defer stdin.Close()
	status := sh.Run(ctx, shell.Script{
		Text: text, Stdin: stdin, Stdout: r.display.track(r.config.Stdout), Stderr: r.display.track(r.config.Stderr),
		Terminal: Describe(r.config.Stdin, r.config.Stdout, r.config.Stderr),
	})
	if ctx.Err() != nil {
		r.display.midLine.Store(true) // The terminal has echoed ^C.
	}
	return status
}

func (r *REPL) prompt(sh Shell) string {
	paint := r.display.paint
	prompt := paint("1;32", "lx") + ":" + paint("1;34", screen.Inert(sh.Dir()))
	if r.config.Drafts == nil {
		return prompt + "$ "
	}
	if count := r.config.Drafts(); count > 0 {
		prompt += " " + paint("33", "("+plural.Count(count, "draft", "drafts")+")")
	}
	return prompt + "$ "
}

func (r *REPL) warn(err error) {
	if err != nil {
		fmt.Fprintln(r.config.Stderr, "lx: note:", screen.Inert(err.Error()))
	}
}

// Confirm asks the person a question while a command runs, and reports whether
// the answer is yes. It reads the keyboard, so no pipe or file can answer.
func (r *REPL) Confirm(ctx context.Context, question string) bool {
	keys := r.keyboard.claim()
	defer keys.Close()
	defer context.AfterFunc(ctx, func() { keys.Close() })()
	r.display.freshLine()
	filter := screen.NewFilter(r.config.Stderr)
	fmt.Fprint(filter, question, " [y/N] ")
	filter.Close()
	answer, err := keys.line()
	if errors.Is(err, io.EOF) {
		r.display.midLine.Store(true)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return err == nil && (answer == "y" || answer == "yes")
}

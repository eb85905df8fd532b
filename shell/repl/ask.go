package repl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"lx/commands/command"
	"lx/shell"
)

// To ask reaches the network, so only the person may. The prompt takes the line itself, and the shell never has a way to.

// question returns what follows the word ask at the start of a line. That is plain words, and not bash.
func (c Config) question(line string) (words string, ok bool) {
	words, ok = strings.CutPrefix(strings.TrimSpace(line), "ask")
	trimmed := strings.TrimLeftFunc(words, unicode.IsSpace)
	return trimmed, ok && c.Ask != nil && (words == "" || trimmed != words) && !strings.HasPrefix(trimmed, "()")
}

// incomplete reports whether what has been typed needs more lines.
func (c Config) incomplete(text string) bool {
	_, isQuestion := c.question(text)
	return !isQuestion && shell.Incomplete(text+"\n")
}

// ask answers a question, and makes its status the shell's $?.
func (r *REPL) ask(ctx context.Context, sh Shell, words string) int {
	status := r.config.Ask(ctx, words, r.display.track(r.config.Stdout), r.display.track(r.config.Stderr))
	return setStatus(context.WithoutCancel(ctx), sh, status)
}

// setStatus sets $? in a way that set -e ignores.
func setStatus(ctx context.Context, sh Shell, status int) int {
	return sh.Run(ctx, shell.Script{Text: fmt.Sprintf("(exit %d) && :", status)})
}

// askCommand is there for help and completion, and to tell a script why it cannot ask.
func askCommand() *command.Command {
	refuse := func(context.Context, *command.Call) error {
		return errors.New("only a line that is typed at the prompt, and starts with ask, can ask; a script cannot reach the network")
	}
	return &command.Command{
		Name: "ask", Usage: "[FLAG]... QUESTION", Summary: "have your own model answer from the pages",
		Details: "The rest of the line is the question, and needs no quotes. 'ask --help' lists the flags.",
		Parsing: command.Verbatim, New: func() command.Program { return command.Func(refuse) },
	}
}

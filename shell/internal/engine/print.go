package engine

import (
	"strings"

	"lx/commands/command"
)

// runAsBuiltin runs a command that is a builtin in bash, where a broken pipe ends the shell.
func runAsBuiltin(b *builtin) error {
	b.status = b.invokeAs(b.words, true)
	if b.status == command.StatusBrokenPipe {
		b.unwind(exiting, b.status)
	}
	return nil
}

func echo(b *builtin) error {
	if b.options.xpgEcho {
		b.words = append([]string{"echo", "-e"}, b.args...)
	}
	return runAsBuiltin(b)
}

func printf(b *builtin) error {
	if len(b.args) == 0 || !strings.HasPrefix(b.args[0], "-v") {
		return runAsBuiltin(b)
	}
	flags, err := b.parseFlags("v:")
	if err != nil {
		return err
	}
	place, err := b.ParsePlace(flags.value('v'))
	if err != nil {
		return usageError(err.Error())
	}
	output := b.newCapture()
	stdout := b.fds.Swap(1, output.file())
	b.status = b.invokeAs(append([]string{"printf", "--"}, b.args...), true)
	b.attach(1, stdout)
	text, _, _ := strings.Cut(output.String(), "\x00")
	return b.Store(place, text, false)
}

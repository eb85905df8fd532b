package engine

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/shell/internal/word"
	"lx/vfs"
)

// builtinNames lists what findBuiltin finds.
const builtinNames = `. : [ alias bg bind break builtin caller cd command compgen complete compopt continue declare dirs
	disown echo enable eval exec exit export false fc fg getopts hash history jobs kill let local logout mapfile popd
	printf pushd pwd read readarray readonly return set shift shopt source suspend test times trap true type typeset
	ulimit umask unalias unset wait`

func findBuiltin(name string) func(*builtin) error {
	switch name {
	case ":", "true", "complete", "compopt", "bind":
		return func(*builtin) error { return nil }
	case "false":
		return func(b *builtin) error { b.status = 1; return nil }
	case ".", "source":
		return source
	case "[", "test":
		return runAsBuiltin
	case "alias":
		return alias
	case "bg", "fg", "suspend":
		return func(*builtin) error { return errors.New("no job control") }
	case "break":
		return leaveLoops(breaking)
	case "builtin":
		return builtinBuiltin
	case "caller":
		return caller
	case "cd":
		return cd
	case "command":
		return commandBuiltin
	case "compgen":
		return compgen
	case "continue":
		return leaveLoops(continuing)
	case "declare", "typeset", "local", "export", "readonly":
		return declare
	case "dirs":
		return dirs
	case "disown":
		return disown
	case "echo":
		return echo
	case "enable", "fc":
		return func(b *builtin) error { b.refuse(b.name + " is not supported"); return nil }
	case "eval":
		return eval
	case "exec":
		return exec
	case "exit", "logout":
		return exitBuiltin
	case "getopts":
		return getopts
	case "hash":
		return hash
	case "history":
		return history
	case "jobs":
		return jobsBuiltin
	case "kill":
		return kill
	case "let":
		return let
	case "mapfile", "readarray":
		return mapfile
	case "popd":
		return popd
	case "printf":
		return printf
	case "pushd":
		return pushd
	case "pwd":
		return pwd
	case "read":
		return read
	case "return":
		return returnBuiltin
	case "set":
		return set
	case "shift":
		return shift
	case "shopt":
		return shopt
	case "times":
		return func(b *builtin) error { b.println("0m0.000s 0m0.000s\n0m0.000s 0m0.000s"); return nil }
	case "trap":
		return trapBuiltin
	case "type":
		return typeBuiltin
	case "ulimit":
		return func(*builtin) error { return errors.New("the limits of this shell are set by lx's own flags") }
	case "umask":
		return umask
	case "unalias":
		return unalias
	case "unset":
		return unset
	case "wait":
		return wait
	}
	return nil
}

// builtin is one run of a builtin. It sets the process's status, which starts at 0.
type builtin struct {
	*process
	name           string
	args           []string        // those not yet parsed
	words          []string        // the name and all the arguments
	bindings       []*word.Binding // see process.arguments
	previousStatus int
	out            []byte
}

// usageError gives status 2. Any other error gives 1.
type usageError string

func (e usageError) Error() string { return string(e) }

var builtins = sync.Pool{New: func() any { return new(builtin) }}

func (p *process) runBuiltin(run func(*builtin) error, args []string, bindings []*word.Binding) {
	b := builtins.Get().(*builtin)
	*b = builtin{process: p, name: args[0], args: args[1:], words: args, bindings: bindings, previousStatus: p.status}
	p.status = 0
	b.check(run(b))
	b.flush()
	*b = builtin{}
	builtins.Put(b)
}

// check reports an error and fails the builtin, which may go on. It returns whether there was none.
func (b *builtin) check(err error) bool {
	if err == nil {
		return true
	}
	if _, fatal := errors.AsType[*word.FatalError](err); fatal || errors.Is(err, word.TooBigError{}) {
		b.abortLine(err)
		return false
	}
	b.complain(describe(err))
	if _, misused := errors.AsType[usageError](err); misused {
		b.status = 2
	} else if b.status < 128 {
		b.status = 1
	}
	return false
}

func (b *builtin) complain(message string) {
	b.flush()
	b.Warn(b.name + ": " + message)
}

func (b *builtin) printf(format string, args ...any) { b.out = fmt.Appendf(b.out, format, args...) }

func (b *builtin) println(line string) { b.out = append(append(b.out, line...), '\n') }

func (b *builtin) flush() {
	out := b.out
	b.out = nil
	if len(out) == 0 {
		return
	}
	if _, err := b.fds.Get(1).With(b.ctx).Write(out); command.IsBrokenPipe(err) {
		b.unwind(exiting, command.StatusBrokenPipe)
	} else if err != nil {
		b.check(errors.New("write error: " + vfs.Reason(err)))
	}
}

// number returns the one optional argument.
func (b *builtin) number(fallback int) (int, error) {
	if len(b.args) > 0 && b.args[0] == "--" {
		b.args = b.args[1:]
	}
	if len(b.args) == 0 {
		return fallback, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(b.args[0]))
	switch {
	case err != nil:
		return 0, usageError(b.args[0] + ": numeric argument required")
	case len(b.args) > 1:
		return 0, errors.New("too many arguments")
	}
	return n, nil
}

// history is empty, unless the host has a command of that name.
func history(b *builtin) error {
	if b.machine.commands["history"] != nil {
		b.status = b.invoke(b.words...)
	}
	return nil
}

func let(b *builtin) error {
	value, err := 0, errors.New("expression expected")
	for _, expression := range b.args {
		if value, err = b.Evaluate(expression); err != nil {
			break
		}
	}
	b.status = statusOf(value != 0)
	return err
}

func shift(b *builtin) error {
	switch count, err := b.number(1); {
	case err != nil:
		return errors.New(err.Error())
	case count < 0:
		return fmt.Errorf("%d: shift count out of range", count)
	case count > len(b.params):
		b.status = 1
	default:
		b.params = b.params[count:]
	}
	return nil
}

func exec(b *builtin) error {
	if _, err := b.parseFlags("l"); err != nil {
		return err
	}
	if len(b.args) == 0 {
		b.keepRedirects = true
		return nil
	}
	status, err := b.execute(b.args)
	if err != nil {
		b.complain(b.args[0] + ": not found")
	} else {
		b.traps = nil
	}
	b.unwind(exiting, status)
	return nil
}

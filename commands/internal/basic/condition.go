package basic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/meta"
	"lx/vfs"
)

var testCommand = command.Command{
	Name: "test", Aliases: []string{"["}, Usage: "EXPRESSION", Summary: "check files, strings and numbers",
	Details: "Files: -e -f -d -s -r -w -x -L -p FILE, and A -nt -ot -ef B. Strings: -n -z S, and A = != < > B.\n" +
		"Integers: A -eq -ne -lt -le -gt -ge B. Shell: -v NAME, -o OPTION. Join them with ! -a -o ( ).",
	Failure: statusMisuse, Parsing: command.Verbatim, New: func() command.Program { return command.Func(test) },
}

// shellState is a command.Shell that can answer test's -v, -R, -o and -t.
type shellState interface {
	// TestState reports whether name is a set variable (-v), a name reference (-R),
	// an option that is on (-o) or a terminal's descriptor (-t).
	TestState(operator, name string) bool
}

// condition evaluates test's arguments as it reads them, and keeps the first error.
type condition struct {
	call *command.Call
	args []string
	err  error
}

func test(_ context.Context, c *command.Call) error {
	t := condition{call: c, args: c.Args}
	if c.Name == "[" {
		if len(t.args) == 0 || t.args[len(t.args)-1] != "]" {
			return errors.New("missing `]'")
		}
		t.args = t.args[:len(t.args)-1]
	}
	if !t.counted(t.args) {
		c.Status = 1
	}
	return t.err
}

func (t *condition) fail(format string, args ...any) bool {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.args = nil
	return false
}

// counted applies POSIX's rules, which go by the number of arguments.
func (t *condition) counted(args []string) bool {
	switch count := len(args); {
	case count < 2:
		return count == 1 && args[0] != ""
	case count == 3 && isBinary(args[1]):
		return t.binary(args[0], args[1], args[2])
	case count == 3 && args[1] == "-a":
		return args[0] != "" && args[2] != ""
	case count == 3 && args[1] == "-o":
		return args[0] != "" || args[2] != ""
	case count <= 4 && args[0] == "!":
		return !t.counted(args[1:])
	case count == 2 && isUnary(args[0]):
		return t.unary(args[0], args[1])
	case count == 2:
		return t.fail("%s: unary operator expected", args[0])
	case count <= 4 && args[0] == "(" && args[count-1] == ")":
		return t.counted(args[1 : count-1])
	case count == 3:
		return t.fail("%s: binary operator expected", args[1])
	}
	result := t.or()
	switch {
	case len(t.args) == 0:
		return result
	case strings.HasPrefix(t.args[0], "-"):
		return t.fail("syntax error: `%s' unexpected", t.args[0])
	}
	return t.fail("too many arguments")
}

func (t *condition) accept(word string) bool {
	found := len(t.args) > 0 && t.args[0] == word
	if found {
		t.args = t.args[1:]
	}
	return found
}

func (t *condition) or() bool {
	result := t.and()
	for t.accept("-o") {
		result = t.and() || result
	}
	return result
}

func (t *condition) and() bool {
	result := t.term()
	for t.accept("-a") {
		result = t.term() && result
	}
	return result
}

func (t *condition) term() bool {
	switch args := t.args; {
	case len(args) == 0:
		return t.fail("argument expected")
	case t.accept("!"):
		return !t.term()
	case t.accept("("):
		result := t.or()
		if !t.accept(")") {
			return t.fail("`)' expected")
		}
		return result
	case len(args) >= 3 && isBinary(args[1]):
		t.args = args[3:]
		return t.binary(args[0], args[1], args[2])
	case len(args) >= 2 && isUnary(args[0]):
		t.args = args[2:]
		return t.unary(args[0], args[1])
	default:
		t.args = args[1:]
		return args[0] != ""
	}
}

func isUnary(word string) bool {
	return len(word) == 2 && word[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", word[1]) >= 0
}

func isBinary(word string) bool {
	switch word {
	case "=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef":
		return true
	}
	return false
}

func (t *condition) binary(left, operator, right string) bool {
	var order int
	switch {
	case operator == "-ef":
		leftPath, leftErr := t.call.FS.RealPath(left)
		rightPath, rightErr := t.call.FS.RealPath(right)
		return t.found(left, leftErr) && t.found(right, rightErr) && leftPath == rightPath
	case operator == "-nt":
		return t.newer(left, right)
	case operator == "-ot":
		return t.newer(right, left)
	case operator[0] == '-':
		order = cmp.Compare(t.integer(left), t.integer(right))
	default:
		order = strings.Compare(left, right)
	}
	switch operator {
	case "!=", "-ne":
		return order != 0
	case "<", "-lt":
		return order < 0
	case ">", "-gt":
		return order > 0
	case "-le":
		return order <= 0
	case "-ge":
		return order >= 0
	}
	return order == 0
}

func (t *condition) integer(text string) int64 {
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, cformat.Spaces), " \t"), 10, 64)
	if err != nil {
		t.fail("%s: integer expression expected", text)
	}
	return n
}

// found reports whether a look at a file succeeded. Trouble that says nothing
// about the file, such as a server that is down, is an error and not a "no".
func (t *condition) found(name string, err error) bool {
	if err == nil || vfs.IsMissing(err) || errors.Is(err, fs.ErrPermission) || isBadPath(err) {
		return err == nil
	}
	return t.fail("%s: %s", name, vfs.Reason(err))
}

func isBadPath(err error) bool {
	return errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.EINVAL)
}

func (t *condition) newer(name, than string) bool {
	info, err := t.call.FS.Stat(name)
	other, otherErr := t.call.FS.Stat(than)
	return t.found(name, err) && (!t.found(than, otherErr) || info.ModTime().After(other.ModTime()))
}

func (t *condition) unary(operator, operand string) bool {
	stat := t.call.FS.Stat
	switch operator {
	case "-n":
		return operand != ""
	case "-z":
		return operand == ""
	case "-v", "-R", "-o", "-t":
		state, ok := t.call.Shell.(shellState)
		return ok && state.TestState(operator, operand)
	case "-h", "-L":
		stat = t.call.FS.Lstat
	}
	info, err := stat(operand)
	if !t.found(operand, err) {
		return false
	}
	if operator == "-s" {
		size, err := vfs.Size(info)
		return t.found(operand, err) && size > 0
	}
	if operator == "-w" {
		return meta.Writable(t.call.FS, operand, info.Mode())
	}
	return modeHolds(operator[1], info.Mode())
}

func modeHolds(letter byte, mode fs.FileMode) bool {
	bits := [...]fs.FileMode{
		fs.ModeDir, fs.ModeCharDevice, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeSymlink, fs.ModeSymlink,
		fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky, 0o400, 0o100,
	}
	if i := strings.IndexByte("dcpShLugkrx", letter); i >= 0 {
		return mode&bits[i] != 0
	}
	switch letter {
	case 'f':
		return mode.IsRegular()
	case 'b':
		return mode.Type() == fs.ModeDevice
	}
	// Every file is the user's own, and none keeps a time of reading for -N.
	return letter != 'N'
}

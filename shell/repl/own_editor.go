package repl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	words "mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/screen"
	"lx/vfs"
)

// An editor can run anything on the host, so only the person may open one. It must be named
// in the line that they typed, and run by that line itself, not by a function, a file or a child shell.

const maxEdited = 64 << 20

func editorNames() []string { return []string{"vim", "vi", "nvim", "nano"} }

// namesEditor reports whether a line has a command that is spelled as one that opens an editor.
func namesEditor(line string) (found bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			name := call.Args[0].Lit()
			found = found || slices.Contains(editorNames(), name) || name == "edit" && len(call.Args) == 2
		}
	}
	return found
}

// editorCommands returns the one that stands for the usual editors, and edit with its further form.
func (r *REPL) editorCommands(edit *command.Command) []*command.Command {
	either := *edit
	either.Usage, either.Details = edit.Usage+" | PAGE[:LINE]", edit.Details+"\nWith only a PAGE, it opens your own editor on a draft."
	either.Parsing, either.New = command.Verbatim, func() command.Program { return editOrOpen{r, edit} }
	return []*command.Command{&either, {
		Name: editorNames()[0], Aliases: editorNames()[1:], Usage: "[+LINE] PAGE[:LINE]", Summary: "open your own editor on a draft",
		Details: "It is VISUAL or EDITOR, as they were when lx started, or else the one that you name.",
		New:     func() command.Program { return command.Func(r.openEditor) },
	}}
}

type editOrOpen struct {
	repl *REPL
	edit *command.Command
}

func (e editOrOpen) Flags(set *option.Set) { e.edit.New().Flags(set) }

func (e editOrOpen) Run(ctx context.Context, c *command.Call) error {
	if len(c.Args) == 1 && !strings.HasPrefix(c.Args[0], "-") {
		return e.repl.openEditor(ctx, c)
	} else if slices.Equal(c.Args, []string{"--help"}) {
		c.Out.Print(e.repl.editorCommands(e.edit)[0].Help())
		return nil
	}
	return command.Exit(e.edit.Invoke(ctx, c.Process, append([]string{c.Name}, c.Args...)))
}

// editedPlace reads the operands. The line is 0 if they name none.
func editedPlace(c *command.Call) (name string, line int, err error) {
	operands := c.Args
	if len(operands) == 2 && strings.HasPrefix(operands[0], "+") {
		line, err = strconv.Atoi(operands[0])
		operands = operands[1:]
	}
	if len(operands) != 1 || err != nil {
		return "", 0, command.Usagef("expected one PAGE")
	}
	name = operands[0]
	if _, err := c.FS.Stat(name); vfs.IsMissing(err) {
		hit := strings.TrimSuffix(name, ":") // As search and grep -n print it.
		if colon := strings.LastIndexByte(hit, ':'); colon > 0 {
			if number, err := strconv.Atoi(hit[colon+1:]); err == nil {
				return hit[:colon], number, nil
			}
		}
	}
	return name, line, nil
}

func (r *REPL) openEditor(ctx context.Context, c *command.Call) error {
	if !c.Typed || !r.editorTyped.Load() {
		return errors.New("only a command that is typed at the prompt can open an editor; a script has 'edit PAGE OLD NEW' and sed -i")
	} else if !c.Terminal.Attached || c.StdinPiped {
		return errors.New("an editor needs the terminal, so it cannot be piped or redirected")
	}
	name, line, err := editedPlace(c)
	if err != nil {
		return err
	}
	program, err := chosenEditor(c.Name, line)
	if err != nil {
		return err
	}
	old, isNew, err := readToEdit(c.FS, name)
	if err != nil {
		c.Failf("%s: %v", name, err)
		return nil
	}
	dir, err := os.MkdirTemp("", "lx-edit-")
	if err != nil {
		return err
	}
	copied := filepath.Join(dir, hostName(name))
	if err := os.WriteFile(copied, old, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	start := time.Now()
	failure := r.runEditor(program, copied)
	text, err := os.ReadFile(copied)
	if err != nil || bytes.Equal(text, old) {
		if failure == nil && time.Since(start) < time.Second {
			c.Note("the editor ended at once; one that opens a window must be told to wait, as in EDITOR='code --wait'")
		}
		return errors.Join(failure, err, os.RemoveAll(dir))
	}
	// Ctrl-C in the editor ends ctx too, and must cost neither the work nor the news of where it is.
	if failure == nil {
		failure = saveEdited(c.FS.WithContext(context.WithoutCancel(ctx)), name, old, text, isNew)
	}
	if failure != nil {
		fmt.Fprintln(r.config.Stderr, screen.Inert(fmt.Sprintf("%s: %s is not saved: %s; your text is kept in %s", c.Name, name, vfs.Reason(failure), copied)))
		return command.Exit(1)
	}
	return os.RemoveAll(dir)
}

// chosenEditor returns the program and its first arguments. A script's variables have no say.
func chosenEditor(typed string, line int) (program []string, err error) {
	choice := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	candidates := []string{choice}
	if choice == "" {
		candidates = slices.DeleteFunc([]string{typed, "editor", "nano", "vim", "vi", "notepad"}, func(name string) bool { return name == "edit" })
	}
	if at := slices.IndexFunc(candidates, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	}); at >= 0 {
		program = []string{candidates[at]}
	} else if program, err = words.Fields(choice, os.Getenv); err != nil || len(program) == 0 {
		return nil, errors.New("no editor is found; set EDITOR before you start lx")
	}
	if line > 0 && slices.Contains(append(editorNames(), "editor", "emacs", "micro"), filepath.Base(program[0])) {
		program = append(program, "+"+strconv.Itoa(line))
	}
	return program, nil
}

// readToEdit fails for a file that could not be saved, so that no work is spent on it.
func readToEdit(view *vfs.View, name string) (text []byte, isNew bool, err error) {
	file, err := view.OpenFile(name, os.O_RDWR, 0)
	if vfs.IsMissing(err) {
		_, err = view.ReadDir(path.Dir(name))
		return nil, true, err
	} else if err != nil {
		return nil, false, err
	}
	defer file.Close()
	if text, err = io.ReadAll(io.LimitReader(file, maxEdited+1)); len(text) > maxEdited {
		err = errors.New("larger than 64 MiB, the most that is opened in an editor")
	}
	return text, false, err
}

// hostName is a file's name on any system. With a dot first, an editor might take it for its own settings.
func hostName(name string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, path.Base(name)), ".")
}

func (r *REPL) runEditor(program []string, file string) error {
	keys := r.keyboard.claim() // No job may read the keyboard meanwhile.
	defer keys.Close()
	if r.config.Pause != nil {
		defer r.config.Pause()()
	}
	editor := exec.Command(program[0], append(program[1:], file)...) //nolint:noctx // Only the person ends it.
	editor.Stdin, editor.Stdout, editor.Stderr = r.config.Stdin, r.config.Stdout, r.config.Stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor has failed (%s)", err.Error())
	}
	return nil
}

// saveEdited keeps what others have written since the editor was opened, or fails.
func saveEdited(view *vfs.View, name string, old, text []byte, isNew bool) error {
	flag := os.O_CREATE | os.O_EXCL
	if !isNew {
		if err := view.Replace(name, old, text); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		flag = os.O_TRUNC
	}
	file, err := view.OpenFile(name, os.O_WRONLY|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return cmp.Or(err, file.Close())
}

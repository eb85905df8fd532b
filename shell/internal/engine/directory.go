package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"lx/shell/internal/vars"
	"lx/vfs"
)

func cd(b *builtin) error {
	flags, err := b.parseFlags("LPe")
	if err != nil {
		return err
	}
	if len(b.args) > 1 {
		return errors.New("too many arguments")
	}
	target, announce, err := b.destination()
	if err != nil || target == "" {
		return err
	}
	if flags.has('P') {
		if target, err = b.files().RealPath(target); err != nil {
			return err
		}
	}
	if err := b.changeDirectory(target); err != nil {
		return err
	}
	if announce {
		b.println(b.dir)
	}
	return nil
}

// destination returns where cd is to go, and whether it should say so.
func (b *builtin) destination() (target string, announce bool, err error) {
	if len(b.args) == 0 || b.args[0] == "-" {
		name := [...]string{"HOME", "OLDPWD"}[len(b.args)]
		target, isSet := b.Lookup(name).Value()
		if !isSet {
			err = errors.New(name + " not set")
		}
		return target, len(b.args) > 0, err
	}
	target = b.args[0]
	if list := b.Lookup("CDPATH").String(); list != "" && !strings.HasPrefix(target, "/") && !strings.HasPrefix(target, ".") {
		for dir := range strings.SplitSeq(list, ":") {
			if info, err := b.files().Stat(vfs.Child(dir, target)); dir != "" && err == nil && info.IsDir() {
				return vfs.Child(dir, target), true, nil
			}
		}
	}
	return target, false, nil
}

func (p *process) changeDirectory(target string) error {
	dir := p.files().Abs(target)
	info, err := p.files().Stat(target)
	if strings.Trim(target, "./") == "" { // leaving a directory that has been removed
		info, err = p.files().Stat(dir)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.suggestPath(strings.TrimRight(target, "/"))
	case err != nil:
	case !info.IsDir():
		err = syscall.ENOTDIR
	case info.Mode()&0o100 == 0 && info.Mode().Perm() != 0: // some file systems give no permissions at all
		err = syscall.EACCES
	}
	if err != nil {
		return vfs.Fail("cd", target, err)
	}
	previous := p.Vars.Edit("OLDPWD")
	previous.Set(p.dir)
	previous.Change(vars.Exported, 0)
	p.dir, p.view = dir, nil
	return p.Set("PWD", dir)
}

func pwd(b *builtin) error {
	flags, err := b.parseFlags("LP")
	dir := b.dir
	if flags.has('P') {
		dir, err = b.files().RealPath(dir)
	}
	if err == nil {
		b.println(dir)
	}
	return err
}

// directories returns the stack of pushd, the working directory first.
func (p *process) directories() []string { return append([]string{p.dir}, p.dirStack...) }

// stackArguments reads the +N or -N of dirs, pushd and popd, then the flags. With none, position is -1.
func (b *builtin) stackArguments(spec string) (position int, flags flagSet, err error) {
	position = -1
	i := slices.IndexFunc(b.args, func(arg string) bool {
		_, err := strconv.Atoi(arg)
		return err == nil && (arg[0] == '+' || arg[0] == '-')
	})
	if i >= 0 {
		arg := b.args[i]
		position = atoi(arg)
		if arg[0] == '-' {
			position += len(b.dirStack)
		}
		if position < 0 || position > len(b.dirStack) {
			return 0, nil, errors.New(arg + ": directory stack index out of range")
		}
		b.args = slices.Concat(b.args[:i], b.args[i+1:])
	}
	flags, err = b.parseFlags(spec)
	return position, flags, err
}

func dirs(b *builtin) error {
	position, flags, err := b.stackArguments("clpv")
	switch {
	case err != nil:
	case flags.has('c'):
		b.dirStack = nil
	case position >= 0:
		b.printDirectories(b.directories()[position:position+1], flags)
	default:
		b.printDirectories(b.directories(), flags)
	}
	return err
}

func (b *builtin) printDirectories(stack []string, flags flagSet) {
	home, separator := b.Lookup("HOME").String(), " "
	if flags.has('p') || flags.has('v') {
		separator = "\n"
	}
	for i, dir := range stack {
		if len(home) > 1 && vfs.Within(dir, home) && !flags.has('l') {
			stack[i] = "~" + dir[len(home):]
		}
		if flags.has('v') {
			stack[i] = fmt.Sprintf("%2d  %s", i, stack[i])
		}
	}
	b.println(strings.Join(stack, separator))
}

func pushd(b *builtin) error {
	position, flags, err := b.stackArguments("n")
	switch stack := b.directories(); {
	case err != nil:
		return err
	case len(b.args) > 1:
		return errors.New("too many arguments")
	case len(b.args) == 1 && flags.has('n'):
		return b.setDirectories(slices.Insert(stack, 1, b.args[0]))
	case len(b.args) == 1:
		target, _, err := b.destination()
		if err != nil {
			return err
		}
		return b.setDirectories(slices.Insert(stack, 0, target))
	case position >= 0:
		return b.setDirectories(slices.Concat(stack[position:], stack[:position]))
	case len(stack) == 1:
		return errors.New("no other directory")
	default:
		stack[0], stack[1] = stack[1], stack[0]
		return b.setDirectories(stack)
	}
}

func popd(b *builtin) error {
	position, flags, err := b.stackArguments("n")
	switch {
	case err != nil:
		return err
	case len(b.args) > 0:
		return usageError(b.args[0] + ": invalid argument")
	case len(b.dirStack) == 0:
		return errors.New("directory stack empty")
	case flags.has('n'):
		position = max(position, 1)
	}
	position = max(position, 0)
	return b.setDirectories(slices.Delete(b.directories(), position, position+1))
}

func (b *builtin) setDirectories(stack []string) error {
	if stack[0] != b.dir {
		if err := b.changeDirectory(stack[0]); err != nil {
			return err
		}
	}
	b.dirStack = stack[1:]
	b.printDirectories(b.directories(), nil)
	return nil
}

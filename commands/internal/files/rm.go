package files

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/internal/base/plural"
	"lx/vfs"
)

var rmCommand = command.Command{
	Name: "rm", Usage: "[OPTION]... FILE...", Summary: "remove files or directories",
	Details: "A page T.mdx cannot be removed while it has children in T.", New: command.New[rm],
}

type asking uint8

const (
	askNever asking = iota
	askOnce
	askAlways
)

type rm struct{ remover }

// remover removes trees, for rm and for mv between mounts.
type remover struct {
	recursive, emptyDirs bool
	force, verbose       bool
	asking               asking

	c *command.Call
	// refused holds the files to try again: a page can go once a later operand has taken its children.
	refused []*vfs.Entry
}

// Flags declares GNU's flags.
func (r *rm) Flags(set *option.Set) {
	set.Bool(&r.recursive, "-r, -R, --recursive", "remove directories and their contents")
	set.Bool(&r.emptyDirs, "-d, --dir", "remove empty directories")
	set.Func("-f, --force", "pass over missing files, and never ask", func() { r.force, r.asking = true, askNever })
	set.Func("-i", "ask before each removal", func() { r.force, r.asking = false, askAlways })
	set.Func("-I", "ask once, for more than three files or for -r", func() { r.force, r.asking = false, askOnce })
	set.Value("--interactive[=WHEN]", "ask never, once or always", func(value string) error {
		when, err := option.Match("--interactive", cmp.Or(value, "always"), "never", "no", "none", "once", "always", "yes")
		if r.asking = askAlways; when == "once" {
			r.asking = askOnce
		} else if strings.HasPrefix(when, "n") {
			r.asking = askNever
		}
		return err
	})
	set.Bool(&r.verbose, "-v, --verbose", "say what is removed")
	set.Ignore("--preserve-root[=all]", "")
	set.Refuse("--no-preserve-root", "name the directories to remove")
}

// Run removes each operand.
func (r *rm) Run(_ context.Context, c *command.Call) error {
	if r.c = c; len(c.Args) == 0 && !r.force {
		return errMissingOperand()
	}
	if r.asking == askOnce && (r.recursive || len(c.Args) > 3) && !meta.Confirm(c, r.questionForAll()) {
		return nil
	}
	for _, name := range c.Args {
		r.removeOperand(name)
	}
	r.retry()
	return nil
}

func (r *rm) questionForAll() string {
	question := "rm: remove " + plural.Count(len(r.c.Args), "argument", "arguments")
	if r.recursive {
		question += " recursively"
	}
	return question + "? "
}

func (r *remover) removeOperand(name string) {
	switch base := meta.Base(name); {
	case r.recursive && (base == "." || base == ".."):
		r.c.Failf("refusing to remove '.' or '..' directory: skipping %s", command.Quote(name))
		return
	case r.recursive && base == "/":
		r.c.Failf("it is dangerous to operate recursively on '/'")
		return
	}
	// Directories less deep than this hold something that stays.
	keptDepth := 0
	for entry := range (vfs.Walk{Leave: true}).From(r.c.FS, name) {
		switch {
		case entry.Err != nil:
			if !vfs.IsMissing(entry.Err) || !r.force && entry.Depth == 0 {
				r.fail(entry.Path, entry.Err)
				keptDepth = entry.Depth + 1
			}
		case entry.IsDir() && !entry.Leaving:
			if !r.enter(entry) {
				keptDepth = entry.Depth + 1
			}
		case entry.Depth < keptDepth || !r.remove(entry):
			keptDepth = entry.Depth
		}
	}
}

// enter keeps the walk out of a directory unless it is to be emptied, and reports whether it may then be removed.
func (r *remover) enter(dir *vfs.Entry) bool {
	switch {
	case r.recursive && (r.asking != askAlways || r.isEmpty(dir.Path) || r.confirm("descend into directory", dir.Path)):
		return true
	case !r.recursive && !r.emptyDirs:
		r.fail(dir.Path, syscall.EISDIR)
	}
	dir.Skip()
	return !r.recursive && r.emptyDirs
}

func (r *remover) isEmpty(dir string) bool {
	children, err := r.c.FS.ReadDir(dir)
	return err == nil && len(children) == 0
}

func (r *remover) confirm(action, name string) bool {
	return meta.Confirm(r.c, "rm: "+action+" "+command.Quote(name)+"? ")
}

func (r *remover) remove(entry *vfs.Entry) bool {
	if r.asking == askAlways && !r.confirm("remove "+meta.KindOf(entry.Type()).Name, entry.Path) {
		return false
	}
	err := r.unlink(entry)
	if err != nil && entry.Depth == 0 && !entry.IsDir() {
		r.refused = append(r.refused, entry)
	} else if err != nil {
		r.fail(entry.Path, err)
	}
	return err == nil
}

// unlink is content if a file that was listed has since gone with its twin.
func (r *remover) unlink(entry *vfs.Entry) error {
	if err := r.c.FS.Remove(entry.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if r.verbose && entry.IsDir() {
		r.c.Out.Println("removed directory " + command.Quote(entry.Path))
	} else if r.verbose {
		r.c.Out.Println("removed " + command.Quote(entry.Path))
	}
	return nil
}

func (r *remover) retry() {
	for _, entry := range r.refused {
		if err := r.unlink(entry); err != nil {
			r.fail(entry.Path, err)
		}
	}
}

func (r *remover) fail(name string, err error) {
	r.c.Failf("cannot remove %s: %v", command.Quote(name), err)
}

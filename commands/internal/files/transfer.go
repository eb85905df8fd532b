package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

type clobbering uint8

const (
	replace clobbering = iota
	askFirst
	keep
)

// transfer is what cp and mv share: where each source goes, and what happens to a file that is there.
type transfer struct {
	targetDir              string
	noTargetDir, trimSlash bool
	clobbering             clobbering
	onlyOlder, verbose     bool
	backUp                 bool
	control, suffix        string

	c *command.Call
	// written holds the files that this run has made, which it must not then replace.
	written map[string]bool
}

// route is a source and the path that it is to have.
type route struct{ from, to string }

func (t *transfer) flags(set *option.Set) {
	set.String(&t.targetDir, "-t, --target-directory=DIR", "put every SOURCE into DIR")
	set.Bool(&t.noTargetDir, "-T, --no-target-directory", "treat DEST as the new name, even if it is a directory")
	option.Choice(set, &t.clobbering, askFirst, "-i, --interactive", "ask before replacing a file")
	option.Choice(set, &t.clobbering, keep, "-n, --no-clobber", "never replace a file")
	set.Bool(&t.onlyOlder, "-u, --update", "replace only older files")
	set.Bool(&t.backUp, "-b", "keep a replaced file, with ~ after its name")
	set.Value("--backup[=CONTROL]", "like -b: simple, numbered, existing or none", func(value string) error {
		t.backUp, t.control = true, cmp.Or(value, t.control)
		return nil
	})
	set.Value("-S, --suffix=SUFFIX", "like -b, with SUFFIX", func(value string) error {
		t.backUp, t.suffix = true, value
		return nil
	})
	set.Bool(&t.trimSlash, "--strip-trailing-slashes", "drop slashes at the end of each SOURCE")
	set.Bool(&t.verbose, "-v, --verbose", "say what is done")
}

// plan reads the operands. In a directory, a source gets the path that within gives it.
func (t *transfer) plan(c *command.Call, within func(source string) string) ([]route, error) {
	t.c, t.written = c, map[string]bool{}
	if err := t.settleBackup(); err != nil {
		return nil, err
	}
	sources, err := t.splitOperands(c.Args)
	routes := make([]route, len(sources))
	for i, source := range sources {
		if t.trimSlash {
			source = cmp.Or(strings.TrimRight(source, "/"), source)
		}
		if routes[i] = (route{source, c.Args[len(c.Args)-1]}); t.targetDir != "" {
			routes[i].to = vfs.Child(t.targetDir, within(source))
		}
	}
	return routes, err
}

func (t *transfer) settleBackup() (err error) {
	if !t.backUp {
		return nil
	} else if t.clobbering == keep {
		return command.Usagef("options --backup and --no-clobber are mutually exclusive")
	}
	t.suffix = cmp.Or(t.suffix, t.c.Getenv("SIMPLE_BACKUP_SUFFIX"), "~")
	t.control, err = option.Match("backup type", cmp.Or(t.control, t.c.Getenv("VERSION_CONTROL"), "existing"),
		"none", "off", "simple", "never", "existing", "nil", "numbered", "t")
	t.backUp = t.control != "none" && t.control != "off"
	return err
}

// splitOperands returns the sources, and sets targetDir if they go into a directory.
func (t *transfer) splitOperands(args []string) ([]string, error) {
	last := len(args) - 1
	switch {
	case len(args) == 0:
		return nil, errMissingFile()
	case t.targetDir != "" && t.noTargetDir:
		return nil, command.Usagef("cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case t.targetDir != "":
		return args, filter.Because("target directory "+command.Quote(t.targetDir), checkDir(t.c.FS, t.targetDir))
	case len(args) == 1:
		return nil, command.Usagef("missing destination file operand after %s", command.Quote(args[0]))
	case t.noTargetDir && len(args) > 2:
		return nil, command.Usagef("extra operand %s", command.Quote(args[2]))
	case t.noTargetDir:
		return args[:last], nil
	}
	if err := checkDir(t.c.FS, args[last]); err == nil {
		t.targetDir = args[last]
	} else if len(args) > 2 || !vfs.IsMissing(err) {
		return nil, filter.Because("target "+command.Quote(args[last]), err)
	}
	return args[:last], nil
}

func checkDir(view *vfs.View, name string) error {
	info, err := view.Stat(name)
	if err == nil && !info.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

// notADirectory is why a file cannot get a name that ends in a slash.
func (t *transfer) notADirectory(name string) error {
	parent, _ := meta.Split(name)
	return cmp.Or(checkDir(t.c.FS, parent), error(syscall.ENOTDIR))
}

// baseName is what a source is called in a directory. ".." stands for its contents, as "." does.
func baseName(source string) string {
	if base := meta.Base(source); base != ".." && base != "/" {
		return base
	}
	return "."
}

// fail reports trouble with a route. format is given the two paths, then args.
func (t *transfer) fail(r route, format string, args ...any) bool {
	t.c.Failf(format, append([]any{command.Quote(r.from), command.Quote(r.to)}, args...)...)
	return false
}

// occupant describes what is at the end of a route: nil if nothing.
func (t *transfer) occupant(r route) (info fs.FileInfo, ok bool) {
	info, err := t.c.FS.Lstat(r.to)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, t.fail(r, "cannot stat %[2]s: %[3]v", err)
	} else if err != nil {
		return nil, true
	}
	return info, true
}

// mayReplace reports whether source may take the place of the file that is there, and says why not if that is a fault.
func (t *transfer) mayReplace(r route, source, there fs.FileInfo) bool {
	switch {
	case t.clobbering == keep:
		return false
	case t.sameFile(r):
		return t.fail(r, "%s and %s are the same file")
	case t.onlyOlder && !source.IsDir() && !source.ModTime().After(there.ModTime()):
		return false
	case t.clobbering == askFirst && !meta.Confirm(t.c, t.c.Name+": overwrite "+command.Quote(r.to)+"? "):
		return false
	case source.IsDir() && !there.IsDir():
		return t.fail(r, "cannot overwrite non-directory %[2]s with directory %[1]s")
	case !source.IsDir() && there.IsDir():
		return t.fail(r, "cannot overwrite directory %[2]s with non-directory")
	case t.written[t.c.FS.Abs(r.to)] && there.Mode().IsRegular() && !t.numbersBackups():
		return t.fail(r, "will not overwrite just-created %[2]s with %[1]s")
	}
	return true
}

func (t *transfer) sameFile(r route) bool {
	from, err := t.c.FS.RealPath(r.from)
	to, _ := t.c.FS.RealPath(r.to) // A dangling link is no file.
	return err == nil && from == to
}

func (t *transfer) numbersBackups() bool { return t.control == "numbered" || t.control == "t" }

// backupName is where the file at name is kept.
func (t *transfer) backupName(name string) (string, error) {
	if t.control == "simple" || t.control == "never" {
		return name + t.suffix, nil
	}
	dir, base := meta.Split(name)
	siblings, err := t.c.FS.ReadDir(dir)
	highest := 0
	for _, sibling := range siblings {
		if version, ok := strings.CutPrefix(sibling.Name(), base+".~"); ok {
			if number, rest, _ := filter.CutNumber(version); rest == "~" {
				highest = max(highest, number)
			}
		}
	}
	if highest == 0 && !t.numbersBackups() {
		return name + t.suffix, err
	}
	return name + ".~" + strconv.Itoa(highest+1) + "~", err
}

// putAside makes a backup of what is at the end of a route, if one is wanted, and returns its name.
func (t *transfer) putAside(r route) (backup string, ok bool) {
	if !t.backUp {
		return "", true
	}
	backup, err := t.backupName(r.to)
	if t.c.FS.Abs(backup) == t.c.FS.Abs(r.from) {
		return "", t.fail(r, "backing up %[2]s might destroy source;  %[1]s left as it is")
	}
	if err == nil {
		err = t.c.FS.Rename(r.to, backup)
	}
	return backup, err == nil || t.fail(r, "cannot backup %[2]s: %[3]v", err)
}

// announce is the line of -v.
func (t *transfer) announce(verb string, r route, backup string) {
	if !t.verbose {
		return
	}
	if backup != "" {
		backup = fmt.Sprintf(" (backup: %s)", command.Quote(backup))
	}
	t.c.Out.Println(verb + command.Quote(r.from) + " -> " + command.Quote(r.to) + backup)
}

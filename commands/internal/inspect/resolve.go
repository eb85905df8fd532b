package inspect

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var (
	realpathCommand = command.Command{Name: "realpath", Usage: "[OPTION]... FILE...", Summary: "print absolute paths, with links resolved", New: command.New[realpath]}
	readlinkCommand = command.Command{Name: "readlink", Usage: "[OPTION]... FILE...", Summary: "print where links point", New: command.New[readlink]}
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// existence says how much of a path must exist.
type existence uint8

const (
	allButLast existence = iota + 1
	everyPart
	noPart
)

type resolver struct {
	needs     existence
	keepLinks bool
}

func (r *resolver) flags(set *option.Set) {
	option.Choice(set, &r.needs, everyPart, "-e, --canonicalize-existing", "resolve a path of which every part must exist")
	option.Choice(set, &r.needs, noPart, "-m, --canonicalize-missing", "resolve a path of which no part need exist")
}

func (r *resolver) resolve(view *vfs.View, name string) (string, error) {
	if name == "" {
		return "", syscall.ENOENT
	}
	real, rest := view.Dir(), name
	for links := 0; rest != ""; {
		if rest[0] == '/' {
			real = "/"
		}
		part, after, more := strings.Cut(rest, "/")
		next := path.Join(real, part)
		rest = strings.TrimLeft(after, "/")
		target, err := r.inspect(view, next, more, rest == "")
		switch {
		case err != nil:
			return "", err
		case target == "":
			real = next
		case links == maxLinks:
			return "", syscall.ELOOP
		case more:
			links, rest = links+1, target+"/"+rest
		default:
			links, rest = links+1, target
		}
	}
	return real, nil
}

// inspect checks one part of a path, and returns its target if it is a link to follow.
func (r *resolver) inspect(view *vfs.View, name string, wantDir, last bool) (target string, err error) {
	stat := view.Lstat
	if r.keepLinks {
		stat = view.Stat
	}
	info, err := stat(name)
	switch {
	case err == nil && meta.IsLink(info.Mode()):
		return view.Readlink(name)
	case err == nil && wantDir && !info.IsDir():
		err = syscall.ENOTDIR
	}
	if r.needs == noPart && vfs.IsMissing(err) || r.needs == allButLast && (last || r.keepLinks) && errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return "", err
}

type realpath struct {
	resolver
	lines
	logical, quiet   bool
	relativeTo, base string
}

// Flags declares GNU's flags.
func (r *realpath) Flags(set *option.Set) {
	r.needs = allButLast
	r.flags(set)
	set.Bool(&r.keepLinks, "-s, --strip, --no-symlinks", "do not resolve links")
	set.Bool(&r.logical, "-L, --logical", "resolve .. before links")
	set.Func("-P, --physical", "resolve links as they come", func() { r.keepLinks, r.logical = false, false })
	set.String(&r.relativeTo, "--relative-to=DIR", "print paths from DIR")
	set.String(&r.base, "--relative-base=DIR", "print absolute paths, except below DIR")
	set.Bool(&r.quiet, "-q, --quiet", "report no error")
	r.lines.Flags(set)
}

// Run prints each path.
func (r *realpath) Run(_ context.Context, c *command.Call) error {
	r.relativeTo = cmp.Or(r.relativeTo, r.base)
	for _, dir := range [...]*string{&r.relativeTo, &r.base} {
		if *dir != "" {
			real, err := r.resolve(c.FS, *dir)
			if err != nil {
				return filter.Named(*dir, err)
			}
			*dir = real
		}
	}
	for _, name := range c.Args {
		start := name
		if r.logical && name != "" {
			start = c.FS.Abs(name)
		}
		if real, err := r.resolve(c.FS, start); err == nil {
			r.print(c, r.shown(real))
		} else if c.Status = 1; !r.quiet {
			c.Warnf("%s: %v", command.QuoteIfNeeded(name), err)
		}
	}
	return needOperands(c)
}

func (r *realpath) shown(real string) string {
	if base := cmp.Or(r.base, "/"); r.relativeTo == "" || !vfs.Within(real, base) || !vfs.Within(r.relativeTo, base) {
		return real
	}
	up, common := ".", r.relativeTo
	for ; !vfs.Within(real, common); common = path.Dir(common) {
		up += "/.."
	}
	return path.Join(up, real[len(common):])
}

type readlink struct {
	resolver
	lines
	noNewline, verbose bool
}

// Flags declares GNU's flags.
func (r *readlink) Flags(set *option.Set) {
	option.Choice(set, &r.needs, allButLast, "-f, --canonicalize", "resolve a path of which all but the last part must exist")
	r.flags(set)
	set.Bool(&r.noNewline, "-n, --no-newline", "print no newline")
	option.Choice(set, &r.verbose, false, "-q, -s, --quiet, --silent", "report no error, as by default")
	set.Bool(&r.verbose, "-v, --verbose", "report errors")
	r.lines.Flags(set)
}

// Run prints each target.
func (r *readlink) Run(_ context.Context, c *command.Call) error {
	read := r.resolve
	if r.needs == 0 {
		read = (*vfs.View).Readlink
	}
	if r.noNewline && len(c.Args) > 1 {
		c.Warnf("ignoring --no-newline with multiple arguments")
	}
	for _, name := range c.Args {
		switch target, err := read(c.FS, name); {
		case err != nil && (r.verbose || !vfs.IsMissing(err) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.ELOOP)):
			c.Failf("%s: %v", command.QuoteIfNeeded(name), err)
		case err != nil:
			c.Status = 1
		case r.noNewline && len(c.Args) == 1:
			c.Out.Print(target)
		default:
			r.print(c, target)
		}
	}
	return needOperands(c)
}

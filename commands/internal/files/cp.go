package files

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/vfs"
)

var cpCommand = command.Command{
	Name: "cp", Usage: "[OPTION]... SOURCE... DEST", Summary: "copy files and directories",
	Details: "Links cannot be made here, so copying a tree that holds some needs -L.", New: command.New[cp],
}

type linkRule uint8

const (
	// byRecursion follows links unless the copy is recursive.
	byRecursion linkRule = iota
	followNone
	followOperands
	followAll
)

type cp struct {
	copier
	links   linkRule
	parents bool
}

// Flags declares GNU's flags.
func (p *cp) Flags(set *option.Set) {
	set.Bool(&p.recursive, "-r, -R, --recursive", "copy directories")
	set.Func("-a, --archive", "like -rpP", func() { p.recursive, p.keepMode, p.keepTime, p.links = true, true, true, followNone })
	set.Func("-p", "keep modes and times", func() { p.keepMode, p.keepTime = true, true })
	set.Value("--preserve[=LIST]", "keep mode, timestamps or all", func(list string) error { return p.preserve("--preserve", list, true) })
	set.Value("--no-preserve=LIST", "do not keep them", func(list string) error { return p.preserve("--no-preserve", list, false) })
	set.Bool(&p.force, "-f, --force, --remove-destination", "replace a file that cannot be written")
	set.Bool(&p.parents, "--parents", "put each SOURCE's whole path below DEST")
	option.Choice(set, &p.links, followAll, "-L, --dereference", "copy what links point to")
	option.Choice(set, &p.links, followOperands, "-H", "follow links that are operands")
	option.Choice(set, &p.links, followNone, "-P, -d, --no-dereference", "never follow links")
	p.flags(set)
	set.Ignore("--reflink[=WHEN]", "")
	set.Ignore("--sparse=WHEN", "")
	set.Refuse("-l, --link", "links cannot be made here; leave it out for a copy")
	set.Refuse("-s, --symbolic-link", "links cannot be made here; leave it out for a copy")
}

func (p *cp) preserve(flag, list string, keep bool) error {
	if list == "" {
		list = "all"
	}
	for word := range strings.SplitSeq(list, ",") {
		attribute, err := option.Match(flag, word, "mode", "timestamps", "ownership", "links", "context", "xattr", "all")
		if err != nil {
			return err
		}
		if attribute == "mode" || attribute == "all" {
			p.keepMode, p.freshMode = keep, !keep
		}
		if attribute == "timestamps" || attribute == "all" {
			p.keepTime = keep
		}
	}
	return nil
}

// Run copies each source.
func (p *cp) Run(_ context.Context, c *command.Call) error {
	within := baseName
	if p.parents {
		within = func(source string) string { return strings.Trim(source, "/") }
	}
	routes, err := p.plan(c, within)
	if err != nil {
		return err
	} else if p.parents && p.targetDir == "" {
		return command.Usagef("with --parents, the destination must be a directory")
	}
	p.walk = vfs.Walk{FollowRoot: p.links == followOperands, Follow: p.links == followAll || p.links == byRecursion && !p.recursive}
	p.scoutFor(routes)
	defer p.scout.Stop()
	seen := map[route]bool{}
	for _, r := range routes {
		if key := (route{c.FS.Abs(r.from), c.FS.Abs(r.to)}); seen[key] {
			c.Warnf("warning: source file %s specified more than once", command.Quote(r.from))
		} else if !p.parents || p.makeParents(r) {
			seen[key] = p.copyTree(r)
		}
	}
	return nil
}

// makeParents makes the directories of a source's path below the target.
func (p *cp) makeParents(r route) bool {
	dir, _ := meta.Split(r.from)
	if dir == "." || dir == "/" {
		return true
	}
	parent := route{dir, vfs.Child(p.targetDir, strings.TrimLeft(dir, "/"))}
	info, err := p.c.FS.Stat(dir)
	if err != nil {
		return p.fail(parent, "failed to get attributes of %[1]s: %[3]v", err)
	} else if checkDir(p.c.FS, parent.to) == nil {
		return true
	} else if !p.makeParents(parent) {
		return false
	} else if path.Base(dir) == ".." {
		return true
	}
	if err := p.c.FS.Mkdir(parent.to, info.Mode().Perm()|fs.FileMode(0o700)); err != nil {
		return p.fail(parent, "cannot make directory %[2]s: %[3]v", err)
	}
	if p.verbose {
		p.c.Out.Println(meta.Shown(p.c, parent.from+" -> "+parent.to))
	}
	return true
}

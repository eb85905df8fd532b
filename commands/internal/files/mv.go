package files

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/commands/internal/pages"
	"lx/commands/option"
	"lx/vfs"
)

var mvCommand = command.Command{
	Name: "mv", Usage: "[OPTION]... SOURCE... DEST", Summary: "move or rename files",
	Details: "A page T.mdx and the directory T of its children move together.", New: command.New[mv],
}

type mv struct {
	transfer
	// copier and remover move files between mounts.
	copier  copier
	remover remover
	// moved has what was renamed within one mount.
	moved []pages.Move
}

// Flags declares GNU's flags.
func (m *mv) Flags(set *option.Set) {
	option.Choice(set, &m.clobbering, replace, "-f, --force", "replace files without asking")
	m.flags(set)
}

// Run moves each source.
func (m *mv) Run(_ context.Context, c *command.Call) error {
	routes, err := m.plan(c, baseName)
	if err != nil {
		return err
	}
	m.copier = copier{transfer: transfer{c: c, written: map[string]bool{}}, recursive: true, force: true, keepMode: true, keepTime: true}
	m.copier.scoutFor(routes)
	defer m.copier.scout.Stop()
	m.remover = remover{c: c, recursive: true}
	// present holds the sources that were there at the start, and have not had their turn.
	present := map[string]bool{}
	for _, r := range routes {
		present[c.FS.Abs(r.from)] = len(routes) > 1 && m.exists(r.from)
	}
	for _, r := range routes {
		info, err := c.FS.Lstat(r.from)
		switch {
		case err == nil:
			m.move(r, info)
		case vfs.IsMissing(err) && present[c.FS.Abs(r.from)] && m.exists(r.to): // It went with its twin.
			m.announce("renamed ", r, "")
		default:
			m.fail(r, "cannot stat %[1]s: %[3]v", err)
		}
		delete(present, c.FS.Abs(r.from))
	}
	m.remover.retry()
	pages.NoteMoves(c, m.moved)
	return nil
}

func (m *mv) exists(name string) bool {
	_, err := m.c.FS.Lstat(name)
	return err == nil
}

func (m *mv) move(r route, info fs.FileInfo) {
	there, ok := m.occupant(r)
	if !ok || there != nil && !m.mayReplace(r, info, there) {
		return
	}
	backup := ""
	if there != nil {
		if backup, ok = m.putAside(r); !ok {
			return
		}
	}
	if m.rename(r, info) {
		m.written[m.c.FS.Abs(r.to)] = !info.IsDir()
		m.announce("renamed ", r, backup)
	} else if backup != "" {
		if err := m.c.FS.Rename(backup, r.to); err != nil {
			m.fail(r, "cannot un-backup %[2]s: %[3]v", err)
		}
	}
}

func (m *mv) rename(r route, info fs.FileInfo) bool {
	var err error
	switch {
	case baseName(r.from) == ".":
		err = syscall.EBUSY
	case !info.IsDir() && strings.HasSuffix(r.to, "/"):
		err = m.notADirectory(r.to)
	default:
		err = m.c.FS.Rename(r.from, r.to)
	}
	switch {
	case err == nil:
		m.moved = append(m.moved, pages.Move{From: m.c.FS.Abs(r.from), To: m.c.FS.Abs(r.to), Dir: info.IsDir()})
	case errors.Is(err, syscall.EXDEV):
		return m.carry(r)
	case errors.Is(err, syscall.EINVAL):
		return m.fail(r, "cannot move %s to a subdirectory of itself, %s")
	}
	return err == nil || m.fail(r, "cannot move %s to %s: %v", err)
}

// carry moves between mounts. A file that is there is written over, not removed, so that a page stays the same page.
func (m *mv) carry(r route) bool {
	if children, err := m.c.FS.ReadDir(r.to); err == nil && len(children) > 0 {
		return m.fail(r, "inter-device move failed: %s to %s; unable to remove target: %v", syscall.ENOTEMPTY)
	}
	if !m.copier.copyTree(r) {
		return false
	}
	m.remover.removeOperand(r.from)
	if m.c.FS.Whole(r.from) == m.c.FS.Whole(r.to) {
		m.c.Note("a move between sources is a deletion in one and a new file in the other; 'git add' that before you push")
	}
	return true
}

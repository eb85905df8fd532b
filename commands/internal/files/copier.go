package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/vfs"
)

// copier copies trees, for cp and for mv between mounts.
type copier struct {
	transfer
	recursive, force   bool
	keepMode, keepTime bool
	// freshMode gives a copy the mode of any new file, and not its source's.
	freshMode bool
	walk      vfs.Walk
	scout     meta.Scout
}

func (p *copier) scoutFor(routes []route) {
	p.scout = meta.Scout{Call: p.c, Walk: p.walk, Contents: true}
	for _, r := range routes {
		p.scout.Roots = append(p.scout.Roots, r.from)
	}
	if !p.recursive {
		p.scout.Walk.Levels = 1
	}
}

// dirState is what became of a directory that is being copied.
type dirState uint8

const (
	refused dirState = iota
	merged
	made
)

// treeCopy is the copying of one source.
type treeCopy struct {
	*copier
	root route
	// open holds the state of the directory at each depth.
	open []dirState
	// own is where the walk would meet the copy, if that is being made within its source.
	own string
}

// copyTree copies a source and all below it, and reports whether nothing failed.
func (p *copier) copyTree(root route) bool {
	before := p.c.Status
	p.c.Status = 0
	walk, tree := p.walk, treeCopy{copier: p, root: root}
	walk.Leave = true
	for entry := range walk.From(p.c.FS, root.from) {
		tree.step(entry)
	}
	succeeded := p.c.Status == 0
	p.c.Status = max(p.c.Status, before)
	return succeeded
}

func (t *treeCopy) step(entry *vfs.Entry) {
	r := t.root
	if entry.Depth > 0 {
		r = route{entry.Path, vfs.Child(r.to, strings.TrimPrefix(entry.Path[len(r.from):], "/"))}
	}
	switch info, err := infoOf(entry); {
	case entry.Err != nil && entry.DirEntry != nil:
		t.fail(r, "cannot access %[1]s: %[3]v", err)
	case entry.Leaving:
		if err == nil && t.open[entry.Depth] != refused {
			t.finishDir(r, info, t.open[entry.Depth] == made)
		}
	case err != nil:
		t.fail(r, "cannot stat %[1]s: %[3]v", err)
		t.enter(entry, refused)
	case entry.IsDir():
		t.enter(entry, t.startDir(r, info))
	case entry.Depth > 0 && vfs.IsDerived(info) && t.c.FS.HasCatalog(r.to):
		// The destination will make it for the copy of its twin, so a copy of it would be a second attachment.
	case entry.Depth > 0 && vfs.IsDerived(info) && t.isUnextracted(r):
		t.c.NoteUnextracted([]string{r.from})
	case t.copyFile(r, info) && entry.Depth == 0:
		t.written[t.c.FS.Abs(r.to)] = true
	}
}

func (t *treeCopy) isUnextracted(r route) bool {
	err := t.scout.Await(r.from)
	if err == nil {
		_, err = vfs.ReadFile(t.c.FS, r.from)
	}
	return errors.Is(err, vfs.ErrNotExtracted)
}

func (t *treeCopy) enter(dir *vfs.Entry, state dirState) {
	if t.open = append(t.open[:dir.Depth], state); state == refused {
		dir.Skip()
	} else if dir.Depth == 0 {
		from, fromErr := t.c.FS.RealPath(t.root.from)
		to, toErr := t.c.FS.RealPath(t.root.to)
		if fromErr == nil && toErr == nil && vfs.Within(to, from) {
			t.own = vfs.Child(t.root.from, strings.TrimPrefix(to[len(from):], "/"))
		}
	}
}

func infoOf(entry *vfs.Entry) (fs.FileInfo, error) {
	if entry.Err != nil {
		return nil, entry.Err
	}
	return entry.Info()
}

func (t *treeCopy) startDir(r route, info fs.FileInfo) dirState {
	if !t.recursive {
		t.fail(r, "-r not specified; omitting directory %[1]s")
		return refused
	}
	if r.from == t.own {
		t.fail(t.root, "cannot copy a directory, %s, into itself, %s")
		return refused
	}
	there, ok := t.occupant(r)
	switch {
	case !ok:
	case there == nil:
		if err := t.c.FS.Mkdir(r.to, t.newMode(info, 0o777)|0o700); err != nil {
			t.fail(r, "cannot create directory %[2]s: %[3]v", err)
			return refused
		}
		t.announce("", r, "")
		return made
	case r == t.root && t.sameFile(r):
		t.fail(r, "%s and %s are the same file")
	case there.IsDir():
		return merged
	default:
		t.fail(r, "cannot overwrite non-directory %[2]s with directory %[1]s")
	}
	return refused
}

func (p *copier) newMode(source fs.FileInfo, fresh fs.FileMode) fs.FileMode {
	if p.freshMode {
		return fresh
	}
	return source.Mode().Perm()
}

// finishDir takes back the permissions that filling a new directory needed.
func (p *copier) finishDir(r route, info fs.FileInfo, isNew bool) {
	if mode := p.newMode(info, 0o777); isNew && !p.keepMode && mode&0o700 != 0o700 {
		if err := p.c.FS.Chmod(r.to, mode&^p.c.FS.Umask()); err != nil {
			p.fail(r, "setting permissions for %[2]s: %[3]v", err)
		}
	}
	p.preserveAttributes(r, info)
}

func (p *copier) preserveAttributes(r route, source fs.FileInfo) {
	if !p.keepMode && !p.keepTime {
		return
	}
	copied, err := p.c.FS.Stat(r.to)
	if err != nil || !copied.Mode().IsRegular() && !copied.IsDir() {
		return
	}
	if bits := meta.BitsOf(source.Mode()); p.keepMode && bits != meta.BitsOf(copied.Mode()) {
		if err := p.c.FS.Chmod(r.to, bits.Mode()); err != nil {
			p.fail(r, "preserving permissions for %[2]s: %[3]v", err)
		}
	}
	if p.keepTime {
		if err := p.c.FS.Chtimes(r.to, source.ModTime(), source.ModTime()); err != nil {
			p.fail(r, "preserving times for %[2]s: %[3]v", err)
		}
	}
}

func (p *copier) copyFile(r route, info fs.FileInfo) bool {
	there, ok := p.occupant(r)
	if !ok || there != nil && !p.mayReplace(r, info, there) {
		return false
	}
	if meta.IsLink(info.Mode()) {
		p.refuseLink(r)
		return false
	}
	// The source is fetched before the copy is emptied, so that a failure loses nothing.
	in, ok := p.openSource(r)
	if !ok {
		return false
	}
	defer in.Close()
	backup := ""
	if there != nil {
		if backup, ok = p.putAside(r); !ok {
			return false
		}
	}
	p.announce("", r, backup)
	if !p.write(r, in, p.newMode(info, 0o666)) {
		return false
	}
	p.preserveAttributes(r, info)
	return true
}

func (p *copier) refuseLink(r route) {
	if _, err := p.c.FS.Stat(r.from); err != nil && p.walk.Follow {
		p.fail(r, "cannot stat %[1]s: %[3]v", err)
		return
	}
	p.fail(r, "cannot create symbolic link %[2]s: %[3]v", syscall.EPERM)
	p.c.Note("links cannot be made here; cp -L copies what they point to")
}

func (p *copier) openSource(r route) (*command.Input, bool) {
	var in *command.Input
	err := p.scout.Await(r.from)
	if err == nil {
		in, err = p.c.OpenIn(p.c.FS, r.from, true)
	}
	if err != nil {
		return nil, p.fail(r, "cannot open %[1]s for reading: %[3]v", err)
	}
	if in.Peek(1); in.Err() != nil {
		in.Close()
		return nil, p.fail(r, "error reading %[1]s: %[3]v", in.Err())
	}
	return in, true
}

func (p *copier) create(name string, mode fs.FileMode) (afero.File, error) {
	if strings.HasSuffix(name, "/") {
		return nil, p.notADirectory(name)
	}
	file, err := p.c.FS.OpenFile(name, filter.Replace, mode)
	if p.force && errors.Is(err, fs.ErrPermission) && p.c.FS.Remove(name) == nil {
		return p.c.FS.OpenFile(name, filter.Replace|os.O_EXCL, mode)
	}
	return file, err
}

func (p *copier) write(r route, in *command.Input, mode fs.FileMode) (ok bool) {
	file, err := p.create(r.to, mode)
	if err != nil {
		return p.fail(r, "cannot create regular file %[2]s: %[3]v", err)
	}
	defer func() {
		if err = cmp.Or(err, file.Close()); err != nil {
			ok = p.fail(r, "error writing %[2]s: %[3]v", err)
		}
	}()
	for block := range filter.Blocks(in) {
		if _, err = file.Write(block); err != nil {
			return false
		}
	}
	return in.Err() == nil || p.fail(r, "error reading %[1]s: %[3]v", in.Err())
}

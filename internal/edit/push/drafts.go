package push

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"
	"golang.org/x/sync/errgroup"

	"lx/kb"
	"lx/kb/publish"
	"lx/vfs"
	"lx/vfs/draft"
)

// readers is how many files are looked at or fetched at once.
const readers = 16

// Drafts is the Tree of an overlay's drafts.
type Drafts struct {
	ctx     context.Context
	overlay *vfs.Overlay
	set     *draft.Set
	// remote is nil for a folder.
	remote *kb.FS
	// roots has the directory of each scope that is mounted.
	roots func() (map[string]string, error)
	// shared is one binding, for the calls that come once for each file.
	shared *vfs.Overlay
}

// NewDrafts returns the tree for one command, whose remote calls end with ctx.
func NewDrafts(ctx context.Context, overlay *vfs.Overlay) *Drafts {
	t := &Drafts{ctx: ctx, overlay: overlay.As(vfs.Role{Direct: true}).(*vfs.Overlay), set: overlay.Drafts()}
	t.remote, _ = overlay.Unwrap().(*kb.FS)
	t.roots = sync.OnceValues(t.findRoots)
	t.shared = t.bound()
	return t
}

func (t *Drafts) bound() *vfs.Overlay { return t.overlay.Bind(t.ctx).(*vfs.Overlay) }

func (t *Drafts) boundAs(author draft.Author) *vfs.Overlay {
	return t.overlay.Bind(draft.WithAuthor(t.ctx, author)).(*vfs.Overlay)
}

// Files implements Tree.
func (t *Drafts) Files() afero.Fs { return t.bound() }

func scopeOf(file any) string {
	if identified, ok := file.(vfs.Identified); ok {
		return identified.Identity().Scope
	}
	return ""
}

func (t *Drafts) findRoots() (map[string]string, error) {
	base := t.shared.Unwrap()
	root, err := base.Stat("/")
	if err != nil || t.remote == nil || scopeOf(root) != "" {
		return map[string]string{scopeOf(root): "/"}, err
	}
	spaces, err := vfs.ReadDir(base, "/")
	roots := map[string]string{}
	for _, space := range spaces {
		roots[scopeOf(space)] = "/" + space.Name()
	}
	return roots, err
}

// mounted splits the drafts that change something by whether their space is mounted.
func (t *Drafts) mounted() (here []draft.Draft, elsewhere []string, err error) {
	if err := t.set.Refresh(); err != nil {
		return nil, nil, err
	}
	for _, d := range t.set.All() {
		if !d.Changes() {
			continue
		}
		roots, err := t.roots()
		if err != nil {
			return nil, nil, err
		}
		if roots[d.Scope] != "" {
			here = append(here, d)
		} else if !d.Dir {
			elsewhere = append(elsewhere, d.Scope)
		}
	}
	return here, elsewhere, t.set.Err()
}

// Elsewhere returns the space of each draft whose space is not mounted.
func (t *Drafts) Elsewhere() []string {
	_, scopes, _ := t.mounted()
	return scopes
}

// Stored returns all the drafts, of mounted spaces or not, and asks the source nothing.
func (t *Drafts) Stored() []draft.Draft {
	_ = t.set.Refresh() // Whatever then lists the changes reports the error.
	return t.set.All()
}

// Shows reports whether a space is mounted.
func (t *Drafts) Shows(scope string) bool {
	roots, _ := t.roots() // Whatever then reads the space reports the error.
	return roots[scope] != ""
}

// twinIDs are the ids of the files that may show the same entry as id.
func (t *Drafts) twinIDs(id string) []string {
	if t.remote == nil || kb.EntryID(id) != id {
		return nil
	}
	return []string{kb.FileID(id, kb.ChildrenDir), kb.FileID(id, kb.ExtractFile)}
}

// follows reports whether a draft only mirrors the move or deletion of its entry.
func (t *Drafts) follows(d draft.Draft) bool {
	if t.remote == nil || kb.EntryID(d.ID) == d.ID {
		return false
	}
	entry, _ := t.set.Get(kb.EntryID(d.ID))
	return entry.Deleted || entry.Placed() && d.Placed()
}

// Changes implements Tree. It looks only at the directories that hold drafts.
func (t *Drafts) Changes() ([]Change, error) {
	drafts, _, err := t.mounted()
	if err != nil {
		return nil, err
	}
	drafts = slices.DeleteFunc(drafts, t.follows)
	overlay, changes := t.bound(), make([]Change, len(drafts))
	err = each(len(drafts), func(i int) (err error) {
		changes[i], err = t.describe(overlay, drafts[i])
		return err
	})
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.ID, b.ID)) })
	return changes, err
}

// each runs do for the numbers below n, a few at once, and stops at the first error.
func each(n int, do func(int) error) error {
	group, running := errgroup.WithContext(context.Background())
	for worker := range min(n, readers) {
		group.Go(func() (err error) {
			for i := worker; i < n && err == nil && running.Err() == nil; i += readers {
				err = do(i)
			}
			return err
		})
	}
	return group.Wait()
}

func (t *Drafts) describe(overlay *vfs.Overlay, d draft.Draft) (c Change, err error) {
	c.Draft = d
	c.OldPath, c.Path, err = overlay.Paths(d)
	if err != nil && !vfs.IsMissing(err) {
		return c, err
	}
	if err != nil {
		c.Path = t.lastPath(d, 0)
		c.Elsewhere = errors.Is(err, vfs.ErrElsewhere)
	}
	c.Lost = err != nil || !d.IsNew() && c.OldPath == ""
	switch {
	case c.Lost && !d.IsNew():
		c.OldPath = cmp.Or(c.OldPath, t.Rooted(d.Scope, d.OriginPath))
	case c.Lost:
	case !d.IsNew():
		c.Outdated = outdated(overlay.Unwrap(), c)
		c.FirstName = d.Origin.Name
	case d.Dir && t.pagesHaveChildren(c.Scope):
		for _, suffix := range kb.PageSuffixes() {
			if page, err := overlay.Draft(c.Path + suffix); err == nil && !page.Dir && (page.IsNew() || suffix == kb.PageSuffix) {
				c.Owner = page.ID
			}
		}
	}
	return c, nil
}

// pagesHaveChildren reports whether a directory in a scope belongs to the page of its name.
func (t *Drafts) pagesHaveChildren(scope string) bool {
	if t.remote == nil {
		return false
	}
	roots, _ := t.roots()
	root, err := t.shared.Draft(roots[scope])
	return err != nil || !kb.IsPathID(root.ID)
}

// outdated reports whether the source has changed a file. It compares bytes, since a rename or our own push also moves a file's
// time. It fetches them only if that time has moved, or could hide a second edit.
func outdated(base afero.Fs, c Change) bool {
	if c.Dir || c.Content == "" && !c.Deleted {
		return false
	}
	info, err := vfs.Lstat(base, c.OldPath)
	if err != nil {
		return false
	}
	moved, racy := !info.ModTime().Equal(c.Stamp), c.Modified.Sub(c.Stamp).Abs() < publish.LagWindow
	if c.Base == "" || !moved && !racy && vfs.Cold(base, c.OldPath) {
		return moved
	}
	data, err := vfs.ReadFile(base, c.OldPath)
	return err != nil || draft.BlobOf(data) != c.Base
}

// maxDepth ends a circle of moves.
const maxDepth = 256

// lastPath is where a draft that has lost its place was last seen.
func (t *Drafts) lastPath(d draft.Draft, depth int) string {
	if !d.Placed() {
		return t.Rooted(d.Scope, d.OriginPath)
	}
	if parent, _ := t.set.Get(d.Place.Parent); parent.Placed() && depth < maxDepth {
		return path.Join(t.lastPath(parent, depth+1), d.Place.Name)
	}
	return path.Join(t.Rooted(d.Scope, d.ParentPath), d.Place.Name)
}

// Rooted puts a path inside its space, as it may have been noted with other spaces mounted than now.
func (t *Drafts) Rooted(scope, name string) string {
	roots, _ := t.roots()
	name = vfs.Clean(name)
	if !vfs.Within(name, roots[scope]) {
		return path.Join(roots[scope], name)
	} else if t.remote == nil || roots[scope] != "/" {
		return name
	}
	space, _, err := t.remote.WithContext(t.ctx).Entry("/")
	if top := "/" + space.FileName(); err == nil && vfs.Within(name, top) {
		if _, err := t.shared.Stat(top); vfs.IsMissing(err) {
			return vfs.Clean(strings.TrimPrefix(name, top))
		}
	}
	return name
}

// Load implements Tree.
func (t *Drafts) Load(c Change) (_ Change, content []byte, err error) {
	for failed := draft.Blob(""); ; failed = c.Content {
		c.Draft, _ = t.set.Get(c.ID)
		if c.Content == "" {
			return c, nil, nil
		}
		// Another process may have replaced the draft, and removed its bytes.
		content, err = t.set.Read(c.Content)
		if err == nil || c.Content == failed || t.set.Refresh() != nil {
			return c, content, err
		}
	}
}

// Before implements Tree.
func (t *Drafts) Before(c Change) ([]byte, error) {
	if c.Base != "" {
		return t.set.Read(c.Base)
	}
	base := t.shared.Unwrap()
	info, err := vfs.Lstat(base, c.OldPath)
	if entry, ok := info.(fs.DirEntry); c.Lost || ok && vfs.Opaque(entry) || err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotKept
	}
	return vfs.ReadFile(base, c.OldPath)
}

// Locate implements Tree.
func (t *Drafts) Locate(id, scope string) (string, error) {
	roots, err := t.roots()
	if err != nil || roots[scope] == "" {
		return "", cmp.Or(err, vfs.ErrElsewhere)
	}
	if _, below, ok := kb.SplitPathID(id); ok { // The file that had this id is the one that is shown at its path.
		name := path.Join(roots[scope], below)
		if _, err := vfs.Lstat(t.shared, name); !vfs.IsMissing(err) {
			return name, err
		}
	}
	if t.remote == nil { // A path is all that is known of a folder's file.
		_, err := vfs.Lstat(t.shared, id)
		return id, err
	}
	d, _ := t.set.Get(id)
	d.ID = id
	if d.Deleted {
		return "", fs.ErrNotExist
	}
	_, name, err := t.shared.Paths(d)
	if errors.Is(err, vfs.ErrElsewhere) {
		err = vfs.ErrElsewhere // It must not pass for deleted.
	}
	return name, err
}

// IDAt implements Tree.
func (t *Drafts) IDAt(name string) (string, error) {
	d, err := t.shared.Draft(name)
	return d.ID, err
}

// Mark implements Tree.
func (t *Drafts) Mark(changes []Change, added bool) error {
	return t.set.Update(func(tx *draft.Tx) error {
		for _, c := range changes {
			if d, ok := t.set.Get(c.ID); ok && d.Added != added && d.Authors == c.Authors {
				d.Added = added
				tx.Put(d)
			}
		}
		return nil
	})
}

// Restore implements Tree. A file comes back with its deleted directories, and
// a new directory stays while other drafts are in it.
func (t *Drafts) Restore(changes []Change) error {
	var overtaken error
	err := t.set.Update(func(tx *draft.Tx) error {
		dropped := map[string]bool{}
		for _, c := range slices.Backward(changes) {
			if now, ok := t.set.Get(c.ID); ok && !sameDraft(now, c.Draft) {
				overtaken = errors.Join(overtaken, Overtaken(c))
				continue
			}
			if c.IsNew() && slices.ContainsFunc(t.set.Under(c.ID), func(d draft.Draft) bool { return !dropped[d.ID] }) {
				continue
			}
			dropped[c.ID] = true
			t.overlay.NoteDiscarded(tx, c.Draft)
			tx.Drop(c.ID)
			for _, id := range t.twinIDs(c.ID) {
				if twin, ok := t.set.Get(id); ok && t.follows(twin) {
					tx.Drop(id)
				}
			}
			if !c.IsNew() {
				t.undelete(tx, c.Origin.Parent)
			}
		}
		return nil
	})
	return cmp.Or(err, overtaken)
}

// undelete brings back a directory and those above it, with the pages that they belong to.
func (t *Drafts) undelete(tx *draft.Tx, id string) {
	for range maxDepth {
		dir, _ := t.set.Get(id)
		if !dir.Deleted {
			return
		}
		tx.Drop(id)
		if page, _ := t.set.Get(kb.EntryID(id)); page.Deleted {
			tx.Drop(page.ID)
		}
		id = dir.Origin.Parent
	}
}

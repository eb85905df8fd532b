package worktree

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"lx/internal/atomicfile"
	"lx/internal/push"
	"lx/kb"
	"lx/vfs"
	"lx/vfs/draft"
)

// puller is one pull. It writes a file before its record, so that a crash leaves
// at worst an edit that the source already has.
type puller struct {
	*scan
	push.Pull
	root   *os.Root
	remote map[string]*remoteFile
	// local has the changes made here, by id.
	local map[string]push.Change
	// taken has each path on disk, by its folded form.
	taken    map[string]string
	outcomes []push.Outcome
}

// Pull implements push.Tree.
func (t *Tree) Pull(pull push.Pull) ([]push.Outcome, error) {
	if err := cmp.Or(t.remote.WithContext(t.ctx).ForgetListings(), t.set.Refresh()); err != nil {
		return nil, err
	}
	remote := t.remote.WithContext(t.ctx)
	files, err := t.listRemote(remote)
	if err != nil {
		return nil, err
	}
	p, err := t.newPuller(pull, files)
	if err != nil {
		return nil, err
	}
	defer p.root.Close()
	p.dropGone(false)
	for batch := range slices.Chunk(files, 8*fetchers) {
		unread := slices.DeleteFunc(slices.Clone(batch), func(file *remoteFile) bool { return !p.needsReading(file) })
		err = cmp.Or(fetchEach(unread, func(_ int, file *remoteFile) (err error) {
			file.data, err = vfs.ReadFile(remote, file.path)
			file.fetched = err == nil
			return err
		}), t.ctx.Err())
		if err != nil {
			return p.outcomes, errors.Join(err, t.Flush())
		}
		for _, file := range batch {
			p.note(p.update(file))
			file.data = nil
		}
	}
	p.dropGone(true)
	slices.SortStableFunc(p.outcomes, func(a, b push.Outcome) int { return cmp.Compare(a.Path, b.Path) })
	return p.outcomes, t.Tidy()
}

func (t *Tree) newPuller(pull push.Pull, files []*remoteFile) (p *puller, err error) {
	p = &puller{Pull: pull, remote: map[string]*remoteFile{}, local: map[string]push.Change{}, taken: map[string]string{}}
	if p.scan, err = t.scan(); err != nil {
		return nil, err
	}
	changes, err := p.changes()
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		p.local[c.ID] = c
	}
	for _, file := range files {
		p.remote[file.id] = file
	}
	for name := range p.disk {
		p.taken[push.Folded(name)] = name
	}
	p.root, err = os.OpenRoot(t.Dir)
	return p, err
}

func (p *puller) note(outcome push.Outcome) {
	if outcome.Action != "" || outcome.Err != nil {
		p.outcomes = append(p.outcomes, outcome)
	}
}

// needsReading is true of all texts, which the cache keeps fresh, but of a download only if its time has moved.
func (p *puller) needsReading(file *remoteFile) bool {
	r, known := p.set.Get(file.id)
	return !file.dir && (!file.opaque || !known || !r.Stamp.Equal(file.stamp))
}

func (p *puller) held(id string) bool {
	c, changed := p.local[id]
	return changed && !p.Wanted(c)
}

// isGone is false of a file whose directory could not be listed.
func (p *puller) isGone(r draft.Draft) bool {
	for range len(p.records) {
		if parent := p.remote[r.Origin.Parent]; parent != nil {
			return parent.err == nil
		}
		var known bool
		if r, known = p.set.Get(r.Origin.Parent); !known {
			break
		}
	}
	return true
}

// dropGone removes the files, or else the directories, that the source has deleted. What was edited here stays.
func (p *puller) dropGone(dirs bool) {
	for _, r := range slices.Backward(p.records) {
		if r.Dir != dirs || p.remote[r.ID] != nil || !p.isGone(r) || p.held(r.ID) {
			continue
		}
		name := p.at[r.ID]
		outcome := push.Outcome{Action: push.Delete, Path: name, Dir: r.Dir}
		switch edited := p.local[r.ID].Content != ""; {
		case name == "":
			outcome = push.Outcome{}
		case edited && p.Side != push.Theirs:
			outcome.Err = push.ErrKeptAsNew
		case p.root.Remove("."+name) != nil: // A directory stays for its untracked files.
			outcome = push.Outcome{}
		default:
			delete(p.disk, name)
			delete(p.taken, push.Folded(name))
		}
		delete(p.at, r.ID)
		delete(p.owner, name)
		outcome.Err = cmp.Or(p.set.Update(func(tx *draft.Tx) error {
			tx.Drop(r.ID)
			return nil
		}), outcome.Err)
		p.note(outcome)
	}
}

// update brings one file up to date: its place, its content, and then its record.
func (p *puller) update(file *remoteFile) push.Outcome {
	was, known := p.set.Get(file.id)
	r, local := was, p.local[file.id]
	outcome := push.Outcome{Path: cmp.Or(p.at[file.id], local.Path, file.path), Dir: file.dir, Err: file.err}
	if p.held(file.id) || file.err != nil && !file.dir && !known {
		return outcome
	}
	changed := file.fetched && draft.BlobOf(file.data) != r.Base
	r.ID, r.Dir, r.Origin, r.Place = file.id, file.dir, file.origin, local.Place
	var err error
	switch absent := p.at[file.id] == ""; {
	case known && absent && (!changed || p.Side == push.Ours):
	case absent:
		if outcome.Action = push.Create; known && p.Side == push.Neither {
			outcome.Err = &push.Conflict{Reason: "deleted here, but changed at the source; it is back, so delete it again if you mean to"}
		}
		err = p.create(file, &r)
	default:
		err = p.relocate(file, &r, was.Origin, &outcome)
		if err == nil && changed {
			err = p.rewrite(file, &r, &outcome)
		}
	}
	r.OriginPath = cmp.Or(p.at[file.id], r.OriginPath)
	if outcome.Path = cmp.Or(r.OriginPath, outcome.Path); err != nil && !errors.Is(err, push.ErrMarked) {
		outcome.Err = err
		return outcome
	}
	if file.fetched {
		r.Stamp, r.Size = file.stamp, int64(len(file.data))
	}
	if changed || r != was {
		err = cmp.Or(p.record(r, file, changed), err)
	}
	outcome.Err = cmp.Or(err, outcome.Err)
	return outcome
}

func (p *puller) record(r draft.Draft, file *remoteFile, changed bool) error {
	return p.set.Update(func(tx *draft.Tx) (err error) {
		if changed {
			r.Base, err = tx.Save(file.data)
		}
		keep(tx, r)
		return err
	})
}

// directory returns the path of one of the source's directories, which it makes again if it was deleted here.
func (p *puller) directory(id string) (string, error) {
	if p.at[id] == "" {
		if err := p.create(p.remote[id], new(draft.Draft)); err != nil {
			return "", err
		}
	}
	return p.at[id], nil
}

// vacancy returns the path for a file in its directory. An untracked file there will do if it is the same.
func (p *puller) vacancy(file *remoteFile) (string, error) {
	dir, err := p.directory(file.origin.Parent)
	if err != nil {
		return "", err
	}
	name := vfs.Child(dir, Portable(file.origin.Name))
	if page := p.at[kb.EntryID(file.id)]; file.dir && strings.HasSuffix(page, kb.PageSuffix) {
		if stem := strings.TrimSuffix(path.Base(page), kb.PageSuffix); stem == Portable(stem) {
			name = vfs.Child(path.Dir(page), stem)
		}
	}
	for {
		there, taken := p.taken[push.Folded(name)]
		if !taken || p.owner[there] == file.id || there == name && p.owner[name] == "" && p.at[file.id] == "" && p.isSame(name, file) {
			return name, nil
		}
		name = tagged(name, file.id, file.dir)
	}
}

func (p *puller) isSame(name string, file *remoteFile) bool {
	if p.disk[name].IsDir() || file.dir {
		return p.disk[name].IsDir() == file.dir
	}
	blob, err := p.hash(name)
	return err == nil && blob == draft.BlobOf(file.data)
}

// arrived notes that a file is now at a path.
func (p *puller) arrived(id, name string) (err error) {
	p.join(id, name)
	p.taken[push.Folded(name)] = name
	p.disk[name], err = p.root.Lstat("." + name)
	return err
}

func (p *puller) create(file *remoteFile, r *draft.Draft) error {
	name, err := p.vacancy(file)
	if err != nil {
		return err
	}
	if _, err := p.root.Lstat("." + name); err == nil && p.disk[name] == nil {
		return fs.ErrExist // A link, or a file made since the scan.
	}
	if file.dir {
		err = p.root.MkdirAll("."+name, 0o777)
	} else {
		r.Modified, err = p.writeBase(name, file, 0o644)
	}
	if err != nil {
		return err
	}
	return p.arrived(file.id, name)
}

// writeBase gives the file a time in the past that follows from its content, so that any edit or swap changes the time.
func (p *puller) writeBase(name string, file *remoteFile, mode fs.FileMode) (time.Time, error) {
	err := atomicfile.ReplaceWith(p.root, "."+name, mode, func(to *os.File) error {
		_, err := to.Write(file.data)
		return err
	})
	if err != nil {
		return time.Time{}, err
	}
	when := time.Unix(min(file.stamp.Unix(), time.Now().Unix()-3), int64(crc32.ChecksumIEEE(file.data)%1e9))
	_ = p.root.Chtimes("."+name, when, when) // Without it the file is read each time.
	info, err := p.root.Lstat("." + name)
	if err != nil || info.ModTime().After(when.Add(2*time.Second)) {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// relocate follows the source's move of a file, except in what was moved here too.
func (p *puller) relocate(file *remoteFile, r *draft.Draft, was draft.Place, outcome *push.Outcome) error {
	from, wanted := p.at[file.id], *file
	if r.Placed() {
		if r.Place.Name == was.Name {
			r.Place.Name = file.origin.Name
		}
		if r.Place.Parent == was.Parent {
			r.Place.Parent = file.origin.Parent
		}
		if wanted.origin = r.Place; r.Place == file.origin || p.Side == push.Theirs && was != file.origin {
			wanted.origin, r.Place = file.origin, draft.Place{}
		} else if was == file.origin || p.at[r.Place.Parent] == "" {
			return nil
		}
	}
	to, err := p.vacancy(&wanted)
	if err != nil || to == from {
		return err
	}
	if err := p.root.Rename("."+from, "."+to); err != nil {
		return err
	}
	outcome.Action, outcome.OldPath = push.Move, from
	moved := []string{from}
	if file.dir {
		moved = slices.DeleteFunc(slices.Collect(maps.Keys(p.disk)), func(name string) bool { return !vfs.Within(name, from) })
	}
	for _, old := range moved {
		name, id, info := to+old[len(from):], p.owner[old], p.disk[old]
		delete(p.taken, push.Folded(old))
		delete(p.owner, old)
		delete(p.disk, old)
		delete(p.hashes, old)
		if p.disk[name], p.taken[push.Folded(name)] = info, name; id != "" {
			p.join(id, name)
		}
	}
	return nil
}

// rewrite merges the source's new version into a file, as that is at this moment.
func (p *puller) rewrite(file *remoteFile, r *draft.Draft, outcome *push.Outcome) error {
	name := p.at[file.id]
	ours, err := p.root.ReadFile("." + name)
	if err != nil {
		return err
	}
	mode := p.disk[name].Mode().Perm()
	if draft.BlobOf(ours) == r.Base {
		outcome.Action = cmp.Or(outcome.Action, push.Edit)
		r.Modified, err = p.writeBase(name, file, mode)
		return err
	}
	base, err := p.set.Read(r.Base)
	if err != nil {
		return err
	}
	merged, conflict := push.Reconcile(name, base, ours, file.data, p.Side)
	if conflict != nil && !errors.Is(conflict, push.ErrMarked) {
		return conflict
	}
	outcome.Action, r.Modified = push.Merge, time.Time{}
	return cmp.Or(atomicfile.Replace(p.root, "."+name, merged, mode), conflict)
}

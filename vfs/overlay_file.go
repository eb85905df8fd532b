package vfs

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/afero"

	"lx/vfs/draft"
)

// liveFile is a file that is open for writing. This process sees its bytes at
// once; they become a draft when a handle is closed or synced.
type liveFile struct {
	content

	// The rest is guarded by the overlay's lock.
	node    node
	handles int
	removed bool
	// base is what the edit started from, for a draft that has no base yet.
	base    []byte
	hasBase bool
	// from and length describe the saved bytes that the content started as.
	from   draft.Blob
	length int
	// kept is the bytes as last loaded or saved, or nil. While they are the
	// content there is nothing to save, over what may be another process's edit.
	kept []byte
	// rewritten says that something other than appending has been possible.
	rewritten bool
	// failure keeps a file whose write failed from replacing a good draft.
	failure error
}

func (o *overlayState) live(id string) *liveFile {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.writing[id]
}

func (o *overlayState) liveIDs() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.writing))
}

// unlink lets the open handles of a removed file go on without saving.
func (o *overlayState) unlink(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if live := o.writing[id]; live != nil {
		live.removed = true
		delete(o.writing, id)
	}
}

// rekey hands the open handles of one file to another.
func (o *overlayState) rekey(id string, to node) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if live := o.writing[id]; live != nil {
		delete(o.writing, id)
		live.node, live.rewritten, live.hasBase = to, true, false
		o.writing[to.ID] = live
	}
}

// Create opens a file for writing, empty.
func (o *Overlay) Create(name string) (afero.File, error) {
	return o.OpenFile(name, createFlags, 0o644)
}

// OpenFile is open(2). What is written becomes a draft when the file is closed.
func (o *Overlay) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	if !Writes(flag) {
		return o.Open(name)
	}
	n, err := o.lookup(name, true)
	switch {
	case absent(err) && flag&os.O_CREATE != 0:
		n, err = o.create(name, mode&permissionBits, flag&os.O_EXCL != 0)
	case err == nil:
		err = n.access(flag)
	}
	var live *liveFile
	if err == nil {
		live, err = o.startWriting(n, flag)
	}
	if err != nil {
		return nil, Fail("open", name, err)
	}
	return &draftFile{live.open(name, o.describe(n), flag), o, live}, nil
}

func (o *Overlay) startWriting(n node, flag int) (live *liveFile, err error) {
	var fresh *liveFile
	for {
		o.mu.Lock()
		if live = cmp.Or(o.writing[n.ID], fresh); live != nil {
			o.writing[n.ID] = live
			live.handles++
			live.rewritten = live.rewritten || flag&os.O_APPEND == 0 || flag&os.O_TRUNC != 0
			if flag&os.O_TRUNC != 0 {
				live.kept = nil
			}
		}
		o.mu.Unlock()
		if fresh != nil && fresh != live {
			fresh.release()
		}
		if live != nil {
			return live, nil
		}
		if fresh, err = o.load(n, flag&os.O_TRUNC != 0); err != nil {
			return nil, err
		}
	}
}

// load reads what writing to a file starts from.
func (o *Overlay) load(n node, truncate bool) (live *liveFile, err error) {
	live = &liveFile{content: content{quota: o.quota, users: 1, lent: true, modified: now()}, node: n, from: n.Content}
	if truncate {
		if live.base, live.hasBase, err = o.baseToReplace(n); n.Content != "" && !n.IsNew() {
			live.base, err = o.saved(n)
			live.hasBase = true
		}
		return live, err
	}
	data, err := o.saved(n)
	if err == nil {
		err = o.quota.Reserve(int64(len(data)))
	}
	live.data, live.length, live.kept = slices.Clip(data), len(data), data
	live.base, live.hasBase = data, !n.IsNew()
	return live, err
}

// baseToReplace returns the version that a whole new content is based on,
// unless the draft has one. That is the version last read, even if the source
// has moved on since: a push then merges with the newer one, and does not undo it.
func (o *Overlay) baseToReplace(n node) (data []byte, ok bool, err error) {
	if n.Content != "" || n.Base != "" {
		return nil, false, nil
	} else if n.basePath == "" {
		return nil, false, n.lost // With no base, a push would add the text to the page.
	}
	if entry, ok := n.baseInfo.(fs.DirEntry); ok && Opaque(entry) {
		return nil, false, nil
	}
	if rememberer, ok := o.base.(Rememberer); ok {
		if data, ok := rememberer.LastRead(n.basePath); ok {
			return data, true, nil
		}
	}
	data, err = ReadFile(o.base, n.basePath)
	return data, err == nil, err
}

// setContent makes data the content of a draft, whose base it saves first if given one.
func setContent(tx *draft.Tx, d *draft.Draft, data, base []byte, hasBase bool) (err error) {
	if hasBase && d.Content == "" {
		if d.Base, err = tx.Save(base); err != nil {
			return err
		}
	}
	d.Content, err = tx.Save(data)
	d.Size, d.Modified = int64(len(data)), now()
	dropIfUnchanged(d)
	return err
}

func dropIfUnchanged(d *draft.Draft) {
	if d.Content == d.Base {
		d.Content, d.Base, d.Size, d.Modified = "", "", 0, time.Time{}
	}
}

// save makes a live file's bytes its draft.
func (o *Overlay) save(live *liveFile) error {
	err := o.drafts.Update(func(tx *draft.Tx) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		if live.removed || live.failure != nil {
			return live.failure
		}
		data := live.lend()
		d, drafted := o.drafts.Get(live.node.ID)
		if !drafted || !d.Changes() {
			// There is no draft yet, or it was pushed or discarded while the file was open.
			was := live.node.Draft
			d.ID, d.Scope, d.Origin, d.OriginPath, d.Stamp = was.ID, was.Scope, was.Origin, was.OriginPath, was.Stamp
			if was.IsNew() {
				d.Place, d.ParentPath = was.Place, was.ParentPath
			}
		}
		if !live.rewritten && len(data) == live.length || live.kept != nil && bytes.Equal(data, live.kept) {
			return nil
		}
		live.kept = data
		if !live.rewritten && d.Content != live.from && d.Content != "" {
			// Another process has changed the file meanwhile: append to its version.
			latest, err := o.drafts.Read(d.Content)
			if err != nil {
				return err
			}
			appended := data[live.length:]
			live.length, live.from = len(data), ""
			data = slices.Concat(latest, appended)
		} else {
			live.length, live.from = len(data), draft.BlobOf(data)
		}
		d.Deleted = false
		err := setContent(tx, &d, data, live.base, live.hasBase)
		if d.Content == "" { // The file is the source's again, so that is what a further edit starts from.
			live.base, live.hasBase = data, true
		}
		tx.PutBy(o.author, d)
		return err
	})
	if err != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		live.kept = nil
	}
	return err
}

// draftFile is a handle on a liveFile.
type draftFile struct {
	*contentFile
	overlay *Overlay
	live    *liveFile
}

func (f *draftFile) wrote(n int, err error) (int, error) {
	if _, limited := cause(err).(*LimitError); limited { //nolint:errorlint // cause has unwrapped it.
		f.overlay.mu.Lock()
		defer f.overlay.mu.Unlock()
		f.live.failure = syscall.ENOSPC
	}
	return n, err
}

func (f *draftFile) Write(p []byte) (int, error)       { return f.wrote(f.contentFile.Write(p)) }
func (f *draftFile) WriteString(s string) (int, error) { return f.Write([]byte(s)) }
func (f *draftFile) Sync() error                       { return Fail("sync", f.name, f.overlay.save(f.live)) }

func (f *draftFile) WriteAt(p []byte, at int64) (int, error) {
	return f.wrote(f.contentFile.WriteAt(p, at))
}

func (f *draftFile) Close() error {
	if err := f.contentFile.Close(); err != nil {
		return err
	}
	o, live := f.overlay, f.live
	err := o.save(live)
	o.mu.Lock()
	defer o.mu.Unlock()
	if live.handles--; live.handles == 0 {
		if !live.removed {
			delete(o.writing, live.node.ID)
		}
		live.release()
	}
	return Fail("close", f.name, err)
}

//go:build linux || darwin

package fusefs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/spf13/afero"

	"lx/vfs"
)

// openFlags are the flags of open(2) that the overlay knows.
const openFlags = syscall.O_ACCMODE | os.O_APPEND | os.O_TRUNC | os.O_EXCL

var errHalfWritten = errors.New("the program was stopped while it rewrote the file, which keeps its earlier text")

func (n *node) openForWriting(view *vfs.View, name string, flags int) (fs.FileHandle, uint32, syscall.Errno) {
	file, err := view.OpenFile(name, flags&openFlags, 0)
	if err != nil {
		return nil, 0, n.errno(err)
	}
	n.reconcile(0, -1)
	return n.writer(file, flags), 0, fs.OK
}

func (n *node) writer(file afero.File, flags int) *writeHandle {
	h := &writeHandle{node: n, file: file, appends: flags&os.O_APPEND != 0}
	n.writers.Store(h, nil)
	n.writing.Add(1)
	return h
}

// written notes that the file is no longer what its readers opened.
func (n *node) written() {
	n.state.Lock()
	defer n.state.Unlock()
	n.cached, n.changedHere = 0, true
	n.version++
}

func (n *node) truncate(view *vfs.View, open fs.FileHandle, size int64) error {
	defer n.written()
	if h, ok := open.(*writeHandle); ok {
		return h.changed(h.file.Truncate(size))
	}
	file, err := view.OpenFile(n.path(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Close())
}

// writeHandle is a file that is open for writing.
type writeHandle struct {
	node    *node
	appends bool

	file afero.File

	mu sync.Mutex
	// touched says that something has been written, and settled that the last save has had all of it.
	touched, settled bool
	// failure is that of a write, if none has succeeded since.
	failure error
}

var _ interface {
	fs.FileReader
	fs.FileWriter
	fs.FileFlusher
	fs.FileFsyncer
	fs.FileReleaser
} = (*writeHandle)(nil)

func (h *writeHandle) stat() (os.FileInfo, error) { return h.file.Stat() }

// Read reads what has been written so far.
func (h *writeHandle) Read(_ context.Context, dest []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	return h.node.readAt(h.file, dest, offset)
}

// Write changes the file in memory.
func (h *writeHandle) Write(_ context.Context, data []byte, offset int64) (uint32, syscall.Errno) {
	defer h.node.written()
	write := func() (int, error) { return h.file.WriteAt(data, offset) }
	if h.appends {
		write = func() (int, error) { return h.file.Write(data) }
	}
	count, err := write()
	return uint32(count), h.node.errno(h.changed(err))
}

// changed takes note of a write's result, and returns it.
func (h *writeHandle) changed(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		err = vfs.Fail("write", h.node.path(), err)
	}
	h.touched, h.settled, h.failure = true, false, err
	return err
}

// saved takes note of a save's result for [Tree.Unsaved], and returns it.
func (h *writeHandle) saved(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	name := h.node.path()
	err = vfs.Fail("write", name, err)
	switch failure := cmp.Or(h.failure, err); {
	case h.settled || name == "": // A release can come late, when the program has already tried again.
	case failure != nil:
		h.node.unsaved.Store(name, failure)
	case h.touched:
		h.node.unsaved.Delete(name)
	}
	h.settled = h.touched || err != nil
	return err
}

// rewriting reports whether a save now would replace the file's text, for callers that can be killed.
func (h *writeHandle) rewriting() bool {
	file, ok := h.file.(vfs.Rewriter)
	return ok && h.node.Killed != nil && file.Rewriting()
}

func (h *writeHandle) untouched() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.touched
}

// Flush saves the draft, so that close(2) succeeds only once other processes can see it.
func (h *writeHandle) Flush(context.Context) syscall.Errno {
	// The kernel closes a killed program's files too. And a redirection or a child closes a copy of the descriptor before anything is written.
	if h.rewriting() && (h.node.Killed() || h.untouched()) {
		return fs.OK
	}
	err := h.saved(h.file.Sync())
	h.node.written() // The draft may have been merged with another writer's.
	h.node.reconcile(0, -1)
	if err == nil && !h.appends {
		h.node.rememberSave()
	}
	return h.node.errno(err)
}

// Fsync also makes the draft survive a power cut.
func (h *writeHandle) Fsync(context.Context, uint32) syscall.Errno {
	return h.node.errno(errors.Join(h.saved(h.file.Sync()), h.node.Flush()))
}

// Release closes the file.
func (h *writeHandle) Release(context.Context) syscall.Errno {
	h.node.writers.Delete(h)
	defer h.node.writing.Add(-1)
	if h.rewriting() && h.node.Killed() {
		h.node.unsaved.Store(h.node.path(), errHalfWritten)
		return h.node.errno(h.file.(vfs.Rewriter).Abandon())
	}
	return h.node.errno(h.saved(h.file.Close()))
}

//go:build linux || darwin

package mount

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"lx/internal/app/source"
	"lx/internal/base/screen"
	"lx/vfs"
	"lx/vfs/draft"
)

// trustFor is how long the kernel keeps a name or a size, and how long requests share one view of the source.
const trustFor = time.Second

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// tree is what the nodes of one mount share.
type tree struct {
	programs programs
	ctx      context.Context
	sources  source.Set
	table    *vfs.Table
	log      *log.Logger
	owner    fuse.Owner
	pages    readAhead
	listings readAhead
	// writers holds the handles that are open for writing, as keys.
	writers sync.Map

	mu         sync.Mutex
	shared     *vfs.View
	sharedAt   time.Time
	generation uint64
}

func serveFUSE(ctx context.Context, sources source.Set, dir string, logTo io.Writer, ready func()) (detached bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	t := &tree{
		ctx: ctx, sources: sources, table: vfs.NewTable(), log: log.New(screen.NewFilter(logTo), "lx: ", 0),
		owner: fuse.Owner{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())},
	}
	t.listings.ofListings = true
	defer t.pages.running.Wait()
	defer t.listings.running.Wait()
	defer stop()
	for _, s := range sources {
		if err := t.table.Mount(s.Dir(), s.FS()); err != nil {
			return false, err
		}
	}
	server, err := fs.Mount(dir, &node{tree: t}, &fs.Options{
		EntryTimeout: new(trustFor), NullPermissions: true, RootStableAttr: &fs.StableAttr{Ino: 1},
		MountOptions: fuse.MountOptions{
			FsName: "lx", Name: "lx", DirectMount: true, DisableXAttrs: true, Logger: t.log,
			// The overlay must see that a write replaces a page, to base it on the version last read.
			ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC,
		},
	})
	if err != nil {
		return false, fmt.Errorf("cannot mount at %s: %s; %s", dir, strings.TrimSpace(err.Error()), installAdvice)
	}
	ready()
	if unmounted := t.wait(server); unmounted {
		return false, nil
	}
	if detached = server.Unmount() != nil; detached {
		err = detach(dir)
	}
	for writer := range t.writers.Range {
		err = errors.Join(err, writer.(*writeHandle).file.Sync())
	}
	return detached, err
}

// wait lasts until someone unmounts, or the context ends. Meanwhile it makes drafts durable.
func (t *tree) wait(server *fuse.Server) (unmounted bool) {
	gone := make(chan struct{})
	go func() {
		server.Wait()
		close(gone)
	}()
	for tick := time.Tick(time.Second); ; {
		select {
		case <-gone:
			return true
		case <-t.ctx.Done():
			return false
		case <-tick:
			if err := t.sources.Flush(); err != nil {
				t.log.Print(err)
			}
		}
	}
}

// sourceOf returns the source that has a file, or nil for the directory above several.
func (t *tree) sourceOf(name string) *source.Source {
	for _, s := range t.sources {
		if s.Dir() == "" || vfs.Within(name, s.Dir()) {
			return s
		}
	}
	return nil
}

// view shows the node as of now. Other processes' drafts show at once.
func (n *node) view() *vfs.View { return n.viewOf(n.path()) }

// viewOf looks only at the drafts of the source that has a file, so that one which is down holds up no other.
func (t *tree) viewOf(name string) *vfs.View {
	if s := t.sourceOf(name); s != nil && s.Overlay != nil && s.Overlay.Drafts().Refresh() != nil {
		return t.table.View(t.ctx, "/") // It meets the error again, and reports it.
	}
	return t.recentView()
}

// recentView is view without the look for other processes' drafts.
func (t *tree) recentView() *vfs.View {
	var generation uint64
	for _, s := range t.sources {
		if s.Overlay != nil {
			_, count := s.Overlay.Drafts().State()
			generation += count
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if generation != t.generation || time.Since(t.sharedAt) > trustFor {
		t.shared, t.sharedAt, t.generation = t.table.View(t.ctx, "/").As(vfs.Role{Direct: true}).WithUmask(0), time.Now(), generation
	}
	return t.shared
}

// errno is err as the kernel takes it. One with no number of its own is logged.
func (t *tree) errno(err error) syscall.Errno {
	number, _ := errors.AsType[syscall.Errno](err)
	_, overLimit := errors.AsType[*vfs.LimitError](err)
	switch {
	case err == nil:
		return fs.OK
	case number != 0 && vfs.Reason(err) == vfs.Reason(number): // It is not the cause of a failed call.
		return number
	case errors.Is(err, os.ErrNotExist):
		return syscall.ENOENT
	case errors.Is(err, vfs.ErrHasChildren):
		return syscall.ENOTEMPTY
	}
	t.log.Print(err)
	switch {
	case overLimit, errors.Is(err, draft.ErrOverLimit), errors.Is(err, syscall.ENOSPC):
		return syscall.ENOSPC
	case errors.Is(err, vfs.ErrChanged):
		return syscall.EBUSY
	case errors.Is(err, os.ErrPermission):
		return syscall.EACCES
	}
	return syscall.EIO
}

//go:build linux || darwin

package fusefs

import (
	"context"
	"sync"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"lx/vfs"
)

// programs remembers for a moment which program each caller is, as a walk asks for every file.
type programs struct {
	mu    sync.Mutex
	names map[uint32]string
	since time.Time
}

func (p *programs) name(caller uint32) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) > trustFor {
		p.names, p.since = map[uint32]string{}, time.Now()
	}
	if p.names[caller] == "" {
		p.names[caller] = programOf(caller)
	}
	return p.names[caller]
}

// viewFor is view for the program that has made a request. What it writes is based on what it has read itself.
func (n *node) viewFor(request context.Context) *vfs.View {
	if n.Role != nil {
		return n.view().As(*n.Role)
	}
	var pid uint32
	if caller, ok := fuse.FromContext(request); ok {
		pid = caller.Pid
	}
	return n.view().As(vfs.Role{Program: n.programs.name(pid)})
}

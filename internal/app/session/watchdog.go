package session

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"lx/shell"
	"lx/vfs"
)

const (
	watchEvery = 25 * time.Millisecond
	// grace is how long the shell has to stop by itself once its time is up.
	grace = 3 * time.Second
	// heapSlack is the heap that lx needs besides a script's own data.
	heapSlack = 256 << 20
	// maxStacks ends a deep recursion with a message, before Go ends it with a crash.
	maxStacks = 256 << 20
)

// The statuses of a run that was stopped, as the shell gives them.
const (
	StatusTimeout     = 124
	StatusOverLimit   = 125
	StatusInterrupted = 130
)

// RunWatched guards a run against what the shell cannot stop from inside: a single
// step that outlasts the time limit, or more values than memory holds. It calls
// kill, which must end the process, with the limit and an exit status.
func (s *Session) RunWatched(ctx context.Context, script shell.Script, kill func(limit error, status int)) int {
	done := make(chan struct{})
	defer close(done)
	s.progressed.Store(time.Now().UnixNano())
	go func() {
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for first := true; ; first = false {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			if first {
				// Near the limit the collector works harder, so garbage alone never reaches it.
				debug.SetMemoryLimit(HeapLimit(s.limits) * 3 / 4)
			}
			if limit, status := s.overrun(); limit != nil {
				kill(limit, status)
			}
		}
	}()
	return s.Run(ctx, script)
}

// PauseWatch keeps RunWatched from ending the process for the time that a person takes.
func (s *Session) PauseWatch() (resume func()) {
	s.paused.Store(true)
	return func() {
		s.progressed.Store(time.Now().UnixNano())
		s.paused.Store(false)
	}
}

// HeapLimit is the live heap past which RunWatched ends the process.
func HeapLimit(limits shell.Limits) int64 { return 2*limits.MaxMemory + heapSlack }

func (s *Session) overrun() (*vfs.LimitError, int) {
	if idle := time.Since(time.Unix(0, s.progressed.Load())); s.limits.Timeout > 0 && !s.paused.Load() && idle > s.limits.Timeout+grace {
		return &vfs.LimitError{Limit: fmt.Sprintf("time limit of %v", s.limits.Timeout), Flag: "--timeout"}, StatusTimeout
	}
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	if metrics.Read(heap); int64(heap[0].Value.Uint64()+heap[1].Value.Uint64()) > HeapLimit(s.limits) {
		return MemoryLimit(s.limits.MaxMemory), StatusOverLimit
	}
	if heap[1].Value.Uint64() >= maxStacks {
		return &vfs.LimitError{Limit: "nesting limit of " + vfs.FormatBytes(maxStacks) + " of stack"}, StatusOverLimit
	}
	return nil, 0
}

// MemoryLimit is the failure of a run that needs more than --max-memory allows.
func MemoryLimit(maxMemory int64) *vfs.LimitError {
	return &vfs.LimitError{Limit: "memory limit of " + vfs.FormatBytes(maxMemory), Flag: "--max-memory"}
}

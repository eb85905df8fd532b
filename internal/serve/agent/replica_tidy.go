package agent

import (
	"context"
	"maps"
	"slices"
	"time"

	"lx/internal/base/state"
)

const (
	tidyEvery = time.Minute
	// touchesPerIdle is how often in --session-idle a session that is in use has its time set.
	touchesPerIdle = 10

	// The most that is stored for one user's sessions.
	maxSharedSessions = 1024
	maxSharedBytes    = 256 << 20
	// epitaphLife is how long the caller of an ended session is told so.
	epitaphLife = 7 * 24 * time.Hour
)

// newestFirst lists a store. What fails in tidying waits for the next time.
func newestFirst(store state.Store) ([]string, map[string]state.Info) {
	infos, _ := store.StatAll()
	return slices.SortedFunc(maps.Keys(infos), func(a, b string) int { return infos[b].Modified.Compare(infos[a].Modified) }), infos
}

// tidySessions ends the stored sessions that are unused, or too many.
func tidySessions(store state.Store, maxIdle time.Duration) {
	names, infos := newestFirst(store)
	epitaph := newSessionHeader()
	var sessions, epitaphs int
	var bytes int64
	for _, name := range names {
		info := infos[name]
		age := time.Since(info.Modified)
		if info.Size == int64(len(epitaph)) {
			if epitaphs++; epitaphs > maxSharedSessions || age > epitaphLife {
				ifUnused(store, name, info, func() error { return store.Remove(name) })
			}
			continue
		}
		sessions, bytes = sessions+1, bytes+info.Size
		if sessions > maxSharedSessions || bytes > maxSharedBytes || age > maxIdle+maxIdle/touchesPerIdle {
			ifUnused(store, name, info, func() error { return store.Write(name, epitaph) })
		}
	}
}

// ifUnused changes a session under its lock, unless a call has it or has had it since it was listed.
func ifUnused(store state.Store, name string, listed state.Info, change func() error) {
	ctx, stop := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer stop()
	unlock, err := store.Lock(ctx, name+".lock")
	if err != nil {
		return
	}
	defer unlock()
	if now, err := store.Stat(name); err == nil && now.Modified.Equal(listed.Modified) {
		_ = change()
	}
}

func tidyConnections(store state.Store) {
	names, infos := newestFirst(store)
	for i, name := range names {
		if i >= maxConnections || time.Since(infos[name].Modified) > connectionIdle {
			_ = store.Remove(name)
		}
	}
}

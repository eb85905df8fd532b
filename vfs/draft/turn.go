package draft

import (
	"context"
	"hash/crc32"
	"sync"
	"time"
)

// maxWait is how long an editor waits for its turn. The one before it may be
// stuck, or be its own parent.
const maxWait = 10 * time.Second

// turnCount is how many locks the files are spread over, so that none need ever be removed.
const turnCount = 256

// turns are this process's locks. A goroutine holds one by filling its channel.
type turns struct {
	mu    sync.Mutex
	locks [turnCount]chan struct{}
}

func (t *turns) lock(turn int) chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.locks[turn] == nil {
		t.locks[turn] = make(chan struct{}, 1)
	}
	return t.locks[turn]
}

// TakeTurn waits until no other goroutine or process that has taken a turn is
// editing a file. It gives up after a while, so whoever writes must still check
// that the file is as they read it: a turn only makes that check pass.
func (s *Set) TakeTurn(ctx context.Context, id string) (end func()) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	turn := int(crc32.ChecksumIEEE([]byte(id)) % turnCount)
	lock := s.turns.lock(turn)
	select {
	case lock <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	unlock := s.storage.lockTurn(ctx, turn)
	return sync.OnceFunc(func() {
		unlock()
		<-lock
	})
}

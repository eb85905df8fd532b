package engine

import (
	"sync"
	"time"
)

// clock measures a run's time, less what was spent on remote calls.
type clock struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	excused  time.Time // up to when
}

func (c *clock) start(limit time.Duration, expire func()) {
	c.excused = time.Now()
	c.deadline = c.excused.Add(limit)
	c.timer = time.AfterFunc(limit, expire)
}

func (c *clock) excuse(since time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		return
	}
	now := time.Now()
	c.deadline = c.deadline.Add(min(now.Sub(since), now.Sub(c.excused))) // calls overlap
	c.excused = now
	c.timer.Reset(c.deadline.Sub(now))
}

func (c *clock) halt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}

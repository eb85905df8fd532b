package agent

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

const (
	// connectionIdle is how long an Mcp-Session-Id stays valid unused. It outlasts
	// its shell, since many clients cannot recover from the loss of one.
	connectionIdle = 7 * 24 * time.Hour
	// maxConnections bounds what is kept for clients that connect again and again, and never say goodbye.
	maxConnections = 4096
)

// connections issues the Mcp-Session-Id of protocol versions that have one.
type connections struct {
	pool *pool

	mu   sync.Mutex
	open map[string]*connection
}

type connection struct {
	// life ends the connection's calls with it.
	life context.Context
	end  context.CancelFunc
	used time.Time
	// touched is when other replicas were last shown that it is in use.
	touched time.Time
}

func newConnection() *connection {
	made := &connection{used: time.Now()}
	made.life, made.end = context.WithCancel(context.Background())
	return made
}

func (c *connections) Generate() string {
	id, made := rand.Text(), newConnection()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open[id] = made
	return id
}

// use returns nil for an id that is not open.
func (c *connections) use(id string) *connection {
	if id != "" && c.pool.shared.IsShared() {
		c.follow(id)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.open[id]
	if found != nil {
		found.used = time.Now()
	}
	return found
}

// Validate lets a request with no id through, to be served as those of later versions are.
func (c *connections) Validate(id string) (terminated bool, _ error) {
	return id != "" && c.use(id) == nil, nil
}

func (c *connections) Terminate(id string) (refused bool, _ error) {
	if c.pool.shared.IsShared() {
		c.unshare(id)
	}
	c.end(id)
	return false, nil
}

func (c *connections) end(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.open[id]; found != nil {
		delete(c.open, id)
		found.end()
		c.pool.retire(connectionKey(id))
	}
}

// surplus is the connection longest unused if there are too many, and else "".
func (c *connections) surplus() (oldest string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open) <= maxConnections {
		return ""
	}
	for id, other := range c.open {
		if oldest == "" || other.used.Before(c.open[oldest].used) {
			oldest = id
		}
	}
	return oldest
}

package agent

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"lx/internal/base/home"
	"lx/internal/base/state"
)

// A connection that replicas share, in format 1, is "connections-1/KEY", where KEY is
// a hash of its Mcp-Session-Id. It holds the client's name, and its time is about that of its last use.
const (
	sharedConnections = "connections-1"
	maxClientName     = 128
	touchConnection   = time.Hour
)

func connectionName(id string) string { return sharedConnections + "/" + home.Key(id) }

// shareConnections has each new connection stored. If that fails, its next request is told to connect again.
func shareConnections(hooks *server.Hooks, shared state.Store) {
	hooks.AddAfterInitialize(func(ctx context.Context, _ any, request *mcp.InitializeRequest, _ *mcp.InitializeResult) {
		if connection := server.ClientSessionFromContext(ctx); connection != nil && connection.SessionID() != "" {
			name := request.Params.ClientInfo.Name
			_ = shared.Write(connectionName(connection.SessionID()), []byte(name[:min(len(name), maxClientName)]))
		}
	})
}

// sharedClientName is the name that the client of a request gave to any replica.
func sharedClientName(ctx context.Context, shared state.Store) string {
	connection := server.ClientSessionFromContext(ctx)
	if connection == nil || connection.SessionID() == "" {
		return ""
	}
	name, _ := shared.Read(connectionName(connection.SessionID())) // Without it, the client gets the documented result.
	return string(name)
}

// follow opens or ends a connection here as another replica has.
func (c *connections) follow(id string) {
	_, err := c.pool.shared.Read(connectionName(id))
	if errors.Is(err, fs.ErrNotExist) {
		c.end(id)
	}
	if err != nil {
		return
	}
	c.mu.Lock()
	if c.open[id] == nil {
		c.open[id] = newConnection()
	}
	due := time.Since(c.open[id].touched) > touchConnection
	if due {
		c.open[id].touched = time.Now()
	}
	c.mu.Unlock()
	if due {
		_ = c.pool.shared.Touch(connectionName(id)) // It has days left.
	}
}

// unshare ends a connection and its session for all replicas. What it cannot remove is tidied in time.
func (c *connections) unshare(id string) {
	if c.pool.shared.Remove(connectionName(id)) == nil {
		_ = c.pool.shared.Sub(sharedSessions).Remove(home.Key(connectionKey(id)))
	}
}

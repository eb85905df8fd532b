package agent

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// reportProgress tells a client that has asked how long its call has run, until
// stop. Clients give up on a silent call sooner than a first search of a large space ends.
func reportProgress(ctx context.Context, request mcp.CallToolRequest) (stop func()) {
	if request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil {
		return func() {}
	}
	seconds := 0
	return every(time.Second, func() {
		seconds++
		if ctx.Err() != nil {
			return
		}
		// Progress is of no use to a client that has gone.
		_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, string(mcp.MethodNotificationProgress),
			map[string]any{"progressToken": request.Params.Meta.ProgressToken, "progress": seconds})
	})
}

// every calls do at each interval, and not once stop has returned.
func every(interval time.Duration, do func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case done <- struct{}{}:
				return
			case <-time.After(interval):
				do()
			}
		}
	}()
	return func() { <-done }
}

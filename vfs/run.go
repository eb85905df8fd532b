package vfs

import (
	"context"
	"time"
)

type runStartKey struct{}

// StartRun marks ctx as that of a script which starts now, so that a remote
// mount can let the script's commands share what they have read.
func StartRun(ctx context.Context) context.Context {
	return context.WithValue(ctx, runStartKey{}, time.Now())
}

// RunAge is how long ago the script of ctx started, or 0 outside a script.
func RunAge(ctx context.Context) time.Duration {
	if start, ok := ctx.Value(runStartKey{}).(time.Time); ok {
		return time.Since(start)
	}
	return 0
}

package vfs

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

type runKey struct{}

type run struct {
	start time.Time
	seen  sync.Map
}

// StartRun marks ctx as that of a script which starts now, so that a remote
// mount can let the script's commands share what they have read.
func StartRun(ctx context.Context) context.Context {
	return context.WithValue(ctx, runKey{}, &run{start: time.Now()})
}

// RunAge is how long ago the script of ctx started, or 0 outside a script.
func RunAge(ctx context.Context) time.Duration {
	if r, ok := ctx.Value(runKey{}).(*run); ok {
		return time.Since(r.start)
	}
	return 0
}

// FirstInRun is true once for each key in the script of ctx, and always outside a script.
func FirstInRun(ctx context.Context, key string) bool {
	r, ok := ctx.Value(runKey{}).(*run)
	if !ok {
		return true
	}
	_, seen := r.seen.LoadOrStore(key, true)
	return !seen
}

type jobKey struct{}

// StartJob marks ctx as that of a job which runs beside others of its script.
// What it writes whole is then based on what it has read itself, and not on what they have.
func StartJob(ctx context.Context) context.Context {
	return context.WithValue(ctx, jobKey{}, strconv.FormatUint(rand.Uint64(), 36))
}

func jobOf(ctx context.Context) string {
	job, _ := ctx.Value(jobKey{}).(string)
	return job
}

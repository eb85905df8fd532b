package vfs

import (
	"fmt"
	"math"
	"sync/atomic"
)

// LimitError says that a run passed one of its limits.
type LimitError struct {
	// Limit names the limit and its value, as in "memory limit of 512 MiB".
	Limit string
	// Flag raises the limit. It is empty for a fixed one.
	Flag string
}

func (e *LimitError) Error() string {
	if e.Flag == "" {
		return e.Limit + " exceeded"
	}
	return e.Limit + " exceeded (" + e.Flag + ")"
}

// Quota counts the bytes held by files in memory and by commands' buffers.
// A nil Quota has no limit.
type Quota struct {
	limit int64
	used  atomic.Int64
}

// NewQuota allows limit bytes.
func NewQuota(limit int64) *Quota { return &Quota{limit: limit} }

// Reserve takes n bytes, or returns a *LimitError and takes none.
func (q *Quota) Reserve(n int64) error {
	if q == nil {
		return nil
	}
	if n <= q.limit {
		if q.used.Add(n) <= q.limit {
			return nil
		}
		q.used.Add(-n)
	}
	return &LimitError{Limit: "memory limit of " + FormatBytes(q.limit), Flag: "--max-memory"}
}

func (q *Quota) free() int64 {
	if q == nil {
		return math.MaxInt64
	}
	return max(q.limit-q.used.Load(), 0)
}

// Release gives back n reserved bytes.
func (q *Quota) Release(n int64) {
	if q != nil {
		q.used.Add(-n)
	}
}

// FormatBytes writes a size for messages, as in "512 MiB".
func FormatBytes(n int64) string {
	if n < 1024 {
		return fmt.Sprintf("%d bytes", n)
	}
	size, unit := float64(n)/1024, 0
	for size >= 1000 && unit < 3 {
		size, unit = size/1024, unit+1
	}
	return fmt.Sprintf("%.3g %ciB", size, "KMGT"[unit])
}

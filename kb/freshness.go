package kb

import (
	"context"
	"math"
	"time"

	"lx/kb/internal/store"
	"lx/vfs"
)

const (
	// relistAfter is how long a listing can be kept going by the change feed, which misses things.
	relistAfter = 10 * time.Minute
	// refetchAfter is how long a copy is trusted on its edit time alone.
	refetchAfter = 24 * time.Hour
	// settleTime is how long after an edit a read may still miss it, or a second edit share its time.
	settleTime = 10 * time.Second
)

func (s *source) newSnapshot(ctx context.Context) *snapshot {
	now := s.options.Now()
	// With a short MaxAge, the commands of one script still share what they read.
	runStart := now.Add(-min(vfs.RunAge(ctx), DefaultMaxAge))
	r := &snapshot{now: now, freshSince: now.Add(-s.options.MaxAge)}
	if runStart.Before(r.freshSince) {
		r.freshSince = runStart
	}
	r.oldestCopy = now.Add(-max(refetchAfter, s.options.MaxAge))
	if s.options.MaxAge == 0 || s.isUndated() {
		r.oldestCopy = r.freshSince
	}
	r.usable = store.Period{Since: r.oldestCopy.Unix(), Until: now.Unix()}
	if s.options.Offline {
		r.usable = store.Period{Until: math.MaxInt64}
	}
	return r
}

// since reports whether checked is no earlier than oldest, and not in the future of a clock set back.
func (f *FS) since(checked, oldest time.Time) bool {
	return !checked.Before(oldest) && (!checked.After(f.snapshot.now) || !checked.After(f.options.Now()))
}

// freshness is how far a cached listing can be trusted.
type freshness uint8

const (
	stale freshness = iota
	// unconfirmed is fresh if the space's change feed does not say otherwise.
	unconfirmed
	fresh
)

// freshness judges a listing by when it was checked. If two times are fresh so are all between, which Filter relies on.
func (f *FS) freshness(cache *store.Store, checked time.Time, spaceID string) freshness {
	if f.options.Offline {
		return fresh
	}
	r := f.snapshot
	_, hasFeed := f.backend.(Feed)
	switch {
	case f.invalidatedAfter(cache, spaceID, checked):
		return stale
	case f.since(checked, r.freshSince):
		return fresh
	case f.options.MaxAge == 0 || !hasFeed || !f.since(checked, r.now.Add(-relistAfter)):
		return stale
	case spaceID == "" || f.since(askedAt(cache, spaceID), r.freshSince):
		return fresh // Nothing reports on the list of spaces, and it seldom changes.
	}
	return unconfirmed
}

// editAge is how long before a time of ours an edit was made, which the source's clock has dated.
func (s *source) editAge(version, at time.Time) time.Duration {
	if clock, ok := s.backend.(Clock); ok {
		at = at.Add(clock.Lead())
	}
	return at.Sub(version)
}

// stamp describes a copy of a version that was fetched at some time. It is
// settled if it is sure to show that version, which one with no edit time is not. But where no copy outlasts
// MaxAge anyway, each counts as settled, since the index judges only those.
func (s *source) stamp(version, fetched time.Time) store.Stamp {
	settled := s.isUndated() || !version.IsZero() && s.editAge(version, fetched) >= settleTime
	return store.Stamp{Version: version, Fetched: fetched, Settled: settled}
}

func (s *source) isUndated() bool {
	dater, ok := s.backend.(Dater)
	return ok && !dater.HasEditTimes()
}

func (f *FS) current(text store.Stamp, wanted time.Time) bool {
	switch {
	case f.options.Offline:
		return true
	case !text.Version.Equal(wanted):
		return false
	case text.Settled:
		return f.since(text.Fetched, f.snapshot.oldestCopy)
	}
	return f.since(text.Fetched, f.snapshot.freshSince)
}

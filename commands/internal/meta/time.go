package meta

import "time"

// FullTime is the strftime layout of stat and ls --full-time.
const FullTime = "%Y-%m-%d %H:%M:%S.%N %z"

// The strftime layouts of a long listing.
const (
	RecentTime = "%b %e %H:%M"
	OldTime    = "%b %e  %Y"
)

// IsRecent reports whether t is within the last six months.
func IsRecent(t time.Time) bool {
	const halfYear = 31556952 / 2 * time.Second
	age := time.Since(t)
	return 0 <= age && age < halfYear
}

// ListingTime is the layout in which a long listing shows t.
func ListingTime(t time.Time) string {
	if IsRecent(t) {
		return RecentTime
	}
	return OldTime
}

// TimeStyle returns the layout that --time-style=full-iso, long-iso or +FORMAT names.
func TimeStyle(style string) (layout string, ok bool) {
	switch {
	case style == "full-iso":
		return FullTime, true
	case style == "long-iso":
		return "%Y-%m-%d %H:%M", true
	case style != "" && style[0] == '+':
		return style[1:], true
	}
	return "", false
}

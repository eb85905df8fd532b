// Package collector is the one place that sets how often garbage is collected,
// so that two reasons to change it do not undo each other.
package collector

import (
	"runtime/debug"
	"sync"
)

// soonerPercent is how much the heap may grow between collections while [Sooner] is in force.
const soonerPercent = 10

var state struct {
	sync.Mutex
	// callers counts those of Sooner that are not done, and usual is the setting to go back to.
	callers, usual int
}

// SetPercent is debug.SetGCPercent, put off until every caller of [Sooner] is done.
func SetPercent(percent int) (previous int) {
	state.Lock()
	defer state.Unlock()
	if state.callers == 0 {
		return debug.SetGCPercent(percent)
	}
	previous, state.usual = state.usual, percent
	return previous
}

// Sooner keeps garbage from doubling a large heap, until done is called.
func Sooner() (done func()) {
	state.Lock()
	defer state.Unlock()
	state.callers++
	if state.callers == 1 {
		state.usual = debug.SetGCPercent(soonerPercent)
	}
	return func() {
		state.Lock()
		defer state.Unlock()
		state.callers--
		if state.callers == 0 {
			debug.SetGCPercent(state.usual)
		}
	}
}

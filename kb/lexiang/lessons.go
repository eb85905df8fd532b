package lexiang

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// What is worth a call to know about a server.
const (
	lessonHidden = "hides tools;"
	lessonTerse  = "leaves out fields;"
)

// SavedState implements kb.Stateful.
func (b *Backend) SavedState() (lessons string) {
	if b.client.visibility.hidden.Load() {
		lessons += lessonHidden
	}
	if b.terse.Load() {
		lessons += lessonTerse
	}
	return lessons
}

// RestoreState implements kb.Stateful. A lesson that no longer holds costs a call at most.
func (b *Backend) RestoreState(lessons string) {
	if strings.Contains(lessons, lessonHidden) {
		b.client.visibility.hidden.Store(true)
	}
	if strings.Contains(lessons, lessonTerse) {
		b.terse.Store(true)
	}
}

// serverClock follows the Date of the server's replies.
type serverClock struct{ lead atomic.Int64 }

// observe errs low, since a Date is cut to the second and has aged on its way.
func (c *serverClock) observe(header http.Header) {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		c.lead.Store(int64(time.Until(date)))
	}
}

// Lead implements kb.Clock.
func (b *Backend) Lead() time.Duration { return time.Duration(b.client.clock.lead.Load()) }

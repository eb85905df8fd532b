package agent

import (
	"context"
	"io"
	"time"

	"lx/internal/app/session"
	"lx/internal/base/state"
)

// Describe is the description of the bash tool for sessions like s, whose output is cut at budget. lx ask gives its model the same.
func Describe(s *session.Session, budget int) string { return describe(s, budget) }

// AwaitTurn locks the store of a named session, as [OpenStored] does.
func AwaitTurn(ctx context.Context, session state.Store, patience time.Duration, notes io.Writer) (unlock func(), err error) {
	return awaitTurn(ctx, session, patience, notes)
}

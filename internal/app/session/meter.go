package session

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"lx/internal/app/progress"
	"lx/shell"
)

// quietFor keeps a run that needs only a few calls from flickering.
const quietFor = time.Second

// meter shows a person that a slow run is fetching, and is not stuck.
type meter struct {
	line    *progress.Line
	started time.Time
	calls   atomic.Int64
}

func (m *meter) count() {
	if calls := m.calls.Add(1); time.Since(m.started) > quietFor {
		m.line.Show(fmt.Sprintf("lx: reading the knowledge base: %d calls so far", calls))
	}
}

// showProgress draws a meter on the process's standard error while a script that writes there runs.
func (s *Session) showProgress(script *shell.Script) (stop func()) {
	if !script.Terminal.Stderr || !s.Sources.HasServer() {
		return func() {}
	}
	line := progress.NewLine(os.Stderr)
	if script.Stderr = line.Above(script.Stderr); script.Terminal.Stdout {
		script.Stdout = line.Above(script.Stdout)
	}
	s.meter.Store(&meter{line: line, started: time.Now()})
	return func() {
		s.meter.Store(nil)
		line.Clear()
	}
}

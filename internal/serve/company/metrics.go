package company

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"sync/atomic"
	"time"

	"lx/internal/serve/agent"
)

// scriptBounds are the upper bounds of the histogram of scripts' times, in seconds.
var scriptBounds = [...]float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, math.Inf(1)}

// meters is what /metrics counts. It names no user, since anyone may read it.
// Prometheus's libraries set themselves up as a program starts, which every one-shot call would pay for.
type meters struct {
	succeeded, failed, stopped       atomic.Int64
	pushed, sourceCalls, refusedKeys atomic.Int64
	// sourceWait and scriptTime are in nanoseconds.
	sourceWait, scriptTime atomic.Int64
	scriptsWithin          [len(scriptBounds)]atomic.Int64
}

func (m *meters) count(run agent.Run) {
	switch {
	case run.Status == 0:
		m.succeeded.Add(1)
	case run.WasStopped():
		m.stopped.Add(1)
	default:
		m.failed.Add(1)
	}
	m.pushed.Add(int64(len(run.Pushed)))
	took := time.Since(run.Start)
	m.scriptTime.Add(int64(took))
	for i := len(scriptBounds) - 1; i >= 0 && took.Seconds() <= scriptBounds[i]; i-- {
		m.scriptsWithin[i].Add(1)
	}
}

func writeMetric[N int | int64 | uint64 | float64](w io.Writer, name, kind, help string, value N) {
	describeMetric(w, name, kind, help)
	fmt.Fprintln(w, name, value)
}

func describeMetric(w io.Writer, name, kind, help string) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func (s *Server) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var users, sessions, running int
	for _, t := range s.allTenants() {
		open := t.agent.Sessions()
		users, sessions, running = users+min(open, 1), sessions+open, running+len(t.running)
	}
	m := s.metrics
	writeMetric(w, "lx_active_users", "gauge", "Users with an open session.", users)
	writeMetric(w, "lx_sessions", "gauge", "Open sessions.", sessions)
	writeMetric(w, "lx_scripts_running", "gauge", "Scripts that are running.", running)
	writeMetric(w, "lx_pushed_changes_total", "counter", "Changes that the source has taken.", m.pushed.Load())
	writeMetric(w, "lx_refused_keys_total", "counter", "Requests with a missing, wrong or revoked key.", m.refusedKeys.Load())
	writeMetric(w, "lx_source_calls_total", "counter", "Calls to the source.", m.sourceCalls.Load())
	writeMetric(w, "lx_source_wait_seconds_total", "counter", "Time that those waited for --source-rate.", time.Duration(m.sourceWait.Load()).Seconds())
	if shared := s.config.State; shared.IsShared() {
		writeMetric(w, "lx_database_round_trips", "gauge", "Round trips to the database so far.", shared.Trips())
	}
	describeMetric(w, "lx_scripts_total", "counter", "Scripts that have ended.")
	fmt.Fprintln(w, `lx_scripts_total{result="ok"}`, m.succeeded.Load())
	fmt.Fprintln(w, `lx_scripts_total{result="failed"}`, m.failed.Load())
	fmt.Fprintln(w, `lx_scripts_total{result="stopped"}`, m.stopped.Load())
	describeMetric(w, "lx_script_seconds", "histogram", "Time from a call to its script's end.")
	var count int64
	for i, bound := range scriptBounds {
		count = m.scriptsWithin[i].Load()
		fmt.Fprintf(w, "lx_script_seconds_bucket{le=\"%v\"} %d\n", bound, count)
	}
	fmt.Fprintln(w, "lx_script_seconds_sum", time.Duration(m.scriptTime.Load()).Seconds())
	fmt.Fprintln(w, "lx_script_seconds_count", count)
}

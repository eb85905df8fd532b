package company

import (
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"lx/internal/serve/agent"
)

// meters is what /metrics shows. It names no user, since anyone may read it.
type meters struct {
	set                              *metrics.Set
	pushed, sourceCalls, refusedKeys *metrics.Counter
	sourceWait                       *metrics.FloatCounter
	seconds                          *metrics.PrometheusHistogram
}

func newMeters(s *Server) *meters {
	set := metrics.NewSet()
	sum := func(each func(*tenant) int) func() float64 {
		return func() (total float64) {
			for _, t := range s.allTenants() {
				total += float64(each(t))
			}
			return total
		}
	}
	set.NewGauge("lx_active_users", sum(func(t *tenant) int { return min(t.agent.Sessions(), 1) }))
	set.NewGauge("lx_sessions", sum(func(t *tenant) int { return t.agent.Sessions() }))
	set.NewGauge("lx_scripts_running", sum(func(t *tenant) int { return len(t.running) }))
	if shared := s.config.State; shared.IsShared() {
		set.NewGauge("lx_database_round_trips", func() float64 { return float64(shared.Trips()) })
	}
	return &meters{
		set: set, pushed: set.NewCounter("lx_pushed_changes_total"), refusedKeys: set.NewCounter("lx_refused_keys_total"),
		sourceCalls: set.NewCounter("lx_source_calls_total"), sourceWait: set.NewFloatCounter("lx_source_wait_seconds_total"),
		seconds: set.NewPrometheusHistogram("lx_script_seconds"),
	}
}

func (m *meters) count(run agent.Run) {
	result := "failed"
	if run.Status == 0 {
		result = "ok"
	} else if run.WasStopped() {
		result = "stopped"
	}
	m.set.GetOrCreateCounter(`lx_scripts_total{result="` + result + `"}`).Inc()
	m.seconds.Update(time.Since(run.Start).Seconds())
	m.pushed.Add(len(run.Pushed))
}

func (m *meters) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	m.set.WritePrometheus(w)
}

package emulator

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"sync"
)

// Call is a tool call or a file transfer that is about to be served.
type Call struct {
	// N counts from 1, since the server was made or ResetCalls was called.
	N int
	// Tool is the tool, or the one that call_tool wraps, or "download" or "upload".
	Tool string
	Args json.RawMessage
	// Write says that the call changes something.
	Write bool
}

// FaultKind is a way for a call to fail.
type FaultKind uint8

// The kinds of fault. The first five are those that FailureRate draws from.
// A file transfer that meets any but CutReply gets HTTP 502.
const (
	NoFault     FaultKind = iota
	HTTPError             // HTTP 502
	RPCError              // a JSON-RPC error
	ToolError             // a result with isError and prose
	CodeError             // an envelope with code 101
	CutReply              // a connection that closes halfway through the reply
	Garbage               // a result that is not JSON
	TooManyHTTP           // HTTP 429 with Retry-After
	TooManyCode           // an envelope with code 429
	Firewall              // HTTP 403 with a web page
)

// Fault is what happens to one call. The zero value is nothing.
type Fault struct {
	Kind FaultKind
	// After lets the call take effect first, so that only its reply is lost.
	After bool
}

// Refused is the name under which direct calls of hidden tools are counted.
const Refused = "(not allowed)"

// Counts says what the server has been asked. GET /calls gives it as JSON, and DELETE /calls resets it.
type Counts struct {
	// Total counts tool calls and file transfers, failed ones included.
	Total  int            `json:"total"`
	Tools  map[string]int `json:"tools"`
	Writes int            `json:"writes"`
	// Failed counts the calls that met a fault or the rate limit.
	Failed int `json:"failed"`
	// Peak is the most calls that were in flight at once.
	Peak int `json:"peak"`
}

// Calls returns the counts so far.
func (s *Server) Calls() Counts {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	counts := s.meter.counts
	counts.Tools = map[string]int{}
	maps.Copy(counts.Tools, s.meter.counts.Tools)
	return counts
}

// ResetCalls starts the counts, and Call.N, again.
func (s *Server) ResetCalls() {
	s.meter.mu.Lock()
	defer s.meter.mu.Unlock()
	s.meter.counts = Counts{}
}

// meter counts calls and decides their fate.
type meter struct {
	mu       sync.Mutex
	counts   Counts
	inFlight int
	// second is the current one of the rate limit, in which inSecond calls have come.
	second   int64
	inSecond int
}

// begin admits a call. It must be followed by end.
func (m *meter) begin(call Call, options *Options) Fault {
	call.N = m.count(call)
	if options.Hook != nil {
		if fault := options.Hook(call); fault.Kind != NoFault {
			return fault
		}
	}
	if m.overLimit(options) {
		return Fault{Kind: TooManyHTTP + FaultKind(call.N%2)}
	}
	if options.FailureRate > 0 {
		if dice := rand.New(rand.NewPCG(options.Seed, uint64(call.N))); dice.Float64() < options.FailureRate {
			return Fault{Kind: HTTPError + FaultKind(dice.IntN(int(CutReply))), After: dice.IntN(2) == 0}
		}
	}
	return Fault{}
}

func (m *meter) count(call Call) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts.Tools == nil {
		m.counts.Tools = map[string]int{}
	}
	m.counts.Tools[call.Tool]++
	if call.Write {
		m.counts.Writes++
	}
	m.inFlight++
	m.counts.Peak = max(m.counts.Peak, m.inFlight)
	m.counts.Total++
	return m.counts.Total
}

func (m *meter) overLimit(options *Options) bool {
	if options.RateLimit <= 0 {
		return false
	}
	second := options.Now().Unix()
	m.mu.Lock()
	defer m.mu.Unlock()
	if second > m.second {
		m.second, m.inSecond = second, 0
	}
	m.inSecond++
	return m.inSecond > options.RateLimit
}

func (m *meter) end(fault Fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inFlight--
	if fault.Kind != NoFault {
		m.counts.Failed++
	}
}

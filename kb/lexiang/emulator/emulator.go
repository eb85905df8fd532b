// Package emulator is an MCP server that behaves as Lexiang is described to,
// quirks included, and serves a folder of Markdown as its spaces.
//
//	server, err := emulator.New(os.DirFS(dir), emulator.Options{Latency: 50 * time.Millisecond})
//	http.Serve(listener, server) // over HTTP; GET /calls gives the counts
//	backend := server.Backend()  // or in process, through the same client
//
// Like the service it speaks protocol 2024-11-05, with one request to a POST and no sessions.
//
// Each top-level folder is a space, and loose top-level files make one more.
// T.md or T.mdx is page T, with T/ beside it as its children; other folders
// are folders and other files attachments. Links are left out, and so are
// those other names if they start with a dot. Ids follow from paths, so they
// survive a restart. Writes are kept in memory and never reach the folder.
//
// Where the service's behaviour is unknown, the emulator takes the reading that
// is hardest on a client. Tests can also build odd trees and act as a
// colleague: see [Server.AddPage] and the methods near it.
package emulator

import (
	"cmp"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

// Options are the emulator's switches. The zero value is a quick, faultless
// server of the later kind that accepts any token.
type Options struct {
	// Name names the space that holds the loose top-level files.
	Name string
	// User is the id that whoami reports.
	User string
	// Token, if set, is the only one accepted; any other gets HTTP 401.
	Token string
	// TokenExpiry, if set, is when calls begin to fail with code 41.
	TokenExpiry time.Time
	// OAuth adds a login server, and refuses every token but those that it issues and Token.
	OAuth bool
	// SpecLogin shapes that server as the MCP authorization specification says: it
	// is found through RFC 9728 alone, and issues tokens only for a named resource.
	SpecLogin bool
	// TokenLife is how long an issued token lasts. The default is an hour.
	TokenLife time.Duration

	// Early is the service of spring 2026: no tool is hidden, entries lack most
	// fields unless _mcp_fields names them, and whoami omits the personal space.
	// The later service shows only its meta tools unless the address has a preset.
	Early bool
	// SSE frames replies as an event stream.
	SSE bool
	// PageSize is the most items in a page of a list, whatever limit is asked for. The default is 100.
	PageSize int
	// NoDelete removes entry_delete_entry.
	NoDelete bool
	// NoImport removes entry_import_content_to_entry.
	NoImport bool
	// Lenient leaves out what the emulator does by default: to check blocks against the block
	// schema, take an image or attachment block only with a fresh upload, and fill in defaults.
	Lenient bool
	// UselessFeed empties the list of latest entries and freezes each space's summary.
	UselessFeed bool
	// GoneIsDenied answers for a deleted entry as for one that the user may not see.
	GoneIsDenied bool
	// MovesLast puts blocks that are moved with no position last, as is done with entries.
	MovesLast bool
	// NoDownloads lets the user view attachments, and read their extracted text, but not download them.
	NoDownloads bool
	// ReadLag is how long after a tool's write, by Now, reads still show what came before it.
	ReadLag time.Duration

	// Latency is the least real time that a call takes.
	Latency time.Duration
	// RateLimit is the most calls accepted in each second of Now.
	RateLimit int
	// FailureRate is the share of calls, from 0 to 1, that meet a fault drawn
	// with Seed. Half of the faults come after the call has taken effect.
	FailureRate float64
	Seed        uint64
	// Hook runs before each call, on the call's goroutine with no lock held, and may choose a fault for it.
	Hook func(Call) Fault
	// Down refuses connections in process, and answers 503 over HTTP.
	Down bool

	// Now is the clock. The default is time.Now.
	Now func() time.Time
}

// Server is the emulator. It is an http.Handler, and safe for concurrent use.
type Server struct {
	options atomic.Pointer[Options]
	mcp     func() *server.MCPServer
	meter   meter
	// called is set by the first call, which ends a test's set-up.
	called atomic.Bool

	authority authority

	mu sync.RWMutex
	library
}

// New serves content, which may be nil. It lists the folders now and reads each file when it is first needed.
func New(content fs.FS, options Options) (*Server, error) {
	s := &Server{library: newLibrary(options.Name)}
	s.mcp = sync.OnceValue(s.newMCPServer)
	s.setOptions(options)
	if content != nil {
		if err := s.load(content, s.options.Load().Name); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Configure changes the switches of a running server.
func (s *Server) Configure(change func(*Options)) {
	options := *s.options.Load()
	change(&options)
	s.setOptions(options)
}

func (s *Server) setOptions(options Options) {
	options.Name = cmp.Or(options.Name, "files")
	options.User = cmp.Or(options.User, "reader")
	options.PageSize = cmp.Or(max(options.PageSize, 0), 100)
	if options.Now == nil {
		options.Now = time.Now
	}
	s.options.Store(&options)
}

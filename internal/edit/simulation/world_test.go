package simulation

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
	"lx/vfs/draft"
)

const (
	colleague = "colleague"
	// reviewer only reads, and pushes what the writers leave.
	reviewer = "reviewer"
)

var writers = []string{"writer-1", "writer-2", "writer-3"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// service is the server of a history, as the colleague reaches it.
type service interface {
	options() source.Options
	add(name string, text page) (id, path string)
	text(d *document) page
	// store makes a text the server's page.
	store(d *document, text page, ids int)
	// scratchPath names a new file, and has reports whether that has been published.
	scratchPath(word string) string
	has(scratchPath string) bool
	// disturb picks what happens during a push, until end is called.
	disturb(ctx context.Context, h *history, crash func(), d *document) (end func())
}

// What can disturb a push: a crash, a failing call, or the colleague's edit between two calls. Any other number is nothing.
const crashes, fails, meddles = 0, 1, 2

// world is a server and a machine, on which each writer has a shell of their own over one state directory.
type world struct {
	server service
	maxAge time.Duration

	mu     sync.Mutex
	shells map[string]*session.Session
	story  strings.Builder
}

func (w *world) tell(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(&w.story, format+"\n", args...)
}

func (w *world) shell(who string) *session.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shells[who] == nil {
		options := w.server.options()
		options.Write, options.MaxAge = source.WritePush, w.maxAge
		w.shells[who] = must(session.Open(context.Background(), session.Options{Limits: shell.DefaultLimits(), Source: options}))
	}
	return w.shells[who]
}

// quit ends a writer's process. Their next script starts another.
func (w *world) quit(who string) {
	if s := w.shells[who]; s != nil {
		delete(w.shells, who)
		_ = s.Close() // What it fails to store shows as a lost edit.
	}
}

// run gives a script's output, and whether it succeeded.
func (w *world) run(ctx context.Context, who, script, input string) (output string, ok bool) {
	var stdout, stderr strings.Builder
	status := w.shell(who).Run(draft.WithAuthor(ctx, draft.Author(who)), shell.Script{
		Text: script, Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	})
	if strings.HasPrefix(script, "git") {
		stderr.WriteString(stdout.String())
	}
	w.tell("%s$ %s [%d]\n%s", who, script, status, stderr.String())
	return stdout.String(), status == 0
}

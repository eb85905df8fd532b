package company

import (
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"lx/internal/serve/agent"
)

const auditVersion = 1

// entry is a line of the audit log.
type entry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Event is "script", "sign-in" or "new-key".
	Event string `json:"event"`
	User  string `json:"user"`

	Session      string         `json:"session,omitempty"`
	Script       string         `json:"script,omitempty"`
	Status       *int           `json:"status,omitempty"`
	Milliseconds float64        `json:"ms,omitempty"`
	Pushed       []agent.Pushed `json:"pushed,omitempty"`
}

// auditLog appends to a file that it opens each time, so that the file can be rotated. The name "-" is standard output.
type auditLog struct {
	file string
	// warn is told when writing starts to fail.
	warn func(error)

	mu sync.Mutex
	// unwritten waits for the file to work again. It stays short, as no script starts meanwhile.
	unwritten []byte
}

func (a *auditLog) write(e entry) {
	e.Version, e.Time = auditVersion, e.Time.UTC()
	line, _ := json.Marshal(e) // It holds only strings, numbers and a time.
	a.mu.Lock()
	defer a.mu.Unlock()
	worked := len(a.unwritten) == 0
	a.unwritten = append(append(a.unwritten, line...), '\n')
	if err := a.flush(); err != nil && worked {
		a.warn(err)
	}
}

// check fails while there are lines that cannot be written.
func (a *auditLog) check() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.unwritten) == 0 {
		return nil
	}
	return a.flush()
}

func (a *auditLog) flush() (err error) {
	out := os.Stdout
	if a.file != "-" {
		if out, err = os.OpenFile(a.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, out.Close()) }()
	}
	written, err := out.Write(a.unwritten)
	a.unwritten = a.unwritten[written:]
	return err
}

// knownSecrets matches our keys, and Lexiang's static tokens.
var knownSecrets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:` + keyStart + `|lxmcp_)[\w-]+`) })

// withoutSecrets hides what a user may have pasted into a script.
func withoutSecrets(script string, tokens ...string) string {
	const shortest = 4 // Anything shorter is a placeholder, and occurs in ordinary words.
	for _, token := range tokens {
		if len(token) >= shortest {
			script = strings.ReplaceAll(script, token, "[token]")
		}
	}
	return knownSecrets().ReplaceAllString(script, "[token]")
}

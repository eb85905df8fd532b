package servers

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
)

// OverHTTP puts an MCP server behind a loopback address, so that one process serves many clients,
// and a test can come between them. It passes on one message at a time.
func (s *Server) OverHTTP() error {
	if s.MCP == "" {
		return nil
	}
	cmd := exec.Command("sh", "-c", "exec "+s.MCP)
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	listener := httptest.NewServer(&bridge{input: input, output: bufio.NewReader(output)})
	s.MCP = listener.URL
	s.stops = append(s.stops, listener.Close, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return nil
}

type bridge struct {
	mu     sync.Mutex
	input  io.Writer
	output *bufio.Reader
}

// header is what tells requests, notifications and replies apart.
type header struct {
	ID     json.RawMessage
	Method string
}

func (b *bridge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var sent header
	message, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(message, &sent) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if sent.Method != "notifications/cancelled" { // Its id may by now be that of another client's request.
		fmt.Fprintf(b.input, "%s\n", message)
	}
	for sent.ID != nil {
		var got header
		line, err := b.output.ReadBytes('\n')
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		} else if json.Unmarshal(line, &got) == nil && got.Method == "" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(line)
			return
		}
	}
	w.WriteHeader(http.StatusAccepted)
}

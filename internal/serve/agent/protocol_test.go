package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lx/internal/app/session"

	"github.com/mark3labs/mcp-go/mcp"
)

func message(id, method, params string) string {
	if id != "" {
		id = `"id":` + id + ","
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q,"params":%s}`, id, method, params)
}

func callOf(id, session, script string) string {
	return message(id, "tools/call", fmt.Sprintf(`{"name":"bash","arguments":{"session":%q,"command":%q}}`, session, script))
}

func cancelOf(id string) string {
	return message("", "notifications/cancelled", `{"requestId":`+id+`}`)
}

var hello = message("0", "initialize", `{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)

// gist gives each reply's id with its error code or output, and a batch's in brackets.
func gist(t *testing.T, replies string) string {
	t.Helper()
	var gists []string
	for line := range strings.Lines(replies) {
		var batch []json.RawMessage
		if json.Unmarshal([]byte(line), &batch) == nil {
			var inner []string
			for _, reply := range batch {
				inner = append(inner, gist(t, string(reply)))
			}
			gists = append(gists, fmt.Sprint(inner))
			continue
		}
		var reply struct {
			ID     json.RawMessage
			Error  struct{ Code json.Number }
			Result struct{ StructuredContent session.Result }
		}
		check(t, json.Unmarshal([]byte(line), &reply))
		gists = append(gists, fmt.Sprintf("%s:%s%s", reply.ID, reply.Error.Code, strings.TrimSpace(reply.Result.StructuredContent.Stdout)))
	}
	slices.Sort(gists)
	return strings.Join(gists, " ")
}

func piped(t *testing.T, s *Server, lines ...string) string {
	t.Helper()
	var out strings.Builder
	check(t, s.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out))
	return out.String()
}

// send posts to a handler with no socket. headers are names and values in turn.
func send(ctx context.Context, to http.Handler, method, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(ctx, method, "http://localhost"+Endpoint, strings.NewReader(body))
	request.Header.Set("Content-Type", jsonType)
	request.Header.Set("Authorization", "Bearer "+testToken)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response := httptest.NewRecorder()
	to.ServeHTTP(response, request)
	return response
}

const sessionHeader = "Mcp-Session-Id"

func greet(t *testing.T, to http.Handler) (id string) {
	return send(t.Context(), to, "POST", hello).Header().Get(sessionHeader)
}

func TestMessagesOfEveryShape(t *testing.T) {
	s := newServer(t, nil)
	web := s.Handler(Access{Token: testToken})
	id := greet(t, web)
	ping, initialized := message("1", "ping", "{}"), message("", "notifications/initialized", "{}")
	for _, test := range []struct {
		message, want string
		status        int
	}{
		{message("9007199254740993", "ping", "{}"), "9007199254740993:", 200},
		{initialized, "", 202},
		{`{"jsonrpc":"2.0","id":1,"result":{}}`, "", 202},
		{`{"jsonrpc":`, "null:-32700", 400},
		{`[{"jsonrpc":`, "null:-32700", 400},
		{`5`, "null:-32600", 400},
		{`{"jsonrpc":"2.0","id":1}`, "1:-32600", 400},
		{callOf("null", "", "echo ran"), "null:-32600", 400},
		{message("true", "ping", "{}"), "null:-32600", 400},
		{message("1", "resources/list", "{}"), "1:-32601", 200},
		{message("1", "tools/list", `{"cursor":"zzzz"}`), "1:-32602", 200},
		{message("1", "tools/call", `{"name":5}`), "1:-32602", 200},
		{message("1", "tools/call", `{"name":"bash","arguments":"ls"}`), "1:-32602", 200},
		{message("1", "tools/call", `{"name":"other"}`), "1:-32602", 200},
		{`[]`, "null:-32600", 400},
		{"[" + initialized + "]", "", 202},
		{"[" + hello + ",5]", "[0:-32600 null:-32600]", 200},
		{"[" + strings.Join([]string{callOf(`"a"`, "", "x=1"), initialized, ping, callOf("2", "", "echo $x")}, ",") + "]", `["a": 1: 2:1]`, 200},
	} {
		if got := gist(t, piped(t, s, "\ufeff", test.message+"\r", "")); got != test.want {
			t.Errorf("stdio: %s gave %s, want %s", test.message, got, test.want)
		}
		response := send(t.Context(), web, "POST", test.message, sessionHeader, id)
		if got := gist(t, response.Body.String()); got != test.want || response.Code != test.status {
			t.Errorf("HTTP: %s gave %d %s, want %d %s", test.message, response.Code, got, test.status, test.want)
		}
	}
	if got := send(t.Context(), web, "POST", "["+ping+"]", sessionHeader, "never-issued").Code; got != http.StatusNotFound {
		t.Errorf("a batch in no session: status %d", got)
	}
}

func TestACancelledCallOnStdioGetsNoReply(t *testing.T) {
	replies := piped(t, newServer(t, nil), callOf("1", "", "sleep 100"), callOf(`"1"`, "", "echo text"), callOf("2", "", "echo queued"), cancelOf("2"), cancelOf("1"))
	if got := gist(t, replies); got != `"1":text` {
		t.Errorf("got %s", got)
	}
}

func TestOneSessionsQueueHoldsUpNoOther(t *testing.T) {
	s := newServer(t, nil)
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ctx, stop := context.WithCancelCause(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.ServeStdio(ctx, serverIn, serverOut) }()
	for i := range 150 {
		fmt.Fprintln(clientOut, callOf(fmt.Sprint(i), "slow", "sleep 100"))
	}
	fmt.Fprintln(clientOut, callOf(`"quick"`, "quick", "echo hi"))
	var reply json.RawMessage
	replies := json.NewDecoder(clientIn)
	if check(t, replies.Decode(&reply)); gist(t, string(reply)) != `"quick":hi` {
		t.Errorf("got %s", reply)
	}
	// The calls that a shutdown cuts short say so.
	stop(errShutdown)
	for range 150 {
		check(t, replies.Decode(&reply))
		wantText(t, string(reply), `"isError":true`, errShutdown.Error())
	}
	check(t, <-ended)
}

// overFolder serves an empty folder.
func overFolder(t *testing.T) (web http.Handler, folder string) {
	folder = t.TempDir()
	return newServer(t, func(config *Config) { config.Source.Demo, config.Source.Path = false, folder }).Handler(Access{Token: testToken}), folder
}

// hold starts a call that runs until release, and returns the way to its response.
func hold(t *testing.T, web http.Handler, folder, id string) (release func(), response chan *httptest.ResponseRecorder) {
	mark := rand.Text()
	response = make(chan *httptest.ResponseRecorder, 1)
	go func() {
		script := fmt.Sprintf("echo >%[1]s.started; until test -e %[1]s; do sleep 0.01; done; echo done", mark)
		response <- send(t.Context(), web, "POST", callOf("7", "held", script), sessionHeader, id)
	}()
	eventually(t, "the script's start", func() bool {
		return gist(t, send(t.Context(), web, "POST", callOf("8", "other", "test -e "+mark+".started && echo yes")).Body.String()) == "8:yes"
	})
	return func() { check(t, os.WriteFile(filepath.Join(folder, mark), nil, 0o600)) }, response
}

func TestOnlyItsOwnClientCancelsACallOverHTTP(t *testing.T) {
	web, folder := overFolder(t)
	mine, theirs := greet(t, web), greet(t, web)
	modern := message("", "notifications/cancelled", `{"requestId":7,"_meta":{"`+mcp.MetaKeyProtocolVersion+`":"2026-07-28"}}`)
	for _, own := range []string{"", mine} {
		release, response := hold(t, web, folder, own)
		send(t.Context(), web, "POST", cancelOf("7"))
		send(t.Context(), web, "POST", "["+cancelOf("7")+"]")
		send(t.Context(), web, "POST", cancelOf("7"), sessionHeader, theirs)
		send(t.Context(), web, "POST", modern, sessionHeader, theirs, mcp.HeaderProtocolVersion, "2026-07-28")
		if release(); gist(t, (<-response).Body.String()) != "7:done" {
			t.Errorf("in the session %q, a stranger cancelled the call", own)
		}
	}
	for _, end := range [][2]string{{"POST", cancelOf("7")}, {"DELETE", ""}} {
		_, response := hold(t, web, folder, mine)
		send(t.Context(), web, end[0], end[1], sessionHeader, mine)
		if got := <-response; got.Body.Len() > 0 || got.Header().Get("Content-Type") != "text/event-stream" {
			t.Errorf("after %s: %v %q", end[0], got.Header(), got.Body)
		}
	}
}

func TestConnectionsAreBounded(t *testing.T) {
	web := newServer(t, nil).Handler(Access{Token: testToken})
	status := func(id string) int {
		return send(t.Context(), web, "POST", message("1", "ping", "{}"), sessionHeader, id).Code
	}
	used, unused := greet(t, web), greet(t, web)
	for i := range maxConnections - 1 {
		if greet(t, web); i == maxConnections/2 {
			status(used)
		}
	}
	if status(used) != http.StatusOK || status(unused) != http.StatusNotFound {
		t.Errorf("the connection in use gets %d, and the unused one %d", status(used), status(unused))
	}
}

func TestAnIgnoredArgumentIsRemarkedOn(t *testing.T) {
	wantText(t, piped(t, newServer(t, nil), message("1", "tools/call", `{"name":"bash","arguments":{"command":"pwd","cwd":"/tmp"}}`)), `\"cwd\" was ignored`)
}

package lexiang_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

const listBlocks = "block_list_block_children"

// fixture is an emulator with one page, and a back end over it.
type fixture struct {
	*emulator.Server
	backend         *lexiang.Backend
	spaceID, rootID string
	page            kb.Entry
}

// newFixture's back end really waits, so tests that make it retry run under synctest.
func newFixture(options emulator.Options) *fixture {
	f := &fixture{Server: must(emulator.New(nil, options))}
	f.spaceID, f.rootID = f.AddSpace("docs")
	f.page = kb.Entry{ID: f.AddPage(f.rootID, "Page", "hello\n"), Kind: kb.Page}
	f.backend = f.Backend()
	return f
}

// readMany reads the page n times from 32 goroutines, and counts the failures.
func (f *fixture) readMany(t *testing.T, n int) int {
	var left, failed atomic.Int64
	var readers sync.WaitGroup
	left.Store(int64(n))
	for range 32 {
		readers.Go(func() {
			for left.Add(-1) >= 0 {
				if text, err := f.backend.Text(t.Context(), f.page); err != nil || string(text) != "hello\n" {
					failed.Add(1)
				}
			}
		})
	}
	readers.Wait()
	return int(failed.Load())
}

func failing(tool string, fault emulator.Fault, times int) func(emulator.Call) emulator.Fault {
	var count atomic.Int64
	return func(call emulator.Call) emulator.Fault {
		if (tool == "" || call.Tool == tool) && count.Add(1) <= int64(times) {
			return fault
		}
		return emulator.Fault{}
	}
}

const always = 1 << 30

func TestHiddenToolsCostOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(emulator.Options{Latency: 50 * time.Millisecond})
		failed := f.readMany(t, 320)
		if calls := f.Calls(); failed > 0 || calls.Total != 321 || calls.Tools[emulator.Refused] != 1 || calls.Peak != 32 {
			t.Errorf("%d failed; calls %+v", failed, calls)
		}
	})
}

func TestReadsOutliveEveryFault(t *testing.T) {
	for kind := emulator.HTTPError; kind <= emulator.Firewall; kind++ {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(emulator.Options{Early: true, Hook: failing("", emulator.Fault{Kind: kind}, 5)})
			if f.readMany(t, 1) > 0 || f.Calls().Total != 6 {
				t.Errorf("fault %d: %+v", kind, f.Calls())
			}
		})
	}
}

// These times are the bubble's, so they measure pacing alone.
func TestPacing(t *testing.T) {
	const calls = 2000
	for name, test := range map[string]struct {
		options   emulator.Options
		within    time.Duration
		maxFailed int
	}{
		"a tenth failing": {emulator.Options{FailureRate: 0.1}, 5 * time.Second, calls / 7},
		"rate limit":      {emulator.Options{RateLimit: 100}, 32 * time.Second, calls / 3},
		"throttled at first": {
			emulator.Options{Hook: failing(listBlocks, emulator.Fault{Kind: emulator.TooManyCode}, 5)}, 5 * time.Second, 5,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test.options.Latency = 50 * time.Millisecond
				f, start := newFixture(test.options), time.Now()
				failed := f.readMany(t, calls)
				if took, counts := time.Since(start), f.Calls(); failed > 0 || took > test.within || counts.Failed == 0 || counts.Failed > test.maxFailed {
					t.Errorf("%s: %d reads failed in %v; %+v", name, failed, took, counts)
				}
			})
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, start := newFixture(emulator.Options{Hook: failing("", emulator.Fault{Kind: emulator.TooManyHTTP}, 2)}), time.Now()
		if f.readMany(t, 1) > 0 || time.Since(start) < 2*time.Second {
			t.Errorf("took %v; %+v", time.Since(start), f.Calls())
		}
	})
}

func TestOutageIsNotRetriedForEveryPage(t *testing.T) {
	for name, test := range map[string]struct {
		options emulator.Options
		within  time.Duration
	}{
		"refused":      {emulator.Options{Down: true}, 2 * time.Second},
		"bad gateway":  {emulator.Options{Hook: failing("", emulator.Fault{Kind: emulator.HTTPError}, always)}, 2 * time.Second},
		"only whoami":  {emulator.Options{Hook: failing(listBlocks, emulator.Fault{Kind: emulator.CodeError}, always)}, 5 * time.Second},
		"never let in": {emulator.Options{Hook: failing("", emulator.Fault{Kind: emulator.TooManyHTTP}, always)}, 75 * time.Second},
		"silent":       {emulator.Options{Latency: time.Hour}, 70 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, start := newFixture(test.options), time.Now()
			failed := f.readMany(t, 1000)
			_, err := f.backend.Text(t.Context(), f.page)
			if failed != 1000 || !errors.Is(err, kb.ErrUnavailable) || time.Since(start) > test.within {
				t.Errorf("%s: %d failed in %v, then %v", name, failed, time.Since(start), err)
			}
			f.Configure(func(o *emulator.Options) { *o = emulator.Options{} })
			time.Sleep(5 * time.Second)
			if f.readMany(t, 50) > 0 {
				t.Errorf("%s: no recovery", name)
			}
		})
	}
}

func TestOneBrokenPageIsNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(emulator.Options{Hook: failing(listBlocks, emulator.Fault{Kind: emulator.HTTPError}, 10)})
		if _, err := f.backend.Text(t.Context(), f.page); err == nil || errors.Is(err, kb.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
		if f.readMany(t, 1) > 0 {
			t.Error("the next page failed too")
		}
	})
}

// renewing is a token source whose refresh gives next.
type renewing struct {
	current   atomic.Value
	next      string
	refreshes atomic.Int64
}

func (r *renewing) Token(context.Context) (string, error) { return r.current.Load().(string), nil }

func (r *renewing) Refresh(context.Context, string) (string, error) {
	r.refreshes.Add(1)
	r.current.Store(r.next)
	return r.next, nil
}

func TestTokenIsRefreshedOnce(t *testing.T) {
	f := newFixture(emulator.Options{Token: "first"})
	tokens := &renewing{next: "second"}
	tokens.current.Store("first")
	config := f.ClientConfig()
	config.Tokens = tokens
	f.backend = connect(config)
	f.readMany(t, 1)
	f.Configure(func(o *emulator.Options) { o.Token = "second" })
	if failed := f.readMany(t, 100); failed > 0 || tokens.refreshes.Load() != 1 {
		t.Errorf("%d failed, %d refreshes", failed, tokens.refreshes.Load())
	}
}

func TestRefusedCredentials(t *testing.T) {
	for name, change := range map[string]func(*emulator.Options, *lexiang.Config){
		"wrong token":   func(o *emulator.Options, _ *lexiang.Config) { o.Token = "another" },
		"expired":       func(o *emulator.Options, _ *lexiang.Config) { o.TokenExpiry = time.Unix(1, 0) },
		"wrong company": func(_ *emulator.Options, c *lexiang.Config) { c.Company = "a&b" },
		"line break":    func(_ *emulator.Options, c *lexiang.Config) { c.Tokens = lexiang.StaticToken("a\nb") },
	} {
		f := newFixture(emulator.Options{})
		config := f.ClientConfig()
		f.Configure(func(o *emulator.Options) { change(o, &config) })
		_, err := connect(config).Identity(t.Context())
		if !errors.Is(err, kb.ErrUnavailable) || !strings.Contains(err.Error(), "lx login") || f.Calls().Total > 1 {
			t.Errorf("%s: %v after %d calls", name, err, f.Calls().Total)
		}
	}
}

const token = "lxmcp_secret"

func rpcReply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,`+body+`}`)
	}
}

func toolReply(text string) http.HandlerFunc {
	return rpcReply(fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text))
}

func httpReply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestBadRepliesGiveOneClearLine(t *testing.T) {
	for _, test := range []struct {
		handler http.HandlerFunc
		is      error
		says    string
	}{
		{toolReply(`{"code":71,"message":"gone"}`), fs.ErrNotExist, "code 71: gone"},
		{toolReply(`{"code":"50021001","message":"no"}`), fs.ErrPermission, "access denied"},
		{toolReply(`{"code":51,"message":"a\nb\u001b[2J"}`), nil, "a b [2J"},
		{toolReply(`{"code":401,"message":"bad ` + token + `"}`), kb.ErrUnavailable, "bad [token]"},
		{toolReply(`tool is not allowed: x`), errors.ErrUnsupported, "does not offer"},
		{toolReply(`{}`), kb.ErrUnavailable, "malformed"},
		{toolReply(`null`), kb.ErrUnavailable, "malformed"},
		{toolReply(``), kb.ErrUnavailable, "malformed"},
		{toolReply(`{"code":0,"data":{"blocks":7}}`), nil, "malformed"},
		{toolReply(strings.Repeat("x", 5000)), nil, "too large"},
		{rpcReply(`"result":{"isError":true,"content":[{"type":"text","text":"{\"code\":403}"}]}`), fs.ErrPermission, "access denied"},
		{rpcReply(`"result":{}`), kb.ErrUnavailable, "malformed"},
		{rpcReply(`"error":{"code":41,"message":"expired"}`), kb.ErrUnavailable, "lx login"},
		{rpcReply(`"error":{"code":-32602,"message":"tool 'x' not found"}`), errors.ErrUnsupported, "does not offer"},
		{httpReply(200, "<html>Sign in</html>"), kb.ErrUnavailable, "--url"},
		{httpReply(404, "<html>Not here</html>"), kb.ErrUnavailable, "--url"},
		{httpReply(403, "<html>Blocked</html>"), kb.ErrUnavailable, "HTTP 403"},
		{httpReply(500, "Bearer "+token), kb.ErrUnavailable, "HTTP 500"},
		{httpReply(429, "", "Retry-After", "3600"), kb.ErrUnavailable, "1h0m0s"},
		{httpReply(307, "", "Location", "/elsewhere?key="+token), kb.ErrUnavailable, "redirects to"},
	} {
		url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/mcp" {
				t.Errorf("followed a redirect to %s", r.URL)
			}
			test.handler(w, r)
		}))
		backend := connect(lexiang.Config{URL: url + "?key=" + token, Tokens: lexiang.StaticToken(token), MaxReplyBytes: 4000})
		_, err := backend.Blocks(t.Context(), "id")
		text := fmt.Sprint(err)
		if test.is != nil && !errors.Is(err, test.is) || !strings.Contains(text, test.says) || strings.ContainsAny(text, "\n\x1b") || strings.Contains(text, token) {
			t.Errorf("got %q, want %v with %q", text, test.is, test.says)
		}
	}
}

func TestReplyForms(t *testing.T) {
	const data = `{"blocks":[{"block_id":"b","block_type":"divider"}]}`
	for name, handler := range map[string]http.HandlerFunc{
		"envelope":            toolReply(`{"code":0,"data":` + data + `}`),
		"no code":             toolReply(`{"data":` + data + `}`),
		"bare":                toolReply(data),
		"structured":          rpcReply(`"result":{"structuredContent":` + data + `}`),
		"structured envelope": rpcReply(`"result":{"structuredContent":{"code":0,"data":` + data + `}}`),
		"stream left open": func(w http.ResponseWriter, r *http.Request) {
			must(io.ReadAll(r.Body))
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, ": ping\n\ndata: "+`{"jsonrpc":"2.0","id":1,"result":{"structuredContent":`+data+"}}\n\n")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
	} {
		if blocks, err := connect(lexiang.Config{URL: listen(t, handler)}).Blocks(t.Context(), "id"); err != nil || len(blocks) != 1 {
			t.Errorf("%s: %v, %v", name, blocks, err)
		}
	}
}

func TestConnectionsAreReused(t *testing.T) {
	for _, sse := range []bool{false, true} {
		f := newFixture(emulator.Options{SSE: sse})
		f.SetPage(f.page.ID, strings.Repeat("A long paragraph.\n\n", 500))
		var peers sync.Map
		backend := connect(lexiang.Config{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			peers.Store(r.RemoteAddr, true)
			f.ServeHTTP(w, r)
		}))})
		for range 20 {
			must(backend.Text(t.Context(), f.page))
		}
		count := 0
		for range peers.Range {
			count++
		}
		if count > 5 {
			t.Errorf("SSE %v: %d connections", sse, count)
		}
		backend.Client().Close()
	}
}

func TestBadEndpoints(t *testing.T) {
	for _, url := range []string{"localhost:80/mcp", "ftp://example", "http://", "http://a b"} {
		if _, err := lexiang.NewClient(lexiang.Config{URL: url}); err == nil {
			t.Errorf("%q was accepted", url)
		}
	}
	server := httptest.NewServer(http.NotFoundHandler())
	_, err := connect(lexiang.Config{URL: strings.Replace(server.URL, "http", "https", 1)}).Identity(t.Context())
	if !errors.Is(err, kb.ErrUnavailable) || !strings.Contains(err.Error(), "--url") {
		t.Errorf("TLS to a plain server: %v", err)
	}
	server.Close()
	_, err = connect(lexiang.Config{URL: server.URL}).Identity(t.Context())
	if !errors.Is(err, kb.ErrUnavailable) || !strings.HasPrefix(err.Error(), "cannot reach") {
		t.Errorf("closed port: %v", err)
	}
}

func TestCallAndTools(t *testing.T) {
	f := newFixture(emulator.Options{})
	config := f.ClientConfig()
	var reported []string
	config.OnCall = func(_ context.Context, call lexiang.CallInfo) { reported = append(reported, call.Tool) }
	client := connect(config).Client()

	if tools := must(client.Tools(t.Context())); len(tools) != 7 || len(tools[0].InputSchema) == 0 {
		t.Errorf("tools %+v", tools)
	}
	args := lexiang.Args{"entry_id": f.page.ID}
	if got := must(client.Call(t.Context(), "entry_describe_entry", args)); !strings.HasPrefix(string(got.Data), `{"entry"`) || got.RequestID == "" {
		t.Errorf("envelope %+v", got)
	}
	if got := must(client.Call(t.Context(), "list_tool_categories", nil)); !strings.HasPrefix(string(got.Data), `{"categories"`) {
		t.Errorf("bare %+v", got)
	}
	if got := must(client.Call(t.Context(), "block_fetch_page", args)); got.Data != nil || got.Text != "hello\n" {
		t.Errorf("plain %+v", got)
	}
	if got := fmt.Sprint(reported); got != "[tools/list entry_describe_entry list_tool_categories block_fetch_page]" {
		t.Errorf("the hook saw %s", got)
	}
}

func TestReadOnlyAgreesWithTheEmulator(t *testing.T) {
	f := newFixture(emulator.Options{Early: true})
	for _, tool := range must(f.backend.Client().Tools(t.Context())) {
		f.ResetCalls()
		wrapped := lexiang.Args{"tool_name": tool.Name}
		_, _ = f.backend.Client().Call(t.Context(), "call_tool", wrapped)
		if reads := f.Calls().Writes == 0; tool.Name != "call_tool" && lexiang.ReadOnly("call_tool", wrapped) != reads {
			t.Errorf("%s: read-only should be %v", tool.Name, reads)
		}
	}
	if lexiang.ReadOnly("new_tool", nil) || lexiang.ReadOnly("call_tool", lexiang.Args{"tool_name": "whoami", "Tool_Name": "entry_delete_entry"}) {
		t.Error("a doubtful call passed as read-only")
	}
}

func TestAPlaceholderTokenIsNotRedacted(t *testing.T) {
	for token, want := range map[string]string{"": "a secret", "e": "a secret", "secret": "a [token]"} {
		client := connect(lexiang.Config{URL: emulator.InProcessURL, Tokens: lexiang.StaticToken(token)}).Client()
		if got := must(client.Redact(t.Context(), "a secret")); got != want {
			t.Errorf("with the token %q: %q", token, got)
		}
	}
}

package doctor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

const secret = "lxmcp_s"

// rewriter makes an emulator differ in ways that it has no switch for, by replacing text in requests or replies.
type rewriter struct {
	server           *emulator.Server
	request, replies []string
	// fillsDefaults keeps the emulator's own way, which would add lines to every report.
	fillsDefaults bool
}

func (r rewriter) RoundTrip(req *http.Request) (*http.Response, error) {
	rewrite := func(body io.Reader, pairs []string) (io.ReadCloser, int64) {
		text, _ := io.ReadAll(body)
		text = []byte(strings.NewReplacer(pairs...).Replace(string(text)))
		return io.NopCloser(bytes.NewReader(text)), int64(len(text))
	}
	if req.Body != nil {
		req.Body, req.ContentLength = rewrite(req.Body, r.request)
	}
	response, err := r.server.RoundTrip(req)
	if err == nil {
		response.Body, response.ContentLength = rewrite(response.Body, r.replies)
	}
	return response, err
}

// runAgainst returns the findings that are not sound, and whether the space is as it was.
func runAgainst(ctx context.Context, t *testing.T, options emulator.Options, changes rewriter) (report []string, clean bool) {
	t.Helper()
	var elapsed atomic.Int64
	start := time.Now()
	options.Lenient = !changes.fillsDefaults
	options.Token, options.Now = secret, func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	server, err := emulator.New(nil, options)
	if err != nil {
		t.Fatal(err)
	}
	_, root := server.AddSpace("Private")
	server.AddPage(root, "Private", "Private")
	before := server.Snapshot()
	changes.server = server
	config := server.ClientConfig()
	config.Transport, config.Sleep = changes, func(_ context.Context, pause time.Duration) error { elapsed.Add(int64(pause)); return nil }
	client, _ := lexiang.NewClient(config)
	test := WriteTest{Backend: lexiang.NewBackend(client), Now: options.Now, Sleep: config.Sleep, Report: func(f Finding) {
		if f.Verdict != Sound {
			report = append(report, fmt.Sprintf("%s %s: %s", f.Verdict, f.Subject, f.Text))
		}
		if strings.Contains(f.Text, secret) || strings.Contains(f.Text, "Private") {
			t.Errorf("the report gives away %q", f.Text)
		}
	}}
	if err := test.Run(ctx, "Private"); err != nil && ctx.Err() == nil {
		t.Error(err)
	}
	return report, slices.Equal(before, server.Snapshot())
}

func TestEachDifferenceIsReported(t *testing.T) {
	requests := func(pairs ...string) rewriter { return rewriter{request: pairs} }
	replies := func(pairs ...string) rewriter { return rewriter{replies: pairs} }
	for name, c := range map[string]struct {
		options emulator.Options
		changes rewriter
		// want is in a line of the report, of which there are no more than lines.
		want  string
		lines int
		left  bool
	}{
		"as assumed":      {},
		"early, as SSE":   {options: emulator.Options{Early: true, SSE: true, PageSize: 1}},
		"defaults":        {changes: rewriter{fillsDefaults: true}, want: "diff code: fills in code.style.align as left; fills in code.style.language as plaintext", lines: 8},
		"no delete":       {options: emulator.Options{NoDelete: true}, want: "is left at the top of the space", lines: 2, left: true},
		"no import":       {options: emulator.Options{NoImport: true}, want: "diff quote: the server has no tool", lines: 1},
		"useless feed":    {options: emulator.Options{UselessFeed: true}, want: "diff change feed", lines: 1},
		"gone is denied":  {options: emulator.Options{GoneIsDenied: true}, want: "diff delete: a deleted entry reads as one that is denied", lines: 1},
		"moves last":      {options: emulator.Options{MovesLast: true}, want: "diff move first", lines: 1},
		"no downloads":    {options: emulator.Options{NoDownloads: true}, want: "diff upload: this user may not download", lines: 1},
		"lag":             {options: emulator.Options{ReadLag: 2 * time.Second}, want: "diff reads in time: a write can take up to 3s", lines: 1},
		"changed value":   {changes: requests("#EEEEEE", "#DDDDDD"), want: "changes p.style.background_color as #DDDDDD", lines: 1},
		"dropped field":   {changes: requests(`"header_row"`, `"other"`), want: "diff table: drops table.header_row", lines: 1},
		"lost style":      {changes: requests(`"underline"`, `"other"`), want: "FAIL text styles: a p block reads back with other text", lines: 1},
		"refused type":    {changes: requests(`"block_type":"toggle"`, `"block_type":"`+secret+`"`), want: `FAIL toggle: the server rejected`, lines: 1},
		"ignored update":  {changes: requests(`"done":true,"name":"b"`, `"name":"a"`), want: "FAIL update task: the server reports success", lines: 1},
		"index":           {changes: requests(`"index":0`, `"index":-1`), want: "FAIL create first", lines: 1},
		"ignored delete":  {changes: requests("entry_delete_entry", "entry_describe_entry"), want: "FAIL delete: the server reports success", lines: 2, left: true},
		"whole page only": {changes: requests(`"parent_block_id"`, `"parent"`), want: "FAIL read a block", lines: 4},
		"no search":       {changes: requests("search_kb_embedding_search", "none"), want: "diff semantic", lines: 1},
		"no relation":     {changes: replies("block_id_relation", "ids"), want: "a new block's id", lines: 27},
		"media shape":     {changes: replies("client_upload_session", "other"), want: "FAIL video", lines: 2},
		"no edit time":    {changes: replies("edited_at", "changed_at"), want: "FAIL edit time", lines: 1},
		"private error":   {changes: requests(`"keyword":"lx write test","limit":1`, `"keyword":"x","page_token":"Private"`), want: "FAIL search", lines: 1},
	} {
		report, clean := runAgainst(t.Context(), t, c.options, c.changes)
		if text := strings.Join(report, "\n"); !strings.Contains(text, c.want) || len(report) > c.lines || clean == c.left {
			t.Errorf("%s: clean is %v, and the report:\n%s", name, clean, text)
		}
	}
}

func TestAnInterruptedTestCleansUp(t *testing.T) {
	for n := 6; n < 140; n += 7 {
		ctx, stop := context.WithCancel(t.Context())
		report, clean := runAgainst(ctx, t, emulator.Options{Hook: func(call emulator.Call) emulator.Fault {
			if call.N == n {
				stop()
			}
			return emulator.Fault{}
		}}, rewriter{})
		stop()
		if !clean || len(report) > 0 {
			t.Errorf("stopped at call %d: clean is %v, and the report %q", n, clean, report)
		}
	}
}

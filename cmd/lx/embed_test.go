package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"lx/internal/dev/embedtest"
)

func init() { scriptCommands["embedder"] = embedder }

type embedderKey struct{}

// embedder VERB acts on an embeddings server, which "start" points LX_EMBED_URL at.
// "static DIR" saves a static model, and "hub" serves it as acme/tiny at HF_ENDPOINT.
func embedder(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value(embedderKey{}).(*embedtest.Server)
	switch args[0] {
	case "start":
		server.Configure(func(o *embedtest.Options) { o.Synonyms = map[string]string{"vacation": "leave", "假期": "leave"} })
		listener := httptest.NewServer(server)
		ts.Defer(listener.Close)
		ts.Setenv("LX_EMBED_URL", listener.URL+"/v1")
	case "static":
		ts.Check(os.CopyFS(ts.MkAbs(args[1]), embedtest.StaticModel()))
	case "hub":
		listener := httptest.NewServer(http.StripPrefix("/acme/tiny/resolve/main", http.FileServerFS(embedtest.StaticModel())))
		ts.Defer(listener.Close)
		ts.Setenv("HF_ENDPOINT", listener.URL)
	case "texts":
		for _, text := range server.Texts() {
			fmt.Fprintln(ts.Stdout(), text)
		}
	case "swap":
		server.Configure(func(o *embedtest.Options) { o.Weights++ })
	case "down":
		server.Configure(func(o *embedtest.Options) { o.Refuse = func([]string) int { return http.StatusNotFound } })
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

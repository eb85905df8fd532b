package servers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"time"
)

// object is a JSON object of a stand-in's reply.
type object = map[string]any

// standIn holds the pages of a service that cannot be run, as a tree. A name is the titles from the top down.
type standIn struct {
	mu    sync.Mutex
	pages []*treePage
}

type treePage struct {
	id, parent, title, text string
	edited                  time.Time
	trashed                 bool
}

func (t *standIn) byID(id string) *treePage {
	if i := slices.IndexFunc(t.pages, func(p *treePage) bool { return p.id == id && !p.trashed }); i >= 0 {
		return t.pages[i]
	}
	return nil
}

func (t *standIn) add(parent, title string) *treePage {
	p := &treePage{id: fmt.Sprintf("00000000-0000-4000-8000-%012d", len(t.pages)+1), parent: parent, title: title, edited: time.Now()}
	t.pages = append(t.pages, p)
	return p
}

// byName finds a page. With create, it makes the page and those above it.
func (t *standIn) byName(name string, create bool) *treePage {
	parent := ""
	if dir := path.Dir(name); dir != "." {
		above := t.byName(dir, create)
		if above == nil {
			return nil
		}
		parent = above.id
	}
	if i := slices.IndexFunc(t.pages, func(p *treePage) bool { return p.parent == parent && p.title == path.Base(name) && !p.trashed }); i >= 0 {
		return t.pages[i]
	} else if create {
		return t.add(parent, path.Base(name))
	}
	return nil
}

func (t *standIn) Put(name, text string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.byName(name, true)
	p.text, p.edited = text, time.Now()
	return nil
}

func (t *standIn) Get(name string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.byName(name, false); p != nil {
		return p.text, nil
	}
	return "", fmt.Errorf("there is no page %s", name)
}

func (t *standIn) Load(texts map[string]string) error { return putEach(t, texts) }

// route answers one kind of request, with a status and a reply.
type route func(*http.Request) (int, object)

// serveStandIn returns the address of the routes, which run one at a time.
func (s *Server) serveStandIn(pages *standIn, routes map[string]route) string {
	mux := http.NewServeMux()
	for pattern, answer := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			pages.mu.Lock()
			defer pages.mu.Unlock()
			status, reply := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	listener := httptest.NewServer(mux)
	s.Pages, s.stops = pages, append(s.stops, listener.Close)
	return listener.URL
}

// noProxy makes any request that a server sends elsewhere than to loopback fail.
const noProxy = "env HTTPS_PROXY=http://127.0.0.1:1 https_proxy=http://127.0.0.1:1 NO_PROXY=127.0.0.1 no_proxy=127.0.0.1 "

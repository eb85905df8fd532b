package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"lx/kb/resources"
)

// ReadAll fetches every page in the fewest calls, some at a time, and keeps nothing.
// It uses no profile, so its time is what the server allows a cold sync.
func (s *Server) ReadAll(atOnce int) error {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	defer client.CloseIdleConnections()
	switch pages := s.Pages.(type) {
	case *mediaWiki:
		client.Jar = newClient().Jar
		user, password, _ := strings.Cut(s.Token, ":")
		if err := (&mediaWiki{server: s, client: client}).logIn(user, password); err != nil {
			return err
		}
		return readMediaWiki(webReader{client, s.URL + "?format=json&formatversion=2&action=query&", ""}, atOnce)
	case giteaWiki:
		return readGitea(webReader{client, pages.api + "/repos/tester/kb/wiki/", s.Token}, atOnce)
	}
	tools, err := resources.NewTools(resources.Config{Server: s.MCP, Env: os.Environ()})
	if err != nil {
		return err
	}
	defer tools.Close()
	if s.Profile == "obsidian" {
		return readObsidian(toolReader{tools}, atOnce)
	}
	return readFilesystem(toolReader{tools}, s.Folder(), atOnce)
}

func each[T any](items []T, atOnce int, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

type webReader struct {
	client        *http.Client
	prefix, token string
}

func (w webReader) get(rest string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, w.prefix+rest, nil)
	if err != nil {
		return nil, err
	} else if w.token != "" {
		request.Header.Set("Authorization", "token "+w.token)
	}
	return fetch(w.client, request)
}

// readMediaWiki reads the namespaces that the profile shows.
func readMediaWiki(w webReader, atOnce int) error {
	var mu sync.Mutex
	var batches []string
	err := each([]string{"0", "4", "10", "12", "14"}, atOnce, func(namespace string) error {
		var listing struct {
			Query struct {
				AllPages []struct{ PageID json.Number }
			}
		}
		body, err := w.get("list=allpages&aplimit=max&apnamespace=" + namespace)
		if err := errors.Join(err, json.Unmarshal(body, &listing)); err != nil || listing.Query.AllPages == nil {
			return errors.Join(err, fmt.Errorf("no listing: %.200s", body))
		}
		mu.Lock()
		defer mu.Unlock()
		for pages := range slices.Chunk(listing.Query.AllPages, 50) {
			var ids []string
			for _, page := range pages {
				ids = append(ids, page.PageID.String())
			}
			batches = append(batches, url.QueryEscape(strings.Join(ids, "|")))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return each(batches, atOnce, func(ids string) error {
		_, err := w.get("prop=revisions&rvprop=content&rvslots=main&pageids=" + ids)
		return err
	})
}

func readGitea(w webReader, atOnce int) error {
	type page struct {
		Slug string `json:"sub_url"`
	}
	var all []page
	for n, full := 1, true; full; n++ {
		var some []page
		body, err := w.get(fmt.Sprint("pages?limit=50&page=", n))
		if err := errors.Join(err, json.Unmarshal(body, &some)); err != nil {
			return err
		}
		all, full = append(all, some...), len(some) == 50
	}
	return each(all, atOnce, func(p page) error {
		_, err := w.get("page/" + p.Slug)
		return err
	})
}

type toolReader struct{ *resources.Tools }

// call returns the structured reply.
func (t toolReader) call(tool string, args object) ([]byte, error) {
	result, err := t.Call(context.Background(), tool, args)
	if err != nil {
		return nil, err
	} else if result.IsError {
		return nil, fmt.Errorf("%s: %v", tool, result.Content)
	}
	return result.RawStructuredContent, nil
}

func readFilesystem(t toolReader, dir string, atOnce int) error {
	var reply struct{ Content string }
	body, err := t.call("directory_tree", object{"path": dir})
	var tree []fileNode
	if err := errors.Join(err, json.Unmarshal(body, &reply)); err != nil {
		return err
	} else if err := json.Unmarshal([]byte(reply.Content), &tree); err != nil {
		return err
	}
	return each(filesBelow(dir, tree), atOnce, func(name string) error {
		_, err := t.call("read_text_file", object{"path": name})
		return err
	})
}

type fileNode struct {
	Name, Type string
	Children   []fileNode
}

func filesBelow(dir string, nodes []fileNode) (files []string) {
	for _, node := range nodes {
		name := filepath.Join(dir, node.Name)
		if node.Type == "file" {
			files = append(files, name)
		}
		files = append(files, filesBelow(name, node.Children)...)
	}
	return files
}

type note struct{ Path string }

// paged calls one of obsidian-mcp's tools to the end of its reply.
func (t toolReader) paged(tool string, args object) (notes []note, err error) {
	for args["vault"] = "kb"; ; {
		var reply struct {
			Data struct {
				Matches []note
				Cursor  string `json:"next_cursor"`
			}
		}
		body, err := t.call(tool, args)
		err = errors.Join(err, json.Unmarshal(body, &reply))
		notes, args["cursor"] = append(notes, reply.Data.Matches...), reply.Data.Cursor
		if err != nil || reply.Data.Cursor == "" {
			return notes, err
		}
	}
}

func readObsidian(t toolReader, atOnce int) error {
	notes, err := t.paged("obsidian_search_vault", object{"query": ".md", "mode": "filename", "limit": 200})
	return errors.Join(err, each(notes, atOnce, func(n note) error {
		_, err := t.paged("obsidian_read_note", object{"path": n.Path, "max_chars": 25000})
		return err
	}))
}

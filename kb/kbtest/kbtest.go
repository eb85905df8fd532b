// Package kbtest is the test suite that every kb.Backend must pass.
// A back end joins by serving the folder that the suite gives it:
//
//	func TestContract(t *testing.T) {
//		kbtest.Run(t, func(t *testing.T, content fs.FS) kb.Backend { return serve(content) })
//	}
//
// The suite finds entries by what they hold, so a back end is free in how it
// forms spaces, names entries and picks their kinds. The optional interfaces
// are tested where they are implemented.
package kbtest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"lx/kb"
	"lx/kb/contract"
)

// manyPages is more than one page of any listing.
const manyPages = 120

const binary = "\x89PNG\x00\xff\xfe\r\n"

// content gives each text file one word that no other has.
func content() (files fstest.MapFS, words []string) {
	files = fstest.MapFS{"guide/logo.png": {Data: []byte(binary)}}
	add := func(name, word string) {
		files[name] = &fstest.MapFile{Data: []byte("About " + word + " here\n")}
		words = append(words, word)
	}
	add("guide/Setup.md", "aardvark")
	add("guide/Setup/Linux.md", "bison")
	add("guide/notes.txt", "caribou")
	add("手册/部署 指南.md", "超时")
	for i := range manyPages {
		add(fmt.Sprintf("guide/many/page%d.md", i), fmt.Sprintf("word%03d", i))
	}
	return files, words
}

type suite struct {
	*contract.Survey
	words []string
}

// Run tests the back end that open makes of a folder.
func Run(t *testing.T, open func(t *testing.T, content fs.FS) kb.Backend) {
	files, words := content()
	backend := open(t, files)
	s := &suite{get(contract.Walk(t.Context(), backend, get(backend.Spaces(t.Context()))(t)))(t), words}
	if len(s.Entries) < len(files) {
		t.Fatalf("found %d entries for %d files", len(s.Entries), len(files))
	}
	for _, check := range s.Checks(contract.Sample{Page: s.named(t, "Linux"), Word: "bison"}) {
		t.Run(check.Name, func(t *testing.T) {
			if err := check.Run(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	t.Run("every text", s.text)
	t.Run("attachment", s.attachment)
	t.Run("missing", s.missing)
	if searcher, ok := backend.(kb.Searcher); ok {
		t.Run("limit of hits", func(t *testing.T) { s.limit(t, searcher) })
	}
}

// get unwraps a call that must succeed.
func get[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (s *suite) named(t *testing.T, stem string) kb.Entry {
	t.Helper()
	i := slices.IndexFunc(s.Entries, func(e kb.Entry) bool { return e.Kind != kb.Folder && strings.HasPrefix(e.Name, stem) })
	if i < 0 {
		t.Fatalf("no entry is named %s", stem)
	}
	return s.Entries[i]
}

// text reads everything at once, as a search does.
func (s *suite) text(t *testing.T) {
	texts := make([][]byte, len(s.Entries))
	var readers sync.WaitGroup
	for i, entry := range s.Entries {
		if entry.Kind == kb.Folder {
			continue
		}
		readers.Go(func() {
			var err error
			texts[i], err = s.Backend.Text(t.Context(), entry)
			if err != nil && !errors.Is(err, kb.ErrNotExtracted) {
				t.Errorf("%s: %v", entry.Name, err)
			}
		})
	}
	readers.Wait()
	all := bytes.Join(texts, nil)
	for _, word := range s.words {
		if count := bytes.Count(all, []byte(word)); count != 1 {
			t.Errorf("%q was read %d times", word, count)
		}
	}
}

func (s *suite) attachment(t *testing.T) {
	logo := s.named(t, "logo")
	if logo.Kind != kb.Attachment || logo.Extension != "png" && !strings.HasSuffix(logo.Name, ".png") {
		t.Fatalf("logo.png is %+v", logo)
	}
	body := get(s.Backend.Download(t.Context(), logo))(t)
	defer body.Close()
	if got := get(io.ReadAll(body))(t); string(got) != binary {
		t.Errorf("downloaded %q", got)
	}
	if size := get(s.Backend.Size(t.Context(), logo))(t); size != int64(len(binary)) {
		t.Errorf("size %d", size)
	}
}

func (s *suite) missing(t *testing.T) {
	gone := s.named(t, "Linux")
	gone.ID, gone.Target = gone.ID+"0", gone.Target+"0"
	if err := contract.Missing(t.Context(), s.Backend, gone); err != nil {
		t.Error(err)
	}
	_, err := s.Backend.Space(t.Context(), "no such space")
	if !errors.Is(err, fs.ErrNotExist) || errors.Is(err, kb.ErrUnavailable) || strings.Contains(err.Error(), "\n") {
		t.Errorf("a missing space gives %q, want one line that matches only fs.ErrNotExist", err)
	}
}

func (s *suite) limit(t *testing.T, searcher kb.Searcher) {
	if hits := get(searcher.Search(t.Context(), kb.Search{Words: "about", Limit: manyPages}))(t); len(hits) != manyPages {
		t.Errorf("%d hits, want the limit of %d", len(hits), manyPages)
	}
}

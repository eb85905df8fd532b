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
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"lx/kb"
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
	backend kb.Backend
	words   []string
	spaces  []kb.Space
	entries []kb.Entry
	// above holds the ids from a space's root down to each entry's parent.
	above map[string][]string
}

// Run tests the back end that open makes of a folder.
func Run(t *testing.T, open func(t *testing.T, content fs.FS) kb.Backend) {
	files, words := content()
	s := &suite{backend: open(t, files), words: words, above: map[string][]string{}}
	s.spaces = get(s.backend.Spaces(t.Context()))(t)
	for _, space := range s.spaces {
		s.walk(t, space.Root())
	}
	if len(s.entries) < len(files) {
		t.Fatalf("found %d entries for %d files", len(s.entries), len(files))
	}
	t.Run("identity", s.identity)
	t.Run("spaces", s.findSpaces)
	t.Run("text", s.text)
	t.Run("attachment", s.attachment)
	t.Run("missing", s.missing)
	t.Run("canceled", s.canceled)
	t.Run("locator", optional(s.backend, s.locator))
	t.Run("linker", optional(s.backend, s.linker))
	t.Run("feed", optional(s.backend, s.feed))
	t.Run("searcher", optional(s.backend, s.searcher))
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

func optional[T any](backend kb.Backend, test func(*testing.T, T)) func(*testing.T) {
	return func(t *testing.T) {
		able, ok := backend.(T)
		if !ok {
			t.Skip("not implemented")
		}
		test(t, able)
	}
}

func (s *suite) walk(t *testing.T, parent kb.Entry) {
	for _, child := range get(s.backend.Children(t.Context(), parent))(t) {
		if _, seen := s.above[child.ID]; seen || child.ID == "" {
			t.Fatalf("%q has the empty or repeated id %q", child.Name, child.ID)
		}
		if child.ParentID != parent.ID || child.SpaceID != parent.SpaceID {
			t.Errorf("%+v does not name its parent %+v", child, parent)
		}
		s.above[child.ID] = append(slices.Clone(s.above[parent.ID]), parent.ID)
		s.entries = append(s.entries, child)
		if child.HasChildren {
			s.walk(t, child)
		}
	}
}

func (s *suite) named(t *testing.T, stem string) kb.Entry {
	t.Helper()
	i := slices.IndexFunc(s.entries, func(e kb.Entry) bool { return e.Kind != kb.Folder && strings.HasPrefix(e.Name, stem) })
	if i < 0 {
		t.Fatalf("no entry is named %s", stem)
	}
	return s.entries[i]
}

func (s *suite) identity(t *testing.T) {
	first, second := get(s.backend.Identity(t.Context()))(t), get(s.backend.Identity(t.Context()))(t)
	if first == "" || first != second {
		t.Errorf("identities %q and %q", first, second)
	}
}

func (s *suite) findSpaces(t *testing.T) {
	for _, space := range s.spaces {
		for _, ref := range []string{space.ID, space.Name} {
			if found := get(s.backend.Space(t.Context(), ref))(t); found.ID != space.ID || found.RootID != space.RootID {
				t.Errorf("Space(%q) = %+v, want %+v", ref, found, space)
			}
		}
	}
	_, err := s.backend.Space(t.Context(), "no such space")
	wantNotExist(t, err)
}

// text reads everything at once, as a search does.
func (s *suite) text(t *testing.T) {
	texts := make([][]byte, len(s.entries))
	var readers sync.WaitGroup
	for i, entry := range s.entries {
		if entry.Kind == kb.Folder {
			continue
		}
		readers.Go(func() {
			var err error
			texts[i], err = s.backend.Text(t.Context(), entry)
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
	body := get(s.backend.Download(t.Context(), logo))(t)
	defer body.Close()
	if got := get(io.ReadAll(body))(t); string(got) != binary {
		t.Errorf("downloaded %q", got)
	}
	if size := get(s.backend.Size(t.Context(), logo))(t); size != int64(len(binary)) {
		t.Errorf("size %d", size)
	}
}

func (s *suite) missing(t *testing.T) {
	gone := s.named(t, "Linux")
	gone.ID, gone.Target = gone.ID+"0", gone.Target+"0"
	_, err := s.backend.Text(t.Context(), gone)
	wantNotExist(t, err)
}

func wantNotExist(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, fs.ErrNotExist) || errors.Is(err, kb.ErrUnavailable) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %q, want one line that matches only fs.ErrNotExist", err)
	}
}

func (s *suite) canceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	page := s.named(t, "Linux")
	if _, err := s.backend.Text(ctx, page); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	get(s.backend.Text(t.Context(), page))(t)
}

func (s *suite) locator(t *testing.T, locator kb.Locator) {
	page := s.named(t, "Linux")
	if found := get(locator.Entry(t.Context(), page.ID))(t); found != page {
		t.Errorf("Entry = %+v, listed as %+v", found, page)
	}
	var ids []string
	for _, ancestor := range get(locator.Ancestors(t.Context(), page.ID))(t) {
		ids = append(ids, ancestor.ID)
	}
	if !slices.Equal(ids, s.above[page.ID]) {
		t.Errorf("Ancestors = %v, want %v", ids, s.above[page.ID])
	}
	_, err := locator.Entry(t.Context(), page.ID+"0")
	wantNotExist(t, err)
}

func (s *suite) linker(t *testing.T, linker kb.Linker) {
	page := s.named(t, "Linux")
	url := get(linker.URL(t.Context(), page))(t)
	if id, ok := linker.EntryID(url); !ok || id != page.ID {
		t.Errorf("EntryID(%q) = %q, %v", url, id, ok)
	}
	if id, ok := linker.EntryID("not an address"); ok {
		t.Errorf("found the id %q in prose", id)
	}
}

func (s *suite) feed(t *testing.T, feed kb.Feed) {
	spaceID, later := s.named(t, "Linux").SpaceID, time.Now().Add(time.Hour)
	first, second := get(feed.Changes(t.Context(), spaceID, later))(t), get(feed.Changes(t.Context(), spaceID, later))(t)
	if first.Stamp != second.Stamp || len(second.Edited) > 0 || second.Overflow {
		t.Errorf("an untouched space reports %+v, then %+v", first, second)
	}
}

func (s *suite) searcher(t *testing.T, searcher kb.Searcher) {
	hits := get(searcher.Search(t.Context(), kb.Search{Words: "bison"}))(t)
	if len(hits) != 1 || hits[0].EntryID != s.named(t, "Linux").ID {
		t.Errorf("hits %+v", hits)
	}
	if hits := get(searcher.Search(t.Context(), kb.Search{Words: "about", Limit: manyPages}))(t); len(hits) != manyPages {
		t.Errorf("%d hits, want the limit of %d", len(hits), manyPages)
	}
}

package demo

import (
	"io/fs"
	"strings"
	"testing"

	"lx/kb"
	"lx/mdx"
)

func TestPagesAreServedAsWritten(t *testing.T) {
	server, err := Server()
	if err != nil {
		t.Fatal(err)
	}
	backend, links := server.Backend(), 0
	err = fs.WalkDir(content, "content", func(name string, _ fs.DirEntry, err error) error {
		page, isPage := strings.CutSuffix(strings.TrimPrefix(name, "content/"), ".md")
		if err != nil || !isPage {
			return err
		}
		source, _ := content.ReadFile(name)
		text, err := backend.Text(t.Context(), kb.Entry{ID: server.ID(page), Kind: kb.Page})
		if string(text) != string(source) {
			t.Errorf("%s is served as\n%s", name, text)
		}
		for block := range mdx.All(server.Blocks(server.ID(page))) {
			for _, span := range block.Text {
				if id, ok := backend.EntryID(span.Style.Link); ok {
					links++
					if _, err := backend.Entry(t.Context(), id); err != nil {
						t.Errorf("%s: link %q: %v", name, span.Content, err)
					}
				}
			}
		}
		return err
	})
	if err != nil || links == 0 {
		t.Errorf("followed %d links: %v", links, err)
	}
}

func TestBackendListsTheSpaces(t *testing.T) {
	backend, err := Backend(nil)
	if err != nil {
		t.Fatal(err)
	}
	if spaces, err := backend.Spaces(t.Context()); err != nil || len(spaces) != 3 {
		t.Errorf("got %v, %v", spaces, err)
	}
}

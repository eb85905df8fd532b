package pages

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/search/passage"
	"lx/internal/search/wikitext"
	"lx/mdx"
	"lx/vfs"
)

type metadata struct{ directory bool }

func (m *metadata) Flags(set *option.Set) {
	set.Bool(&m.directory, "-d, --directory", "describe a directory itself, not the files below it")
	set.Ignore("-j, --json", "")
}

type description struct {
	Path        string          `json:"path"`
	Title       string          `json:"title,omitempty"`
	ID          string          `json:"id,omitempty"`
	Type        string          `json:"type,omitempty"`
	URL         string          `json:"url,omitempty"`
	SpaceID     string          `json:"space_id,omitempty"`
	ParentID    string          `json:"parent_id,omitempty"`
	CreatedAt   time.Time       `json:"created_at,omitzero"`
	EditedAt    time.Time       `json:"edited_at,omitzero"`
	Owner       string          `json:"owner,omitempty"`
	Editor      string          `json:"editor,omitempty"`
	Draft       bool            `json:"draft,omitempty"`
	Bytes       *int            `json:"bytes,omitempty"`
	Lines       *int            `json:"lines,omitempty"`
	FrontMatter json.RawMessage `json:"front_matter,omitempty"`

	err error
}

func (m *metadata) Run(_ context.Context, c *command.Call) error {
	all := newTree(c, operandsOrPipe(c))
	all.unread = true
	drafts := draftsIn(c, all.roots)
	for f, described := range each(c, func(view *vfs.View) iter.Seq[file] { return m.files(view, all) }, describe) {
		described.Draft = drafts[c.FS.Abs(f.path)]
		if printJSON(c, described); described.err != nil {
			c.Failf("%s: %v", f.path, described.err)
		}
	}
	return nil
}

// files marks all but pages as read, so that nothing else is downloaded.
func (m *metadata) files(view *vfs.View, all tree) iter.Seq[file] {
	return func(yield func(file) bool) {
		for _, root := range all.roots {
			if info, err := view.Stat(root); m.directory && err == nil && info.IsDir() {
				if !yield(file{path: root, held: true}) {
					return
				}
				continue
			}
			for f := range all.at(root).files(view) {
				if f.held = f.held || !passage.IsPage(f.path); !yield(f) {
					return
				}
			}
		}
	}
}

func describe(view *vfs.View, f *file, text []byte) description {
	d := description{Path: f.path}
	if f.path != "-" {
		d.err = d.addEntry(view, f.path)
	}
	if f.path == "-" || f.entry != nil && passage.IsPage(f.path) {
		d.Bytes = new(f.size)
		d.err = cmp.Or(d.addText(text), d.err)
	}
	if d.Title == "" && f.path != "-" {
		d.Title = passage.Stem(view.Abs(f.path))
	}
	return d
}

func (d *description) addEntry(view *vfs.View, name string) error {
	record, err := view.Record(name)
	if err == nil {
		d.Title, d.ID, d.Type, d.SpaceID, d.ParentID = record.Title, record.ID, record.Type, record.SpaceID, record.ParentID
		d.CreatedAt, d.EditedAt = record.Created.UTC(), record.Edited.UTC()
		d.Owner, d.Editor = view.PersonName(name, record.Owner), view.PersonName(name, record.Editor)
		d.URL, err = addressOf(view, name)
		return err
	}
	if !hasNoAddress(err) {
		return err
	}
	info, err := view.Stat(name)
	if err == nil {
		d.EditedAt = info.ModTime().UTC().Truncate(time.Second)
		d.URL, err = addressOf(view, name)
	}
	return err
}

func (d *description) addText(text []byte) (err error) {
	d.Lines = new(lineCount(text))
	if wikitext.Is(d.Path) {
		return nil // It has no front matter, and its name is its title.
	}
	if front, end := mdx.FrontMatter(text); end > 0 {
		if d.FrontMatter, err = mappingAsJSON(front); err != nil {
			err = fmt.Errorf("front matter: %w", err)
		}
	} else if bytes.HasPrefix(text, []byte("```")) {
		_, code := mdx.Layout(text)
		block, _ := passage.LeadingCode(text, code)
		d.FrontMatter, _ = mappingAsJSON(block) // It may be just code.
	}
	var named struct{ Title string }
	if d.Title == "" && json.Unmarshal(d.FrontMatter, &named) == nil {
		d.Title = named.Title
	}
	if d.Title == "" {
		if headings := mdx.Outline(text); len(headings) > 0 && headings[0].Level == 1 {
			d.Title = passage.WithoutID(headings[0])
		}
	}
	return err
}

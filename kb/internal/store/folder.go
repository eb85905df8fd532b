package store

import (
	"context"
	"errors"
)

// Files is a folder whose files are indexed where they are, with no copy in the store.
type Files struct {
	// Size returns the length of a row's file, or false if it is not to be indexed.
	Size func(Row) (int, bool)
	// Read returns the bytes of a row's file, or false if it is no longer at the row's version.
	Read func(Row) ([]byte, bool)
}

// IndexFiles indexes each listed file whose version the index lacks. If ctx ends, it keeps what it has done.
func (s *Store) IndexFiles(ctx context.Context, files Files) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	unlock, err := s.lock(true)
	if err != nil {
		return err
	}
	defer unlock()
	s.refresh()
	return errors.Join(s.compactWith(&compaction{Store: s, ctx: ctx, files: &files}), s.unsaved, ctx.Err())
}

// gatherFiles replaces the texts whose files have changed, and adds those of new files.
func (c *compaction) gatherFiles() {
	for id, position := range c.parents {
		row := c.row(position)
		size, wanted := c.files.Size(row)
		switch text := c.texts[id]; {
		case !wanted:
			delete(c.texts, id)
		case text == nil || !text.Version.Equal(row.Version):
			stamp := Stamp{Version: row.Version, Fetched: c.start, Settled: true}
			c.texts[id] = &keptText{id: id, Stamp: stamp, size: size, position: position, number: -1}
		}
	}
}

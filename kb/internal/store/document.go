package store

import (
	"context"
	"path"
	"strings"

	"lx/internal/search/passage"
	"lx/internal/search/wordindex"
)

// document is a text on its way into a segment.
type document struct {
	id, name string
	// data is what the trigrams are made of, and stored what the segment keeps. For a source's text they are the same.
	data, stored []byte
	// binary says that the file has no trigrams, so that no query for a text can rule it out. Then stored is the text found in it.
	binary bool
}

func (d document) size() int { return max(len(d.data), len(d.stored)) }

// folderDocument is the document of a file that stays where it is. Only what is slow to get again is kept.
func folderDocument(ctx context.Context, id, name string, data []byte) document {
	if len(data) == 0 || !passage.IsBinary(data) && !strings.EqualFold(path.Ext(name), ".pdf") {
		return document{id: id, name: name, data: data}
	}
	text, _ := passage.Text(ctx, name, data) // A search counts the documents that have none.
	return document{id: id, name: name, stored: text, binary: true}
}

func indexWords(documents []document) *wordindex.Builder {
	words := new(wordindex.Builder)
	for _, d := range documents {
		text, readable := d.stored, len(d.stored) > 0
		if !d.binary {
			var err error
			text, err = passage.Text(context.Background(), d.name, d.data)
			readable = err == nil
		}
		if readable {
			words.Add(d.id, d.name, text)
		} else {
			words.Skip(d.id, d.name)
		}
	}
	return words
}

// wordStorage is a span as a wordindex.Storage.
type wordStorage struct{ span }

func (w wordStorage) Len() int                         { return w.len() }
func (w wordStorage) Read(from, to int) ([]byte, bool) { return w.read(from, to) }

func (w wordStorage) Copy(from, to int, buffer *[]byte) ([]byte, bool) {
	*buffer = (*buffer)[:0]
	return w.cut(from, to).readCopy(buffer)
}

// Sums returns the [passage.Sum] of each indexed text that a listing still has.
func (s *Store) Sums() (sums []uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	indexes := map[*segment]*wordindex.Index{}
	for r := range s.catalog.all(kindText) {
		_, data := decodeStamp(r.value)
		segment, document := s.catalog.document(u32(data, 0))
		if indexes[segment] == nil {
			indexes[segment], _ = wordindex.Open(wordStorage{segment.words}) // A damaged one has none.
		}
		if index := indexes[segment]; index != nil {
			sums = append(sums, index.Pages().Sum(document))
		}
	}
	return sums
}

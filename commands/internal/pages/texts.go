package pages

import (
	"bytes"
	"iter"

	"lx/internal/search/passage"
	"lx/vfs"
)

// Texts yields the path and the text of each file that a search of the working directory can read.
// A text lasts until the next.
func Texts(view *vfs.View) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		var scratch bytes.Buffer
		// It is narrowed for the sake of the documents' texts that an index has kept.
		for f := range asProse(tree{roots: []string{"."}}.narrowed(view, vfs.Query{Op: vfs.QueryAnd}).files)(view) {
			if f.held {
				f.doubled = nil // A search counts both twins if the cache has them, and would wait for ever for one's vectors.
			}
			if text, err := f.read(view, &scratch); err == nil && len(text) > 0 && !yield(f.path, passage.Clean(text)) {
				return
			}
		}
	}
}

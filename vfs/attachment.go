package vfs

import (
	"errors"
	"io/fs"
)

// ErrNotExtracted is the failure to read a text that the source's parser may still be making.
// A walk passes over such a file with a note: its upload must not fail everyone's searches.
var ErrNotExtracted = errors.New("the server has not extracted this text yet; try again later")

// Doubled is a listed file whose text may also be in its twin, as with an
// attachment that is text, T.csv, and what the source has extracted, T.csv.txt.
type Doubled interface {
	// IsDoubled reports whether the file is one of such a pair.
	IsDoubled() bool
	// Superseded reports whether a search reads the twin instead.
	// It is true of just one of the pair, and can wait for the network.
	Superseded() bool
}

// AsDoubled returns nil for a file that alone holds its text.
func AsDoubled(entry fs.DirEntry) Doubled {
	if drafted, ok := entry.(*draftInfo); ok {
		entry, _ = drafted.base.(fs.DirEntry)
	}
	if doubled, ok := entry.(Doubled); ok && doubled.IsDoubled() {
		return doubled
	}
	return nil
}

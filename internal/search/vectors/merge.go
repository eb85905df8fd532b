package vectors

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"lx/internal/base/atomicfile"
)

// merge keeps the files few. It joins those that are small beside the smaller
// ones, so each page is rewritten a logarithmic number of times. The last merge of
// a sync also drops damage, and pages that are gone; until then their chunks may serve again.
func (s *syncing) merge(last bool) error {
	type content struct {
		file   *file
		pages  []page
		chunks int
	}
	contents := make([]content, len(s.files))
	for i, f := range s.files {
		contents[i].file = f
		for number := range f.pageCount() {
			sum := f.sum(number)
			if holder, _ := s.files.find(sum); holder == f && (s.live[sum] || !last) {
				first, end := f.chunkRange(number)
				contents[i].pages = append(contents[i].pages, page{sum: sum, file: f, number: number})
				contents[i].chunks += end - first
			}
		}
	}
	slices.SortFunc(contents, func(a, b content) int { return a.chunks - b.chunks })
	joined, smaller := 0, 0
	for i, c := range contents {
		isWasteful := last && (c.file.damaged || 10*len(c.pages) < 9*c.file.pageCount())
		if isWasteful || i > 0 && c.chunks <= 2*smaller {
			joined = i + 1
		}
		smaller += c.chunks
	}
	if joined > 0 {
		var pages []page
		for _, c := range contents[:joined] {
			pages = append(pages, c.pages...)
		}
		merged, err := writeFile(s.dir, s.identity, pages)
		if err != nil {
			return err
		}
		for _, c := range contents[:joined] {
			c.file.close()
			s.files = slices.DeleteFunc(s.files, func(f *file) bool { return f == c.file })
		}
		s.files = slices.Insert(s.files, 0, merged)
	}
	return s.removeOthers()
}

// removeOthers removes the files that have been merged, or are damaged or of another model.
func (s *syncing) removeOthers() error {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		isOurs := func(f *file) bool { return filepath.Base(f.handle.Name()) == entry.Name() }
		if entry.Name() != "lock" && !slices.ContainsFunc(s.files, isOurs) {
			err = errors.Join(err, atomicfile.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	return err
}

package pages

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/vfs"
)

const (
	maxPageSize = 64 << 20
	// sniffSize is how much of a file must be free of NUL for it to count as text.
	sniffSize = 8 << 10
	// firstRead takes in most pages with one system call.
	firstRead = 64 << 10
	maxBatch  = 64
)

var (
	errTooLarge   = errors.New("larger than 64 MiB, the most that is read as a page")
	errBinary     = errors.New("not a text file in UTF-8")
	errSuperseded = errors.New("its twin is read instead")
)

// file is a file to read, or a failure to report in its place.
type file struct {
	path string
	// entry is nil for standard input, and for a file known only by its path.
	entry fs.DirEntry
	// explicit marks an operand, as against a file that a walk found.
	explicit bool
	// doubled is set if the file's twin is in the walk too, and so only one of them is read.
	doubled vfs.Doubled
	// held says that text is the whole file already.
	held bool
	text []byte
	// size is in bytes as saved, once each has read the file.
	size int
	err  error
}

// read returns the file's text, which lasts until scratch is used again.
func (f *file) read(view *vfs.View, scratch *bytes.Buffer) ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	if f.doubled != nil && f.doubled.Superseded() {
		return nil, errSuperseded
	}
	text, ok := f.text, f.held
	if !ok {
		text, ok = view.ReadShared(f.path)
	}
	if !ok {
		if err := readInto(scratch, view, f.path); err != nil {
			return nil, err
		}
		text = scratch.Bytes()
	}
	if isBinary(text) {
		return nil, errBinary
	}
	return text, nil
}

func isBinary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), sniffSize)], 0) >= 0 }

// readInto stops early in a binary file.
func readInto(scratch *bytes.Buffer, view *vfs.View, name string) error {
	opened, err := view.Open(name)
	if err != nil {
		return err
	}
	defer opened.Close()
	scratch.Reset()
	scratch.Grow(firstRead + bytes.MinRead)
	if n, err := scratch.ReadFrom(io.LimitReader(opened, firstRead)); err != nil || n < firstRead || isBinary(scratch.Bytes()) {
		return err
	}
	if info, err := opened.Stat(); err == nil {
		scratch.Grow(int(min(max(info.Size(), 0), maxPageSize)))
	}
	if _, err = scratch.ReadFrom(io.LimitReader(opened, maxPageSize)); scratch.Len() > maxPageSize {
		return errTooLarge
	}
	return err
}

func isMarkdown(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}

// batches groups files, so that handing them to a worker costs little. They
// start small, and a file that must be fetched ends one, so that fetches overlap.
func batches(view *vfs.View, files iter.Seq[file]) iter.Seq[[]file] {
	return func(yield func([]file) bool) {
		var batch []file
		size := 1
		for next := range files {
			batch = append(batch, next)
			if len(batch) < size && (next.held || !view.Cold(next.path)) {
				continue
			}
			if !yield(batch) {
				return
			}
			size = min(2*size, maxBatch)
			batch = make([]file, 0, size)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// each runs work on the files' cleaned texts concurrently, and yields the results in
// order. work must not keep the text. A file that cannot be read fails the command.
func each[Result any](c *command.Call, files func(*vfs.View) iter.Seq[file], work func(*vfs.View, *file, []byte) Result) iter.Seq2[*file, Result] {
	scratches := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	load := func(view *vfs.View, batch []file) []Result {
		scratch := scratches.Get().(*bytes.Buffer)
		defer scratches.Put(scratch)
		results := make([]Result, len(batch))
		for i := range batch {
			var text []byte
			if text, batch[i].err = batch[i].read(view, scratch); batch[i].err == nil {
				batch[i].size = len(text)
				results[i] = work(view, &batch[i], cleaned(text))
			}
		}
		return results
	}
	grouped := func(view *vfs.View) iter.Seq[[]file] { return batches(view, files(view)) }
	return func(yield func(*file, Result) bool) {
		var unextracted []string
		defer func() { c.NoteUnextracted(unextracted) }()
		for batch, results := range vfs.Ahead(c.FS, grouped, load, c.Out.Flush) {
			c.Checkpoint()
			for i := range batch {
				switch f := &batch[i]; {
				case f.err == nil && !yield(f, results[i]):
					return
				case errors.Is(f.err, errSuperseded):
				case errors.Is(f.err, vfs.ErrNotExtracted) && !f.explicit:
					unextracted = append(unextracted, f.path)
				case f.err != nil && (f.explicit || !errors.Is(f.err, errBinary)):
					c.Failf("%s: %v", f.path, f.err)
				case f.err != nil && isMarkdown(f.path):
					c.Note("passed over %s: %v", f.path, f.err)
				}
			}
		}
	}
}

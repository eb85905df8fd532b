package kb

import (
	"errors"
	"fmt"
	"io"
	"time"

	"lx/kb/internal/store"
)

// maxCachedAttachment is the most of a text attachment that is kept. A larger
// one, like every binary one, is streamed each time that it is opened.
const maxCachedAttachment = 16 << 20

var errTooLarge = errors.New("not kept in memory")

// content returns a file's bytes, or errTooLarge if they must be streamed.
func (f *FS) content(file *file) ([]byte, error) {
	if file.Opaque() {
		return nil, errTooLarge
	}
	if data, ok := file.Cached(); ok {
		return data, nil
	}
	id, cache := file.ID(), file.dir.cache
	if f.options.Offline {
		if _, awaited := cache.Note(unextractedNote + id); awaited {
			return nil, ErrNotExtracted
		}
	}
	return fetch(f, "read "+id, func() ([]byte, error) {
		if data, ok := file.Cached(); ok {
			return data, nil // Another goroutine has just fetched it.
		}
		version, started := file.version(), f.options.Now()
		data, err := f.read(file)
		stamp := f.stamp(version, started)
		if errors.Is(err, ErrNotExtracted) && f.hasNoText(file, &stamp) {
			err = nil
		}
		if err == nil {
			file.keep(stamp, data)
		} else if errors.Is(err, ErrNotExtracted) {
			cache.PutNote(unextractedNote+id, []byte("awaited"))
		} else if f.lost(cache, id, err) {
			f.dropText(cache, id)
		}
		return data, err
	})
}

// unextractedNote starts the key of a note that a text was asked for too early, so that a search offline passes over it too.
const unextractedNote = "/unextracted "

// extractionTime is how long after an edit the source's parser may still be at work.
const extractionTime = 30 * time.Minute

// hasNoText reports whether an entry in which the parser has found nothing is
// to be read as empty. Nothing tells a scan or a blank sheet from a document
// that is waiting its turn, except its age. Late text moves no edit time, so
// the stamp is set to run out when that age has doubled.
func (f *FS) hasNoText(file *file, stamp *store.Stamp) bool {
	age := f.editAge(file.ModTime(), stamp.Fetched)
	if age < extractionTime && file.entry().ExpectsText() {
		if file.fileType() != ExtractFile {
			return false
		}
		size, err := f.backend.Size(f.ctx, file.entry())
		return err == nil && size == 0
	}
	if stamp.Settled && age < refetchAfter && f.options.MaxAge > 0 {
		stamp.Fetched = stamp.Fetched.Add(max(age, f.options.MaxAge) - refetchAfter)
	}
	return true
}

func (f *FS) read(file *file) ([]byte, error) {
	if file.fileType() != BytesFile {
		return f.text(file)
	}
	body, err := f.download(file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxCachedAttachment+1))
	if len(data) > maxCachedAttachment {
		return nil, errTooLarge
	}
	return data, err
}

func (f *FS) download(file *file) (io.ReadCloser, error) {
	if f.options.Offline {
		return nil, errOffline
	}
	return f.backend.Download(f.ctx, file.entry())
}

func (f *FS) size(file *file) (int64, error) {
	if size, ok := file.CachedSize(); ok {
		return int64(size), nil
	}
	if file.fileType() != BytesFile {
		data, err := f.content(file)
		if errors.Is(err, ErrNotExtracted) {
			return 0, nil // It holds nothing so far, and a listing need not fail for that.
		}
		return int64(len(data)), err
	}
	// The note is dated when the size was asked, and holds the size, the version and whether that was settled.
	const format = "%d %d %t"
	id, version, cache := file.ID(), file.version(), file.dir.cache
	var size, seconds int64
	var settled bool
	asked, note := datedNote(cache, id)
	if _, err := fmt.Sscanf(string(note), format, &size, &seconds, &settled); err == nil &&
		f.current(store.Stamp{Version: time.Unix(seconds, 0), Fetched: asked, Settled: settled}, version.Truncate(time.Second)) {
		return size, nil
	}
	return fetch(f, "size "+id, func() (int64, error) {
		started := f.options.Now()
		size, err := f.backend.Size(f.ctx, file.entry())
		if err == nil {
			putDatedNote(cache, id, started, fmt.Sprintf(format, size, version.Unix(), f.stamp(version, started).Settled))
		}
		return size, err
	})
}

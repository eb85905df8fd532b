package kb

import (
	"encoding/binary"
	"errors"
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
	if data, ok := file.Held(); ok {
		return data, nil
	}
	id, cache := file.ID(), file.dir.cache
	return fetch(f, "read "+id, func() ([]byte, error) {
		if data, ok := file.Held(); ok {
			return data, nil // Another goroutine has just fetched it.
		}
		version, started := file.version(), f.options.Now()
		data, err := f.read(file)
		if err != nil {
			return nil, f.lost(cache, id, err)
		}
		cache.PutText(id, store.Stamp{Version: version, Fetched: started, Settled: settled(version, started)}, data)
		return data, nil
	})
}

func (f *FS) read(file *file) ([]byte, error) {
	if file.face() != FaceBytes {
		return f.backend.Text(f.ctx, file.entry())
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
	if size, ok := file.HeldSize(); ok {
		return int64(size), nil
	}
	if file.face() != FaceBytes {
		data, err := f.content(file)
		return int64(len(data)), err
	}
	// The note is three varints: the size, and the version and time at which it was asked.
	id, version, cache := file.ID(), file.version(), file.dir.cache
	note, _ := cache.Note(id)
	if known := varints(note); len(known) == 3 {
		asked := store.Stamp{Version: time.Unix(known[1], 0), Fetched: time.Unix(0, known[2])}
		if asked.Settled = settled(version, asked.Fetched); f.current(asked, version.Truncate(time.Second)) {
			return known[0], nil
		}
	}
	return fetch(f, "size "+id, func() (int64, error) {
		started := f.options.Now()
		size, err := f.backend.Size(f.ctx, file.entry())
		if err == nil {
			cache.PutNote(id, appendVarints(nil, size, version.Unix(), started.UnixNano()))
		}
		return size, err
	})
}

func appendVarints(to []byte, values ...int64) []byte {
	for _, value := range values {
		to = binary.AppendVarint(to, value)
	}
	return to
}

func varints(data []byte) (values []int64) {
	for {
		value, size := binary.Varint(data)
		if size <= 0 {
			return values
		}
		values, data = append(values, value), data[size:]
	}
}

package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// content is the bytes of one file in memory, shared by its open handles.
type content struct {
	mu       sync.Mutex
	data     []byte
	modified time.Time
	// changes counts the writes and truncations.
	changes int
	// shared says that a reader holds data, so its bytes must be copied before they change.
	shared bool
	quota  *Quota
	// users counts the handles and the name, if it still has one.
	users int
}

func (c *content) retain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users++
}

func (c *content) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users--
	if c.users == 0 {
		c.quota.Release(int64(len(c.data)))
		c.data = nil
	}
}

func (c *content) share() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared = true
	return slices.Clip(c.data)
}

// snapshot is share, with the time and the count of the last change.
func (c *content) snapshot() (data []byte, modified time.Time, changes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared = true
	return slices.Clip(c.data), c.modified, c.changes
}

// swap replaces the bytes with text if they are old, and reports whether it did.
func (c *content) swap(old, text []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return bytes.Equal(c.data, old) && c.resize(int64(len(text))) == nil && c.write(text, 0) == nil
}

func (c *content) stat() (size int64, modified time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(len(c.data)), c.modified
}

func (c *content) touch(modified time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.modified = modified
}

// resize needs c.mu.
func (c *content) resize(size int64) error {
	switch growth := size - int64(len(c.data)); {
	case size < 0:
		return syscall.EINVAL
	case growth > 0:
		if err := c.quota.Reserve(growth); err != nil {
			return err
		}
		if size > int64(cap(c.data)) {
			// Append's own smaller steps would leave four times the file's size behind as garbage.
			spare := min(int64(len(c.data)), c.quota.free())
			c.data, c.shared = append(make([]byte, 0, size+spare), c.data...), false
		}
		c.data = c.data[:size] // Nothing has been written past the end, so that is zeros.
	case growth < 0:
		c.quota.Release(-growth)
		c.data, c.shared = slices.Clip(slices.Clone(c.data[:size])), false
	}
	c.modified = time.Now()
	c.changes++
	return nil
}

// write needs c.mu.
func (c *content) write(p []byte, at int64) error {
	if at < 0 {
		return syscall.EINVAL
	}
	if c.shared && at < int64(len(c.data)) {
		c.data, c.shared = slices.Clip(slices.Clone(c.data)), false
	}
	if err := c.resize(max(int64(len(c.data)), at+int64(len(p)))); err != nil {
		return err
	}
	copy(c.data[at:], p)
	return nil
}

// contentFile is an open handle on a content.
type contentFile struct {
	stubFile
	*content
	flag int
	// offset and closed are guarded by the content's lock.
	offset int64
	closed bool
}

// open applies O_TRUNC and returns a handle, which holds c until it is closed.
func (c *content) open(name string, info fs.FileInfo, flag int) *contentFile {
	c.retain()
	f := &contentFile{stubFile: stubFile{name: name, info: info}, content: c, flag: flag}
	if flag&os.O_TRUNC != 0 {
		_ = f.Truncate(0) // It fails only on a read-only handle, where O_TRUNC means nothing.
	}
	return f
}

func (f *contentFile) readable() bool { return !f.closed && f.flag&os.O_WRONLY == 0 }
func (f *contentFile) writable() bool { return !f.closed && f.flag&(os.O_WRONLY|os.O_RDWR) != 0 }

func (f *contentFile) Stat() (fs.FileInfo, error) {
	size, modified := f.stat()
	return &Info{f.info.Name(), size, f.info.Mode(), modified}, nil
}

func (f *contentFile) Close() error {
	f.mu.Lock()
	wasClosed := f.closed
	f.closed = true
	f.mu.Unlock()
	if wasClosed {
		return Fail("close", f.name, fs.ErrClosed)
	}
	f.release()
	return nil
}

func (f *contentFile) Read(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.readAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *contentFile) ReadAt(p []byte, at int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.readAt(p, at)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *contentFile) readAt(p []byte, at int64) (int, error) {
	if !f.readable() || at < 0 {
		return 0, Fail("read", f.name, syscall.EBADF)
	}
	if at >= int64(len(f.data)) {
		return 0, io.EOF
	}
	return copy(p, f.data[at:]), nil
}

func (f *contentFile) Rest() ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.readable() {
		return nil, Fail("read", f.name, syscall.EBADF)
	}
	rest := slices.Clip(f.data[min(f.offset, int64(len(f.data))):])
	f.shared = true
	f.offset += int64(len(rest))
	return rest, nil
}

func (f *contentFile) Seek(at int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch whence {
	case io.SeekCurrent:
		at += f.offset
	case io.SeekEnd:
		at += int64(len(f.data))
	}
	if at < 0 {
		return 0, Fail("seek", f.name, syscall.EINVAL)
	}
	f.offset = at
	return at, nil
}

func (f *contentFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.flag&os.O_APPEND != 0 {
		f.offset = int64(len(f.data))
	}
	n, err := f.writeAt(p, f.offset)
	f.offset += int64(n)
	return n, err
}

func (f *contentFile) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

func (f *contentFile) WriteAt(p []byte, at int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.writeAt(p, at)
}

func (f *contentFile) writeAt(p []byte, at int64) (int, error) {
	if !f.writable() {
		return 0, Fail("write", f.name, syscall.EBADF)
	}
	if err := f.write(p, at); err != nil {
		return 0, Fail("write", f.name, err)
	}
	return len(p), nil
}

func (f *contentFile) Truncate(size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.writable() {
		return Fail("truncate", f.name, syscall.EBADF)
	}
	return Fail("truncate", f.name, f.resize(size))
}

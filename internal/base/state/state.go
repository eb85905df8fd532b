// Package state keeps what cannot be fetched again, such as drafts, as named
// byte strings that several processes share. They are files unless another
// [Backend] is given, and every format is the same in each.
//
// A name is a relative path with slashes. Reading a name that is not there gives
// an error that matches [fs.ErrNotExist]. A store exists while it holds something,
// and need not be made.
package state

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Backend is where the bytes are. Its methods are those of [Store], on whole names, and are safe for concurrent use.
type Backend interface {
	Read(name string) ([]byte, error)
	Tail(name string, header []byte, offset int64) (data []byte, replaced bool, err error)
	Stat(name string) (Info, error)
	List(dir string) ([]string, error)

	Fill(name string, content Content, durable bool) (size int64, err error)
	Append(name string, data []byte) (size int64, err error)
	AppendAt(name string, offset int64, data []byte) error
	Touch(name string) error
	Remove(name string) error
	RemoveAll(dir string) error
	Sync(names []string) error

	Lock(ctx context.Context, name string) (unlock func(), err error)
}

// ErrUnavailable matches the errors of a backend that cannot be reached, and of a
// holder that has lost its lock. A change that fails so may have been made all the same.
var ErrUnavailable = errors.New("lx's shared state is unavailable")

// Info describes what a name holds.
type Info struct {
	Size     int64
	Modified time.Time
}

// Content writes the bytes of a name.
type Content func(io.Writer) error

// Bytes is content that is at hand.
func Bytes(data []byte) Content {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}

// Store is the names below one point of a backend. Two stores of the same names are equal.
type Store struct {
	backend Backend
	dir     string
}

// On returns the store of all that a backend holds.
func On(backend Backend) Store { return Store{backend, "."} }

// Sub returns the store of the names below dir.
func (s Store) Sub(dir string) Store { return Store{s.backend, s.whole(dir)} }

// Name is where the store is in its backend: for files, the directory.
func (s Store) Name() string { return s.dir }

// whole keeps a name within the store, whatever ".." it has.
func (s Store) whole(name string) string {
	if strings.Contains(name, "..") {
		name = path.Clean("/" + name)[1:]
	}
	joined := path.Join(s.dir, name)
	if strings.HasPrefix(s.dir, "//") {
		return "/" + joined // A share on Windows starts with two.
	}
	return joined
}

// Read returns all the bytes of a name.
func (s Store) Read(name string) ([]byte, error) { return s.backend.Read(s.whole(name)) }

// Open is Read for a caller that may want only the start, or a part at a time.
func (s Store) Open(name string) (io.ReadCloser, error) {
	if f, ok := s.backend.(files); ok {
		return f.open(s.whole(name))
	}
	data, err := s.Read(name)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// Map is Read for bytes that never change, and of which few will be looked at. They last until release is called.
func (s Store) Map(name string) (data []byte, release func(), err error) {
	if f, ok := s.backend.(files); ok {
		return f.mapped(s.whole(name))
	}
	data, err = s.Read(name)
	return data, func() {}, err
}

// Tail reads what others append to or replace. The first len(header) bytes tell one
// incarnation from the next: while they equal header, Tail returns the bytes from
// offset on; otherwise all of them, and replaced. A missing name is an empty one.
func (s Store) Tail(name string, header []byte, offset int64) (data []byte, replaced bool, err error) {
	return s.backend.Tail(s.whole(name), header, offset)
}

// Stat describes a name without reading it.
func (s Store) Stat(name string) (Info, error) { return s.backend.Stat(s.whole(name)) }

// List returns, in byte order, the names and the stores directly in this one.
// Among them may be the names of locks, and stores that have been emptied.
func (s Store) List() ([]string, error) { return s.backend.List(s.dir) }

// Write replaces the bytes of a name, durably. A reader, or a crash, sees the old ones or the new.
func (s Store) Write(name string, data []byte) error {
	_, err := s.Fill(name, Bytes(data), true)
	return err
}

// Fill is Write for content that is made as it goes. Unless durable, it is like
// the other changes: it survives kill -9 at once, and a power cut after Sync.
func (s Store) Fill(name string, content Content, durable bool) (size int64, err error) {
	return s.backend.Fill(s.whole(name), content, durable)
}

// Append adds data to the end of a name, which need not be there, at the cost of data alone. It needs no lock.
func (s Store) Append(name string, data []byte) (size int64, err error) {
	return s.backend.Append(s.whole(name), data)
}

// AppendAt cuts a name to offset, which drops whatever torn tail a crash has left, and adds data.
// Any gap is filled with zeros. The name must be there, and the caller holds the lock that keeps other writers out.
func (s Store) AppendAt(name string, offset int64, data []byte) error {
	return s.backend.AppendAt(s.whole(name), offset, data)
}

// Touch sets the time of a name to now.
func (s Store) Touch(name string) error { return s.backend.Touch(s.whole(name)) }

// Remove removes a name, if it is there.
func (s Store) Remove(name string) error {
	if err := s.backend.Remove(s.whole(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll removes all that the store holds.
func (s Store) RemoveAll() error { return s.backend.RemoveAll(s.dir) }

// Sync makes the changes to some names survive a power cut. Given a store's name,
// such as ".", it does that for which names the store has.
func (s Store) Sync(names ...string) error {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = s.whole(name)
	}
	return s.backend.Sync(names)
}

// Tidy removes what writers that were killed before a time have left half written in the store.
func (s Store) Tidy(before time.Time) {
	if f, ok := s.backend.(files); ok {
		f.tidy(s.dir, before)
	}
}

// Remote is a backend that is a round trip away.
type Remote interface {
	Backend
	Apart() Backend
	Look() error
	Trips() int64
	StatAll(dir string) (map[string]Info, error)
}

// Apart returns the store for another holder of locks, such as a worker that this process serves.
func (s Store) Apart() Store {
	if remote, ok := s.backend.(Remote); ok {
		s.backend = remote.Apart()
	}
	return s
}

// Look asks in one round trip which of the names that were lately read have changed. For
// a moment, reading the others again costs none, and gives them as they were at the Look.
func (s Store) Look() error {
	if remote, ok := s.backend.(Remote); ok {
		return remote.Look()
	}
	return nil
}

// Trips counts this process's round trips to the backend.
func (s Store) Trips() int64 {
	if remote, ok := s.backend.(Remote); ok {
		return remote.Trips()
	}
	return 0
}

// StatAll describes what List gives, though a store among them may be left out.
func (s Store) StatAll() (map[string]Info, error) {
	if remote, ok := s.backend.(Remote); ok {
		return remote.StatAll(s.dir)
	}
	names, err := s.List()
	infos := map[string]Info{}
	for _, name := range names {
		if info, err := s.Stat(name); err == nil {
			infos[name] = info
		}
	}
	return infos, err
}

// Lock waits until no other goroutine or process holds the lock of a name, or returns
// the error of ctx. The name must not be used for bytes. A holder that dies lets go.
//
// A lock guards the store that its name is directly in, with all below that. Where a
// lock can be lost, as over a network, its holder's changes there fail once another has had it.
func (s Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return s.backend.Lock(ctx, s.whole(name))
}

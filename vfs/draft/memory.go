package draft

import (
	"context"
	"io/fs"
	"slices"
	"sync"
)

// InMemory returns a set that lasts as long as the process.
func InMemory() *Set { return newSet(&memoryStorage{blobs: map[string][]byte{}}) }

type memoryStorage struct {
	mu    sync.Mutex
	blobs map[string][]byte
}

func (m *memoryStorage) isRemote() bool                       { return false }
func (m *memoryStorage) lock() (func(), error)                { return func() {}, nil }
func (m *memoryStorage) lockTurn(context.Context, int) func() { return func() {} }
func (m *memoryStorage) news() (*index, []transaction, error) { return nil, nil, nil }
func (m *memoryStorage) append(transaction, *index) error     { return nil }
func (m *memoryStorage) sync([]string) error                  { return nil }
func (m *memoryStorage) isLong(bool) bool                     { return false }
func (m *memoryStorage) shorten(*index) error                 { return nil }
func (m *memoryStorage) clearBlobs()                          {}

func (m *memoryStorage) removeBlobs(files []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, file := range files {
		delete(m.blobs, file)
	}
}

func (m *memoryStorage) writeBlob(file string, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.blobs[file] = slices.Clone(data)
	return nil
}

func (m *memoryStorage) extendBlob(file string, size int64, data []byte) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if int64(len(m.blobs[file])) != size {
		return false, nil
	}
	m.blobs[file] = append(m.blobs[file], data...)
	return true, nil
}

func (m *memoryStorage) readBlob(file string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, ok := m.blobs[file]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return slices.Clip(data), nil
}

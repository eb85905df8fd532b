package draft

import (
	"io/fs"
	"slices"
	"sync"
)

// InMemory returns a set that lasts as long as the process.
func InMemory() *Set { return newSet(&memoryStorage{blobs: map[Blob][]byte{}}) }

type memoryStorage struct {
	mu    sync.Mutex
	blobs map[Blob][]byte
}

func (m *memoryStorage) lock() (func(), error)              { return func() {}, nil }
func (m *memoryStorage) news() ([]transaction, bool, error) { return nil, false, nil }
func (m *memoryStorage) append(transaction) error           { return nil }

func (m *memoryStorage) settle(unused []Blob, _ *Set) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, blob := range unused {
		delete(m.blobs, blob)
	}
	return nil
}

func (m *memoryStorage) writeBlob(blob Blob, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.blobs[blob] = slices.Clone(data)
	return nil
}

func (m *memoryStorage) readBlob(blob Blob) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, ok := m.blobs[blob]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

package kb

import (
	"errors"

	"lx/kb/internal/store"
)

const stateNote = "/lessons"

// VectorsDir is the directory for vectors within a cache. They are cleared with it.
const VectorsDir = store.VectorsDir

func (s *source) restoreState(cache *store.Store) {
	if stateful, ok := s.backend.(Stateful); ok {
		note, _ := cache.Note(stateNote)
		s.restored = string(note)
		stateful.RestoreState(s.restored)
	}
}

func (s *source) saveState(cache *store.Store) {
	if stateful, ok := s.backend.(Stateful); ok && stateful.SavedState() != s.restored {
		cache.PutNote(stateNote, []byte(stateful.SavedState()))
	}
}

// CacheSummary counts what a cache directory holds.
type CacheSummary = store.Summary

// SummarizeCache counts what the cache in dir holds.
func SummarizeCache(dir string) (CacheSummary, error) {
	cache := store.Open(dir, DefaultCacheLimit)
	summary := cache.Summary()
	return summary, cache.Close()
}

// ClearCache empties the cache in dir. Other processes may be using it.
func ClearCache(dir string) error {
	cache := store.Open(dir, DefaultCacheLimit)
	return errors.Join(cache.Clear(), cache.Close())
}

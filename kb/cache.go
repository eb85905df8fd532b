package kb

import (
	"errors"

	"lx/kb/internal/store"
)

const lessonsNote = "/lessons"

func (s *source) recallLessons(cache *store.Store) {
	if learner, ok := s.backend.(Learner); ok {
		note, _ := cache.Note(lessonsNote)
		s.recalled = string(note)
		learner.Recall(s.recalled)
	}
}

func (s *source) saveLessons(cache *store.Store) {
	if learner, ok := s.backend.(Learner); ok && learner.Lessons() != s.recalled {
		cache.PutNote(lessonsNote, []byte(learner.Lessons()))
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

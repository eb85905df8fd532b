package kb

import (
	"encoding/binary"
	"errors"
	"time"

	"lx/kb/internal/store"
)

// feedOverlap allows for the server's clock, and for a feed that lags.
const feedOverlap = 2 * time.Minute

// What the cache knows of a whole space is in three notes, so that two
// processes that each learn one thing do not write over the other's.
const (
	// askedNote is when the change feed was last read.
	askedNote = "/asked "
	// invalidatedNote makes every earlier listing stale.
	invalidatedNote = "/invalidated "
	// stampNote is when a Changes.Stamp was seen, and that stamp.
	stampNote = "/stamp "
)

// datedNote reads a note that starts with a varint time. A missing one has the zero time.
func datedNote(cache *store.Store, id string) (at time.Time, rest []byte) {
	note, _ := cache.Note(id)
	nanos, size := binary.Varint(note)
	if size <= 0 {
		return time.Time{}, nil
	}
	return time.Unix(0, nanos), note[size:]
}

func putDatedNote(cache *store.Store, id string, at time.Time, rest string) {
	cache.PutNote(id, append(binary.AppendVarint(nil, at.UnixNano()), rest...))
}

func askedAt(cache *store.Store, spaceID string) time.Time {
	asked, _ := datedNote(cache, askedNote+spaceID)
	return asked
}

func (f *FS) invalidatedAfter(cache *store.Store, spaceID string, checked time.Time) bool {
	if f.options.Replicas != nil && spaceID != everySpace && f.invalidatedAfter(cache, everySpace, checked) {
		return true
	}
	invalidated, _ := datedNote(cache, invalidatedNote+spaceID)
	return invalidated.After(checked) && f.since(invalidated, checked)
}

// invalidateSpace makes stale every listing of a space from before a time.
func (f *FS) invalidateSpace(cache *store.Store, spaceID string, at time.Time) {
	if !f.invalidatedAfter(cache, spaceID, at) {
		putDatedNote(cache, invalidatedNote+spaceID, at, "")
	}
}

// noteStamp gives the next reading of a space's feed something to compare with.
// A stamp older than any listing still in use would only invalidate them for old news.
func (f *FS) noteStamp(cache *store.Store, space Space) {
	if seen, _ := datedNote(cache, stampNote+space.ID); !f.since(seen, f.snapshot.now.Add(-relistAfter)) {
		putDatedNote(cache, stampNote+space.ID, f.snapshot.now, space.Stamp)
	}
}

// askWhatChanged reads a space's change feed, and invalidates what it names.
func (f *FS) askWhatChanged(cache *store.Store, spaceID string) error {
	_, err := fetch(f, "feed "+spaceID, func() (struct{}, error) {
		asked, now := askedAt(cache, spaceID), f.options.Now()
		if f.since(asked, f.snapshot.freshSince) {
			return struct{}{}, nil // Another goroutine has just asked.
		}
		since := now.Add(-relistAfter)
		if f.since(asked, since) {
			since = asked
		}
		changes, err := f.backend.(Feed).Changes(f.ctx, spaceID, since.Add(-feedOverlap))
		switch {
		case err == nil:
			f.noteChanges(cache, spaceID, changes, since, now)
		case errors.Is(err, ErrUnavailable) || f.ctx.Err() != nil:
			return struct{}{}, err
		default:
			f.invalidateSpace(cache, spaceID, now)
		}
		// This comes last, so that a process killed before it leaves the question open.
		putDatedNote(cache, askedNote+spaceID, now, "")
		return struct{}{}, nil
	})
	return err
}

func (f *FS) noteChanges(cache *store.Store, spaceID string, changes Changes, since, now time.Time) {
	explained := false
	for _, entry := range changes.Edited {
		explained = f.noteEdited(cache, entry, now) || explained || f.editAge(entry.EditedAt, since) < 0
	}
	// A space that has moved on with no edit to show for it has lost or moved an entry.
	if _, stamp := datedNote(cache, stampNote+spaceID); changes.Overflow || len(stamp) > 0 && string(stamp) != changes.Stamp && !explained {
		f.invalidateSpace(cache, spaceID, now)
	}
	putDatedNote(cache, stampNote+spaceID, now, changes.Stamp)
}

// noteEdited invalidates what the cache has wrong about an entry, and reports whether there was any.
func (f *FS) noteEdited(cache *store.Store, entry Entry, now time.Time) bool {
	cached, parentKey, known := cachedEntry(cache, FileID(entry.ID, entry.files()[0].fileType))
	if known && entry.ParentID == "" {
		entry.ParentID = cached.ParentID
	}
	if known && cached.Name == entry.Name && cached.ParentID == entry.ParentID && (cached.HasChildren || !entry.HasChildren) {
		edited := false
		for _, fileType := range entry.files() {
			id := FileID(entry.ID, fileType.fileType)
			if fileType.fileType != ChildrenDir && entry.EditedAt.After(cache.Version(id, cached.EditedAt)) {
				cache.NoteEdit(id, entry.EditedAt, entry.Editor)
				edited = true
			}
		}
		return edited
	}
	// The entry is new, renamed or moved.
	parentID := FileID(entry.ParentID, ChildrenDir)
	if known {
		cache.InvalidateListing(parentKey, now)
	}
	if _, listed := cache.Listing(parentID); listed {
		cache.InvalidateListing(parentID, now)
	}
	if parent, parentKey, ok := cachedEntry(cache, entry.ParentID); ok && !parent.HasChildren {
		cache.InvalidateListing(parentKey, now) // A page has gained its first child.
	}
	return true
}

func cachedEntry(cache *store.Store, fileID string) (entry Entry, parentKey string, ok bool) {
	parentKey, index, ok := cache.Parent(fileID)
	listing, listed := cache.Listing(parentKey)
	if !ok || !listed || index >= listing.Len() {
		return Entry{}, "", false
	}
	row, ok := listing.Row(index)
	if !ok || row.ID != fileID {
		return Entry{}, "", false
	}
	return entryOf(row, EntryID(parentKey)), parentKey, true
}

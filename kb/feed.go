package kb

import (
	"errors"
	"time"

	"lx/kb/internal/store"
)

// feedOverlap allows for the server's clock, and for a feed that lags.
const feedOverlap = 2 * time.Minute

// spaceState is what the cache knows of a whole space.
type spaceState struct {
	// asked is when the change feed was last read.
	asked time.Time
	// voided makes every earlier listing stale.
	voided time.Time
}

func spaceKey(spaceID string) string { return "/space " + spaceID }
func stampKey(spaceID string) string { return "/stamp " + spaceID }

func (f *FS) spaceState(cache *store.Store, spaceID string) (state spaceState) {
	note, _ := cache.Note(spaceKey(spaceID))
	if times := varints(note); len(times) == 2 {
		state.asked, state.voided = time.Unix(0, times[0]), time.Unix(0, times[1])
	} else {
		state.asked, state.voided = time.Unix(0, 0), time.Unix(0, 0)
	}
	return state
}

// noteStamp gives the first reading of a space's feed something to compare with.
func (f *FS) noteStamp(cache *store.Store, space Space) {
	if _, known := cache.Note(stampKey(space.ID)); !known && space.Stamp != "" {
		cache.PutNote(stampKey(space.ID), []byte(space.Stamp))
	}
}

// askWhatChanged reads a space's change feed, and voids what it names.
func (f *FS) askWhatChanged(cache *store.Store, spaceID string) error {
	_, err := fetch(f, "feed "+spaceID, func() (struct{}, error) {
		state, now := f.spaceState(cache, spaceID), f.options.Now()
		if f.since(state.asked, f.reading.horizon) {
			return struct{}{}, nil // Another goroutine has just asked.
		}
		since := now.Add(-relistAfter)
		if f.since(state.asked, since) {
			since = state.asked
		}
		changes, err := f.backend.(Feed).Changes(f.ctx, spaceID, since.Add(-feedOverlap))
		if errors.Is(err, ErrUnavailable) || f.ctx.Err() != nil {
			return struct{}{}, err
		}
		explained := false
		for _, entry := range changes.Edited {
			explained = f.noteEdited(cache, entry, now) || explained || entry.EditedAt.After(since)
		}
		// A space that has moved on with no edit to show for it has lost or moved an entry.
		stamp, known := cache.Note(stampKey(spaceID))
		if err != nil || changes.Overflow || known && string(stamp) != changes.Stamp && !explained {
			state.voided = now
		}
		cache.PutNote(stampKey(spaceID), []byte(changes.Stamp))
		cache.PutNote(spaceKey(spaceID), appendVarints(nil, now.UnixNano(), state.voided.UnixNano()))
		return struct{}{}, nil
	})
	return err
}

// noteEdited voids what the cache has wrong about an entry, and reports whether there was any.
func (f *FS) noteEdited(cache *store.Store, entry Entry, now time.Time) bool {
	cached, holder, known := cachedEntry(cache, FileID(entry.ID, entry.faces()[0].face))
	if known && entry.ParentID == "" {
		entry.ParentID = cached.ParentID
	}
	if known && cached.Name == entry.Name && cached.ParentID == entry.ParentID && (cached.HasChildren || !entry.HasChildren) {
		edited := false
		for _, face := range entry.faces() {
			id := FileID(entry.ID, face.face)
			if face.face != FaceChildren && entry.EditedAt.After(cache.Version(id, cached.EditedAt)) {
				cache.NoteEdit(id, entry.EditedAt)
				edited = true
			}
		}
		return edited
	}
	// The entry is new, renamed or moved.
	parentID := FileID(entry.ParentID, FaceChildren)
	if known {
		cache.VoidListing(holder, now)
	}
	if _, listed := cache.Listing(parentID); listed {
		cache.VoidListing(parentID, now)
	}
	if parent, holder, ok := cachedEntry(cache, entry.ParentID); ok && !parent.HasChildren {
		cache.VoidListing(holder, now) // A page has gained its first child.
	}
	return true
}

func cachedEntry(cache *store.Store, fileID string) (entry Entry, holder string, ok bool) {
	holder, index, ok := cache.Holder(fileID)
	listing, listed := cache.Listing(holder)
	if !ok || !listed || index >= listing.Len() {
		return Entry{}, "", false
	}
	row, ok := listing.Row(index)
	if !ok || row.ID != fileID {
		return Entry{}, "", false
	}
	return entryOf(row, EntryID(holder)), holder, true
}

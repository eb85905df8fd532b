package lexiang

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/kb"
)

// feedPages, with the call that describes the space, makes the three calls that kb.Feed allows.
const feedPages = 2

// Changes implements kb.Feed.
func (b *Backend) Changes(ctx context.Context, spaceID string, since time.Time) (kb.Changes, error) {
	var summary space
	var changes kb.Changes
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { summary, err = b.describeSpace(ctx, "space_id", spaceID); return err })
	group.Go(func() (err error) { changes, err = b.editedSince(ctx, spaceID, since); return err })
	if err := group.Wait(); err != nil {
		return kb.Changes{}, err
	}
	changes.Stamp = summary.stamp()
	return changes, nil
}

// editedSince reads the feed until a page ends with an older entry. Times have
// one-second resolution, so the second of since itself counts as after it.
func (b *Backend) editedSince(ctx context.Context, spaceID string, since time.Time) (kb.Changes, error) {
	var changes kb.Changes
	token := ""
	for range feedPages {
		entries, next, err := b.listEntries(ctx, "entry_list_latest_entries", paged(Args{"space_id": spaceID}, token))
		if errors.Is(err, errors.ErrUnsupported) {
			return changes, nil // The stamp is all that this server tells.
		} else if err != nil {
			return kb.Changes{}, err
		}
		recent := false
		for _, e := range entries {
			// A deletion is left to the stamp, which it must not seem to explain.
			if recent = e.EditedAt == 0 || int64(e.EditedAt) >= since.Add(b.Lead()).Unix(); recent && e.DeletedAt == 0 {
				e.SpaceID = spaceID
				changes.Edited = append(changes.Edited, e.toKB())
			}
		}
		if !recent || next == "" || next == token {
			return changes, nil
		}
		token = next
	}
	changes.Overflow = true
	return changes, nil
}

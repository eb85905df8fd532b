package ask

import (
	"errors"
	"slices"

	"lx/vfs/draft"
)

// maxSaved bounds the bytes of drafts that a checkpoint holds.
const maxSaved = 256 << 20

// checkpoint is the drafts before a command, with their bytes, which a set deletes once they are outdated.
type checkpoint struct {
	drafts map[*draft.Set]map[string]draft.Draft
	blobs  map[draft.Blob][]byte
}

func blobsOf(d *draft.Draft) []*draft.Blob {
	return []*draft.Blob{&d.Content, &d.Base, &d.Doubt.From, &d.Doubt.To}
}

// checkpoint reads only the bytes that an earlier one lacks.
func (t *turn) checkpoint(earlier checkpoint) checkpoint {
	c, room := checkpoint{map[*draft.Set]map[string]draft.Draft{}, map[draft.Blob][]byte{}}, maxSaved
	for _, s := range t.shell.Sources {
		if s.Overlay == nil {
			continue
		}
		set := s.Overlay.Drafts()
		c.drafts[set] = map[string]draft.Draft{}
		for _, d := range set.All() {
			c.drafts[set][d.ID] = d
			for _, blob := range blobsOf(&d) {
				if _, has := c.blobs[*blob]; has || *blob == "" || d.Size > int64(room) {
					continue
				}
				data, known := earlier.blobs[*blob]
				if !known {
					var err error
					if data, err = set.Read(*blob); err != nil {
						continue // Only restore can miss it, and that says so.
					}
				}
				c.blobs[*blob], room = data, room-len(data)
			}
		}
	}
	return c
}

// restore takes back what an author has changed since. A draft that only others have written stays as it is.
func (c checkpoint) restore(author draft.Author) (err error) {
	for set, saved := range c.drafts {
		err = errors.Join(err, set.Update(func(tx *draft.Tx) error {
			for _, now := range set.All() {
				if _, had := saved[now.ID]; !had && now.Authors.Only(author) {
					tx.Drop(now.ID)
				}
			}
			for id, was := range saved {
				now, _ := set.Get(id)
				if now == was || now.Changes() && !slices.Contains(now.Authors.List(), author) {
					continue
				}
				for _, blob := range blobsOf(&was) {
					if err := c.saveAgain(set, tx, blob); err != nil {
						return err
					}
				}
				tx.Put(was)
			}
			return nil
		}), set.Flush())
	}
	return err
}

func (c checkpoint) saveAgain(set *draft.Set, tx *draft.Tx, blob *draft.Blob) (err error) {
	if *blob == "" {
		return nil
	}
	data, held := c.blobs[*blob]
	if !held {
		if data, err = set.Read(*blob); err != nil {
			return errors.New("the drafts are too large to keep a copy of")
		}
	}
	*blob, err = tx.Save(data)
	return err
}

package kb

import (
	"cmp"
	"errors"
)

// personNote, before a person's id, names the note that has their name, dated when it was asked for.
const personNote = "/person "

// PersonName implements vfs.People. Each name costs a call a day.
func (f *FS) PersonName(id string) string {
	f = f.bound()
	namer, ok := f.backend.(Namer)
	cache, err := f.cache()
	if !ok || err != nil {
		return id
	}
	known := func() (string, bool) {
		asked, name := datedNote(cache, personNote+id)
		return string(name), f.options.Offline || f.since(asked, f.snapshot.now.Add(-refetchAfter))
	}
	name, isFresh := known()
	if !isFresh {
		name, _ = fetch(f, "person "+id, func() (string, error) {
			if name, isFresh := known(); isFresh {
				return name, nil // Another goroutine has just asked.
			}
			name, err := namer.PersonName(f.ctx, id)
			// A company may keep its list of staff closed. That is not worth asking again at once.
			if !errors.Is(err, ErrUnavailable) && f.ctx.Err() == nil {
				putDatedNote(cache, personNote+id, f.options.Now(), name)
			}
			return name, err
		})
	}
	return cmp.Or(name, id)
}

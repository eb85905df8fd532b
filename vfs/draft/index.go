package draft

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// Totals is what a set of drafts comes to.
type Totals struct {
	Drafts int `json:"drafts"`
	// Files counts the drafts that change a file, as opposed to a directory, a mode or a time.
	Files int `json:"files"`
	// Bytes is what counts against the limit: the new contents, and draftOverhead for each draft.
	Bytes int64 `json:"bytes"`
}

// draftOverhead is about the least disk that a draft takes.
const draftOverhead = 4096

// add counts a draft in, or out if sign is -1.
func (t *Totals) add(d Draft, sign int) {
	t.Drafts += sign
	t.Bytes += int64(sign) * (d.Size + draftOverhead)
	if d.Changes() && !d.Dir {
		t.Files += sign
	}
}

// index answers questions about the drafts: from its maps where the log has
// changed something, and otherwise from the table.
type index struct {
	table  *table
	totals Totals
	// drafts has nil for a dropped draft.
	drafts map[string]*Draft
	// placed has the id by parent and name, or "" for a place that has been left.
	placed map[string]map[string]string
	uses   map[string]int
}

func newIndex(t *table, totals Totals) *index {
	return &index{table: t, totals: totals, drafts: map[string]*Draft{}, placed: map[string]map[string]string{}, uses: map[string]int{}}
}

func (x *index) get(id string) (Draft, bool) {
	d, changed := x.drafts[id]
	switch {
	case !changed:
		return x.table.draft(id)
	case d == nil:
		return Draft{}, false
	}
	return *d, true
}

func (x *index) idAt(place Place) string {
	id, changed := x.placed[place.Parent][place.Name]
	if changed || x.table == nil {
		return id
	}
	return unquoted([]byte(x.table.value(placeKey(place))))
}

func (x *index) setPlace(place Place, id string) {
	if x.placed[place.Parent] == nil {
		x.placed[place.Parent] = map[string]string{}
	}
	x.placed[place.Parent][place.Name] = id
}

func (x *index) usesOf(file string) int {
	count, changed := x.uses[file]
	if !changed && x.table != nil {
		count, _ = strconv.Atoi(x.table.value(usesKey(file)))
	}
	return count
}

func (x *index) under(parent string) (drafts []Draft) {
	add := func(id string) {
		if d, ok := x.get(id); ok {
			drafts = append(drafts, d)
		}
	}
	prefix := parentKey(parent)
	for key, id := range x.table.from(prefix) {
		if _, changed := x.placed[parent][unquoted(key[len(prefix):])]; !changed {
			add(unquoted(id))
		}
	}
	for _, id := range x.placed[parent] {
		add(id)
	}
	return drafts
}

func (x *index) all() []Draft {
	drafts := make([]Draft, 0, x.totals.Drafts)
	for key := range x.table.from("d") {
		id := unquoted(key[1:])
		if _, changed := x.drafts[id]; changed {
			continue
		}
		if d, ok := x.table.draft(id); ok {
			drafts = append(drafts, d)
		}
	}
	for _, d := range x.drafts {
		if d != nil {
			drafts = append(drafts, *d)
		}
	}
	slices.SortFunc(drafts, func(a, b Draft) int { return cmp.Compare(a.ID, b.ID) })
	return drafts
}

// touched returns the ids of the source's files that have a draft, and of its directories
// that hold a new or moved file. It may give more, and decodes no draft.
func (x *index) touched() (ids []string) {
	for key := range x.table.from("d") {
		if !bytes.HasPrefix(key, []byte(`d"`+newPrefix)) {
			ids = append(ids, unquoted(key[1:]))
		}
	}
	lastParent := "none"
	for key := range x.table.from("p") {
		if !bytes.HasPrefix(key[1:], []byte(lastParent)) {
			lastParent, _ = strconv.QuotedPrefix(string(key[1:]))
			ids = append(ids, unquoted([]byte(lastParent)))
		}
	}
	for id, d := range x.drafts {
		if d != nil {
			ids = append(ids, id, d.Place.Parent)
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" || IsNewID(id) })
}

// apply returns the files of the drafts that were dropped or replaced. Some may still be in use.
func (x *index) apply(t transaction) (released []string) {
	for _, id := range t.Drop {
		released = append(released, x.remove(id)...)
	}
	for _, d := range t.Put {
		released = append(released, x.remove(d.ID)...)
		x.drafts[d.ID] = &d
		x.totals.add(d, 1)
		for _, file := range d.files() {
			x.uses[file] = x.usesOf(file) + 1
		}
		if d.Placed() {
			x.setPlace(d.Place, d.ID)
		}
	}
	return released
}

func (x *index) remove(id string) (released []string) {
	d, ok := x.get(id)
	if !ok {
		return nil
	}
	x.drafts[id] = nil
	x.totals.add(d, -1)
	if d.Placed() && x.idAt(d.Place) == id {
		x.setPlace(d.Place, "")
	}
	released = d.files()
	for _, file := range released {
		x.uses[file] = x.usesOf(file) - 1
	}
	return released
}

// totalsAfter returns the totals as a transaction would leave them.
func (x *index) totalsAfter(t transaction) Totals {
	trial := newIndex(nil, x.totals)
	ids := slices.Clone(t.Drop)
	for _, d := range t.Put {
		ids = append(ids, d.ID)
	}
	for _, id := range ids {
		if d, ok := x.get(id); ok {
			trial.drafts[id] = &d
		}
	}
	trial.apply(t)
	return trial.totals
}

// filesOnlyOf returns the files that no draft needs but those with the given ids.
func (x *index) filesOnlyOf(ids []string) (files []string) {
	uses := map[string]int{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		d, _ := x.get(id)
		for _, file := range d.files() {
			uses[file]++
			if uses[file] == x.usesOf(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// changes returns what the log has changed, as the keys and values of a table.
func (x *index) changes() (map[string]string, error) {
	changes := map[string]string{}
	for id, d := range x.drafts {
		changes[draftKey(id)] = ""
		if d != nil {
			value, err := json.Marshal(d)
			if err != nil {
				return nil, err
			}
			changes[draftKey(id)] = string(value)
		}
	}
	for parent, names := range x.placed {
		for name, id := range names {
			key := placeKey(Place{parent, name})
			changes[key] = ""
			if id != "" {
				changes[key] = strconv.QuoteToASCII(id)
			}
		}
	}
	for file, count := range x.uses {
		changes[usesKey(file)] = ""
		if count > 0 {
			changes[usesKey(file)] = strconv.Itoa(count)
		}
	}
	return changes, nil
}

package draft

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"lx/internal/base/state"
)

// A table is the drafts as of some moment, as lines that are sorted by key. It
// never changes. Each line has a checksum as in the log, then a key, a tab and a value:
//
//	b"FILE"          how many times the drafts name that file in "blobs"
//	d"ID"            the Draft, as JSON
//	p"PARENT""NAME"  the id of the new or moved file at that place, in quotes
//
// Quoted text is in ASCII, with Go's escapes. A nil table is empty.
type table struct {
	data []byte
	// damaged is set once a bad line has been met. Lookups then find too little.
	damaged atomic.Bool
	// decoded holds the drafts that have been asked for, by id.
	decoded sync.Map
}

// tableInfo is how the log names a table.
type tableInfo struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	Totals Totals `json:"totals"`
}

var errDamagedTable = errors.New("cannot read drafts: their table, in lx's state directory, is damaged")

func usesKey(file string) string     { return "b" + strconv.QuoteToASCII(file) }
func draftKey(id string) string      { return "d" + strconv.QuoteToASCII(id) }
func parentKey(parent string) string { return "p" + strconv.QuoteToASCII(parent) }
func placeKey(place Place) string    { return parentKey(place.Parent) + strconv.QuoteToASCII(place.Name) }

func openTable(store state.Store, info tableInfo) (*table, error) {
	data, release, err := store.Map(info.Name)
	if err != nil {
		return nil, err
	}
	if int64(len(data)) != info.Size {
		release()
		return nil, errDamagedTable
	}
	t := &table{data: data}
	runtime.AddCleanup(t, func(release func()) { release() }, release)
	return t, nil
}

func (t *table) err() error {
	if t != nil && t.damaged.Load() {
		return errDamagedTable
	}
	return nil
}

// lineAt returns the parts of the line that starts at an offset, and where the next starts.
func (t *table) lineAt(start int) (key, value []byte, next int) {
	line, _, _ := bytes.Cut(t.data[start:], []byte("\n"))
	body, ok := checked(line)
	if !ok {
		t.damaged.Store(true)
	}
	key, value, _ = bytes.Cut(body, []byte("\t"))
	return key, value, start + len(line) + 1
}

// from yields the keys that start with prefix, with their values. Both last only for one step.
func (t *table) from(prefix string) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if t == nil {
			return
		}
		defer runtime.KeepAlive(t) // The mapping goes with it.
		low, high := 0, len(t.data)
		for low < high {
			middle := bytes.LastIndexByte(t.data[:(low+high)/2], '\n') + 1
			if key, _, next := t.lineAt(middle); string(key) < prefix {
				low = next
			} else {
				high = middle
			}
		}
		for low < len(t.data) {
			key, value, next := t.lineAt(low)
			if !bytes.HasPrefix(key, []byte(prefix)) || !yield(key, value) {
				return
			}
			low = next
		}
	}
}

// value returns "" for a key that is not there. No key starts with another, as each ends in a quote.
func (t *table) value(key string) string {
	for _, value := range t.from(key) {
		return string(value)
	}
	return ""
}

func (t *table) draft(id string) (d Draft, ok bool) {
	if t == nil {
		return d, false
	}
	if known, ok := t.decoded.Load(id); ok {
		return known.(Draft), true
	}
	value := t.value(draftKey(id))
	if value == "" {
		return d, false
	}
	if json.Unmarshal([]byte(value), &d) != nil {
		t.damaged.Store(true)
		return Draft{}, false
	}
	known, _ := t.decoded.LoadOrStore(id, d) // Callers compare drafts, so each must get the same.
	return known.(Draft), true
}

func unquoted(text []byte) string {
	plain, _ := strconv.Unquote(string(text)) // The checksum has vouched for it.
	return plain
}

// writeWith writes the table with some values changed. An empty value removes its key.
func (t *table) writeWith(changes map[string]string, out *bufio.Writer) error {
	var body, line []byte
	put := func(key, value []byte) {
		if len(value) > 0 {
			body = append(append(append(body[:0], key...), '\t'), value...)
			line = appendChecked(line[:0], body)
			_, _ = out.Write(line) // Flush repeats the error.
		}
	}
	keys := slices.Sorted(maps.Keys(changes))
	for key, value := range t.from("") {
		replaced := false
		for ; len(keys) > 0 && keys[0] <= string(key); keys = keys[1:] {
			replaced = keys[0] == string(key)
			put([]byte(keys[0]), []byte(changes[keys[0]]))
		}
		if !replaced {
			put(key, value)
		}
	}
	for _, key := range keys {
		put([]byte(key), []byte(changes[key]))
	}
	return errors.Join(t.err(), out.Flush())
}

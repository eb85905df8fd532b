package push

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lx/internal/base/home"
	"lx/internal/base/state"
	"lx/vfs/draft"
)

// Record is one push, or one verb's discarding of changes. It is the first line of its file.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Message string    `json:"message,omitempty"`
	// Author is empty for the unnamed one.
	Author draft.Author `json:"author,omitempty"`
	// Damaged says that the record cannot be read. It keeps its place, with an id of zeros.
	Damaged bool `json:"-"`

	store   state.Store
	file    string
	objects *objects
}

const idLength = 40

// newRecord starts the record of a verb.
func (r *Repo) newRecord(version int, verb, message string) Record {
	seed := cmp.Or(r.Batch, rand.Text())
	id := (home.Key(seed, verb) + home.Key(verb, seed))[:idLength]
	return Record{Version: version, ID: id, Time: time.Now(), Message: message, Author: r.namedAuthor()}
}

// recordFiles lists the records in a directory, newest first. Their names are numbers.
func (r *Repo) recordFiles(dir string) (names []string, err error) {
	all, err := r.State.Sub(dir).List()
	for _, name := range slices.Backward(all) {
		if len(name) >= 8 && strings.Trim(name, "0123456789") == "" {
			names = append(names, dir+"/"+name)
		}
	}
	return names, err
}

// records reads the first lines of the records in a directory, newest first.
func (r *Repo) records(dir string, version int) (records []Record, err error) {
	names, err := r.recordFiles(dir)
	for _, name := range names {
		record, err := r.readRecord(name, version)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, err
}

// readRecord fails only where a sound record might otherwise pass for a damaged one.
func (r *Repo) readRecord(name string, version int) (record Record, _ error) {
	var line []byte
	file, err := r.State.Open(name)
	if err == nil {
		defer file.Close()
		line, err = bufio.NewReader(file).ReadBytes('\n')
	}
	if errors.Is(err, state.ErrUnavailable) {
		return record, err
	}
	if err != nil || json.Unmarshal(line, &record) != nil || record.Version < 1 || record.Version > version || len(record.ID) != idLength {
		record = Record{ID: strings.Repeat("0", idLength), Message: "(this record is damaged, or was written by a later lx)", Damaged: true}
		if info, err := r.State.Stat(name); err == nil {
			record.Time = info.Modified
		}
	}
	record.store, record.file, record.objects = r.State, name, r.objects()
	return record, nil
}

func wholeLines(store state.Store, name string) ([]byte, error) {
	data, err := store.Read(name)
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

// ErrDamaged matches the error for a record that cannot be read whole.
var ErrDamaged = errors.New("damaged, or was written by a later lx")

// linesOf decodes the lines of a record after its first. With [ErrDamaged] come those that are sound.
func linesOf[T interface{ valid() bool }](r Record) (items []T, err error) {
	damaged := fmt.Errorf("the record of %.7s is %w", r.ID, ErrDamaged)
	if r.Damaged {
		return nil, damaged
	}
	data, err := wholeLines(r.store, r.file)
	_, data, _ = bytes.Cut(data, []byte("\n"))
	for line := range bytes.Lines(data) {
		var item T
		if json.Unmarshal(line, &item) != nil || !item.valid() {
			err = damaged
			continue
		}
		items = append(items, item)
	}
	return items, err
}

func jsonLine[T any](value T) ([]byte, error) {
	line, err := json.Marshal(value)
	return append(line, '\n'), err
}

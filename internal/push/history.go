package push

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"lx/internal/atomicfile"
	"lx/internal/home"
	"lx/vfs/draft"
)

// # The history, version 1
//
// "history/NUMBER" is one push, numbered from 1 in eight digits. Its first line
// is a [Record] as JSON, and each further line an [Item], in the order done. A
// last line with no newline was cut short, and is ignored. The empty file "open"
// says that the newest push was cut short, so its author's next one adds to its record.
const historyVersion = 1

// maxKept bounds a file whose bytes the history keeps.
const maxKept = 32 << 20

// Record is one push.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Message string    `json:"message,omitempty"`
	// Author is empty for the unnamed one.
	Author draft.Author `json:"author,omitempty"`

	file string
}

// Item is one action of a push.
type Item struct {
	Action Action `json:"action"`
	// ID is the source's for the file after the action.
	ID      string `json:"id"`
	Scope   string `json:"scope,omitempty"`
	Dir     bool   `json:"dir,omitempty"`
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	// Origin is where a moved or deleted file was. In a folder, From is its path just before the action.
	From    string      `json:"from,omitempty"`
	Origin  draft.Place `json:"origin,omitzero"`
	Before  []byte      `json:"before,omitempty"`
	After   []byte      `json:"after,omitempty"`
	NotKept bool        `json:"notKept,omitempty"`
}

func (r *Repo) file(name string) string { return filepath.Join(r.Dir, name) }

// WasCut reports whether the last push was cut short.
func (r *Repo) WasCut() bool {
	_, err := os.Stat(r.file("open"))
	return err == nil
}

// recordFiles lists the history, newest first.
func (r *Repo) recordFiles() (names []string, err error) {
	entries, err := os.ReadDir(r.file("history"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range slices.Backward(entries) {
		if entry.Name()[0] != '.' {
			names = append(names, filepath.Join(r.file("history"), entry.Name()))
		}
	}
	return names, err
}

// History lists the pushes, newest first.
func (r *Repo) History() (records []Record, err error) {
	names, err := r.recordFiles()
	for _, name := range names {
		record, err := readRecord(name)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, err
}

func damaged(name string) error {
	return fmt.Errorf("%s is damaged, or was written by a later lx", name)
}

func readRecord(name string) (record Record, err error) {
	file, err := os.Open(name)
	if err != nil {
		return record, err
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &record) != nil || record.Version != historyVersion {
		return record, damaged(name)
	}
	record.file = name
	return record, nil
}

func wholeLines(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

// Items reads what a push did.
func (r Record) Items() (items []Item, err error) {
	data, err := wholeLines(r.file)
	_, data, _ = bytes.Cut(data, []byte("\n"))
	for line := range bytes.Lines(data) {
		var item Item
		if json.Unmarshal(line, &item) != nil {
			return nil, damaged(r.file)
		}
		items = append(items, item)
	}
	return items, err
}

// recorder writes one push into the history. It makes no record of a push that does nothing.
type recorder struct {
	repo *Repo
	// sent is what the push sets out to send.
	sent []Change

	mu   sync.Mutex
	name string
	size int64
}

func (h *recorder) open() error {
	names, err := h.repo.recordFiles()
	if err != nil {
		return err
	}
	if len(names) > 0 && h.repo.WasCut() && h.resumes(names[0]) {
		data, err := wholeLines(names[0])
		h.name, h.size = names[0], int64(len(data))
		return err
	}
	number := 0
	if len(names) > 0 {
		_, _ = fmt.Sscanf(filepath.Base(names[0]), "%d", &number)
	}
	id := (home.Key(rand.Text()) + home.Key(rand.Text()))[:40]
	header, err := jsonLine(Record{Version: historyVersion, ID: id, Time: time.Now(), Message: h.repo.MessageFor(h.sent), Author: h.repo.namedAuthor()})
	if err != nil {
		return err
	}
	h.name, h.size = filepath.Join(h.repo.file("history"), fmt.Sprintf("%08d", number+1)), int64(len(header))
	if err := atomicfile.Write(h.name, header); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(h.repo.file("open"), nil, 0o600), h.repo.DropMessages(h.sent, nil))
}

// resumes reports whether this push may add to the record of one that was cut short.
func (h *recorder) resumes(name string) bool {
	record, err := readRecord(name)
	return err == nil && (h.repo.Host || record.Author == h.repo.namedAuthor())
}

func (h *recorder) add(job *Job, result Result) error {
	item := Item{
		Action: job.Action, ID: cmp.Or(result.ID, job.ID), Scope: job.Scope, Dir: job.Dir, Path: job.Path, OldPath: job.OldPath,
		Origin: job.Origin, Before: result.Before, After: result.After, NotKept: result.NotKept,
	}
	switch {
	case job.Action == Create:
		item.Path = path.Join(path.Dir(job.Path), result.Name)
	case job.Action == Edit:
	case path.IsAbs(job.ID):
		item.From = job.ID
	case job.FirstName != "" && job.Place.Name != job.FirstName:
		// A push that was cut may have renamed it, or given it a namesake and so a tag.
		item.OldPath = path.Join(path.Dir(job.OldPath), job.FirstName)
	}
	if max(len(item.Before), len(item.After)) > maxKept {
		item.Before, item.After, item.NotKept = nil, nil, true
	}
	line, err := jsonLine(item)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil && h.name == "" {
		err = h.open()
	}
	if err == nil {
		err = atomicfile.AppendAt(h.name, h.size, line)
	}
	if err == nil {
		h.size += int64(len(line))
	}
	return err
}

// finish makes the record durable, and closes it unless the push was cut.
func (h *recorder) finish(cut bool) (err error) {
	if h.name != "" {
		err = atomicfile.Sync(h.name)
	}
	if cut {
		return err
	}
	return errors.Join(err, removeIfThere(h.repo.file("open")))
}

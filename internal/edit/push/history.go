package push

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"sync"

	"lx/kb"
	"lx/kb/publish"
	"lx/vfs/draft"
)

// # The history, version 2
//
// "history/NUMBER" is one push, numbered from 1 in eight digits. Its first line
// is a [Record] as JSON, and each further line an [Item], in the order done. A
// last line with no newline was cut short, and is ignored. The empty file "open"
// says that the newest push was cut short, so its author's next one adds to its record.
//
// Version 1 had the files' bytes in its lines, where version 2 names objects.
// Such a record is read as it is, and does not count towards the objects' cap.
const historyVersion = 2

// Item is one action of a push.
type Item struct {
	Action Action `json:"action"`
	// ID is the source's for the file after the action.
	ID      string `json:"id"`
	Scope   string `json:"scope,omitempty"`
	Dir     bool   `json:"dir,omitempty"`
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	// Origin is where a moved or deleted file was. Where ids are paths, From is its id just before the action.
	From   string      `json:"from,omitempty"`
	Origin draft.Place `json:"origin,omitzero"`
	// BeforeObject and AfterObject name the file's bytes, unless it had none. [Item.Loaded] puts them in Before and After.
	BeforeObject draft.Blob `json:"beforeObject,omitempty"`
	AfterObject  draft.Blob `json:"afterObject,omitempty"`
	Before       []byte     `json:"before,omitempty"`
	After        []byte     `json:"after,omitempty"`
	NotKept      bool       `json:"notKept,omitempty"`

	objects *objects
}

func (i Item) valid() bool { return path.IsAbs(i.Path) }

// Loaded returns the item with its bytes, or else with NotKept.
func (i Item) Loaded() Item {
	load := func(name draft.Blob, into *[]byte) {
		if name != "" {
			data, err := i.objects.get(name)
			*into, i.NotKept = data, i.NotKept || err != nil
		}
	}
	load(i.BeforeObject, &i.Before)
	load(i.AfterObject, &i.After)
	return i
}

// WasCut reports whether the last push was cut short.
func (r *Repo) WasCut() bool {
	_, err := r.State.Stat("open")
	return err == nil
}

// History lists the pushes, newest first.
func (r *Repo) History() ([]Record, error) { return r.records("history", historyVersion) }

// Items reads what a push did. With [ErrDamaged] come the items that are sound.
func (r Record) Items() ([]Item, error) {
	items, err := linesOf[Item](r)
	for i := range items {
		items[i].objects = r.objects
	}
	return items, err
}

// recorder writes one push into the history. It makes no record of a push that does nothing.
type recorder struct {
	repo    *Repo
	objects *objects
	// sent is what the push sets out to send.
	sent []Change

	mu   sync.Mutex
	name string
	size int64
	// failure is the first thing that could not be recorded. It stops no push, since the source has been changed by then.
	failure error
}

func (h *recorder) open() error {
	names, err := h.repo.recordFiles("history")
	if err != nil {
		return err
	}
	if len(names) > 0 && h.resumes(names[0]) {
		data, err := wholeLines(h.repo.State, names[0])
		if err == nil {
			h.name, h.size = names[0], int64(len(data))
		}
		return err
	}
	number := 0
	if len(names) > 0 {
		number, _ = strconv.Atoi(path.Base(names[0]))
	}
	header, err := jsonLine(h.repo.newRecord(historyVersion, "", h.repo.MessageFor(h.sent)))
	if err != nil {
		return err
	}
	name := fmt.Sprintf("history/%08d", number+1)
	if err := h.repo.State.Write(name, header); err != nil {
		return err
	}
	h.name, h.size = name, int64(len(header))
	_, err = h.repo.State.Append("open", nil)
	return errors.Join(err, h.repo.DropMessages(h.sent, nil))
}

// resumes reports whether this push adds to the record of one that was cut short.
func (h *recorder) resumes(name string) bool {
	if !h.repo.WasCut() {
		return false
	}
	record, _ := h.repo.readRecord(name, historyVersion) // If it cannot be read, the push gets its own.
	return record.Version == historyVersion && (h.repo.Host || record.Author == h.repo.namedAuthor())
}

func (h *recorder) add(c Change, job *publish.Job, result publish.Result) {
	item := Item{
		Action: job.Action, ID: cmp.Or(result.ID, job.ID), Scope: job.Scope, Dir: job.Dir, Path: job.Path, OldPath: c.OldPath,
		Origin: job.Origin, NotKept: result.NotKept || max(len(result.Before), len(result.After)) > publish.MaxKept,
	}
	switch {
	case job.Action == Create:
		item.Path = path.Join(path.Dir(job.Path), result.Name)
	case job.Action == Edit: // The file is where it was.
	case path.IsAbs(job.ID) || kb.IsPathID(job.ID):
		item.From = job.ID
	case c.FirstName != "" && job.Place.Name != c.FirstName:
		// OldPath may not end in the original name: an interrupted push may have
		// renamed the file already, or made another of its title, which gives it a ~tag.
		item.OldPath = path.Join(path.Dir(c.OldPath), c.FirstName)
	}
	var unkept error
	keep := func(data []byte) (name draft.Blob) {
		if len(data) > 0 && !item.NotKept {
			name, unkept = h.objects.put(data)
			item.NotKept = unkept != nil
		}
		return name
	}
	item.BeforeObject = keep(result.Before)
	item.AfterObject = keep(result.After)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = cmp.Or(h.failure, h.write(item), unkept)
}

func (h *recorder) write(item Item) error {
	line, err := jsonLine(item)
	if err == nil && h.name == "" {
		err = h.open()
	}
	if err == nil {
		err = h.repo.State.AppendAt(h.name, h.size, line)
	}
	if err == nil {
		h.size += int64(len(line))
	}
	return err
}

// finish makes the record durable, and closes it unless the push was interrupted.
func (h *recorder) finish(interrupted bool) {
	if h.name != "" {
		h.failure = cmp.Or(h.failure, h.objects.sync(h.name), h.objects.evict(), h.repo.expireOld())
	}
	if !interrupted {
		h.failure = cmp.Or(h.failure, h.repo.State.Remove("open"))
	}
	if h.failure != nil {
		h.repo.warn(publish.WithoutPath("the history has not kept all of this push, so a revert may leave some out", h.failure))
	}
}

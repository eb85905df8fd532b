package readlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"lx/internal/base/atomicfile"
)

const (
	// keptFor is how long a reader is remembered after its last look at a file.
	keptFor = 30 * 24 * time.Hour

	shards = 64
	// A file of events that passes maxShard is cut to half of that or less.
	maxShard = 512 << 10
	// maxTexts bounds the copies on disk.
	maxTexts = 256 << 20
)

func shardOf(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) % shards }

func shardPath(dir string, shard uint32) string {
	return filepath.Join(dir, fmt.Sprintf("1-%02x", shard))
}

// stored returns the events of a file that are on disk.
func (l *Log) stored(id string) []event {
	dir, _, err := l.locate()
	if err != nil {
		return nil
	}
	data, _ := atomicfile.ReadFile(shardPath(dir, shardOf(id))) // There is none before the first read.
	return eventsOf(id, data)
}

// storedIDs returns each file that has an event on disk.
func (l *Log) storedIDs() (ids []string) {
	dir, _, err := l.locate()
	if err != nil {
		return nil
	}
	for shard := range uint32(shards) {
		data, _ := atomicfile.ReadFile(shardPath(dir, shard))
		for line := range bytes.Lines(data) {
			if e, ok := parseEvent(string(line)); ok {
				ids = append(ids, e.id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// eventsOf returns the events of one file among some lines.
func eventsOf(id string, data []byte) (events []event) {
	prefix, oldest := appendQuoted(nil, id), time.Now().Add(-keptFor).Unix()
	for line := range bytes.Lines(data) {
		if !bytes.HasPrefix(line, prefix) {
			continue
		}
		if e, ok := parseEvent(string(line)); ok && e.time >= oldest {
			events = append(events, e)
		}
	}
	return events
}

func (l *Log) storedText(sum string) ([]byte, bool) {
	_, dir, err := l.locate()
	if err != nil {
		return nil, false
	}
	text, err := atomicfile.ReadFile(filepath.Join(dir, sum))
	return text, err == nil && Sum(text) == sum
}

// Flush stores what has been noted. It syncs nothing, and a failure is no reason to fail a read.
func (l *Log) Flush() error {
	if l == nil {
		return nil
	}
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	if len(l.pending) == 0 && l.lineBytes == 0 {
		l.mu.Unlock()
		return nil
	}
	l.dropUnnamedCopies()
	pending, copies, lines := l.pending, l.copies, l.lines
	l.lines, l.lineBytes = [shards][]byte{}, 0
	l.pending, l.copies, l.copiedBytes = map[string][]event{}, map[string][]byte{}, 0
	l.mu.Unlock()
	events, texts, err := l.locate()
	if err != nil {
		return err
	}
	return errors.Join(storeTexts(texts, copies), storeEvents(events, lines, pending))
}

func storeEvents(dir string, lines [shards][]byte, pending map[string][]event) error {
	for id, events := range pending {
		shard := shardOf(id)
		for _, e := range events {
			lines[shard] = e.appendTo(lines[shard])
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	err := lock.Lock()
	defer lock.Close()
	for shard, text := range lines {
		if err == nil && len(text) > 0 {
			err = appendEvents(shardPath(dir, uint32(shard)), text)
		}
	}
	return err
}

func appendEvents(name string, lines []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// The empty line ends one that a crash or a full disk has cut short.
	_, err = file.Write(append([]byte("\n"), lines...))
	info, statErr := file.Stat()
	if err = cmp.Or(err, statErr, file.Close()); err != nil || info.Size() <= maxShard {
		return err
	}
	return shorten(name)
}

// shorten keeps the memories that have a copy before those that have none, and of each kind the latest.
func shorten(name string) error {
	data, err := atomicfile.ReadFile(name)
	if err != nil {
		return err
	}
	byID, lastLine := map[string][]event{}, map[string]string{}
	for line := range strings.Lines(string(data)) {
		quotedID, _, _ := strings.Cut(line, "\t")
		if lastLine[quotedID] == line {
			continue
		}
		lastLine[quotedID] = line
		if e, ok := parseEvent(line); ok {
			byID[e.id] = append(byID[e.id], e)
		}
	}
	var withCopy, without [][]event
	for id, events := range byID {
		for reader, memory := range replay(events) {
			switch {
			case time.Since(time.Unix(memory.time, 0)) > keptFor:
			case memory.Last.Copied:
				withCopy = append(withCopy, memory.events(id, reader))
			default:
				without = append(without, memory.events(id, reader))
			}
		}
	}
	var kept []byte
	for _, memories := range [][][]event{withCopy, without} {
		slices.SortFunc(memories, func(a, b []event) int { return cmp.Compare(b[0].time, a[0].time) })
		for i := 0; i < len(memories) && len(kept) < maxShard/2; i++ {
			for _, e := range memories[i] {
				kept = e.appendTo(kept)
			}
		}
	}
	return atomicfile.Fill(name, atomicfile.Bytes(kept))
}

func storeTexts(dir string, copies map[string][]byte) error {
	added, now := false, time.Now()
	for sum, text := range copies {
		name := filepath.Join(dir, sum)
		if os.Chtimes(name, now, now) == nil {
			continue
		}
		if err := atomicfile.Fill(name, atomicfile.Bytes(text)); err != nil {
			return err
		}
		added = true
	}
	if !added {
		return nil
	}
	return pruneTexts(dir)
}

// pruneTexts removes the copies that were used longest ago. It looks only once an hour, as it lists them all.
func pruneTexts(dir string) error {
	marker := filepath.Join(dir, "pruned")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Abs() < time.Hour {
		return nil
	}
	entries, err := os.ReadDir(dir)
	var texts []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			texts = append(texts, info)
		}
	}
	slices.SortFunc(texts, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, text := range texts {
		total += text.Size()
		if total > maxTexts || time.Since(text.ModTime()) > keptFor {
			os.Remove(filepath.Join(dir, text.Name()))
		}
	}
	return errors.Join(err, atomicfile.Fill(marker, atomicfile.Bytes(nil)))
}

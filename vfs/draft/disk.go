package draft

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"lx/internal/atomicfile"
)

const headerStart = "lx-drafts 1 "

// OnDisk returns the set kept in the directory that locate names. That is first
// called when the drafts are needed, and nothing is created until one is saved.
func OnDisk(locate func() (dir string, err error)) *Set {
	return newSet(&diskStorage{locate: locate, unsynced: map[string]bool{}})
}

type diskStorage struct {
	locate func() (string, error)
	dir    string
	// header, read and lines describe the part of the log that has been applied.
	header   []byte
	read     int64
	lines    int
	unsynced map[string]bool
}

func (d *diskStorage) find() (err error) {
	if d.dir == "" {
		d.dir, err = d.locate()
	}
	return err
}

func (d *diskStorage) logPath() string           { return filepath.Join(d.dir, "log") }
func (d *diskStorage) blobPath(blob Blob) string { return filepath.Join(d.dir, "blobs", string(blob)) }

// failed words a host error so that it cannot pass for one about a script's own file.
func (d *diskStorage) failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s drafts: %s", doing, err.Error())
}

func (d *diskStorage) lock() (func(), error) {
	if err := d.find(); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(d.dir, "lock"))
	err := os.MkdirAll(d.dir, 0o700)
	if err == nil {
		err = lock.Lock()
	}
	return func() { lock.Close() }, d.failed("save", err)
}

func (d *diskStorage) news() (log []transaction, fromStart bool, err error) {
	if err := d.find(); err != nil {
		return nil, false, err
	}
	data, fromStart, err := atomicfile.Tail(d.logPath(), d.header, d.read)
	if err != nil {
		return nil, false, d.failed("read", err)
	}
	header, read, lines := d.header, d.read, d.lines
	if fromStart {
		header = bytes.Clone(data[:bytes.IndexByte(data, '\n')+1])
		if len(data) > 0 && !bytes.HasPrefix(header, []byte(headerStart)) {
			return nil, false, fmt.Errorf("%s is damaged, or was written by a later lx", d.logPath())
		}
		data, read, lines = data[len(header):], int64(len(header)), 0
	}
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		t, ok := decodeLine(line)
		if lines++; !ok {
			return nil, false, fmt.Errorf("line %d of %s is damaged; remove that line to go on without the change that it held", lines+1, d.logPath())
		}
		log, read = append(log, t), read+int64(len(line))
	}
	d.header, d.read, d.lines = header, read, lines
	return log, fromStart, nil
}

func checksum(body []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) }

func decodeLine(line []byte) (t transaction, ok bool) {
	sum, body, _ := bytes.Cut(line[:len(line)-1], []byte(" "))
	ok = string(sum) == checksum(body) && json.Unmarshal(body, &t) == nil
	return t, ok
}

func encodeLine(t transaction) ([]byte, error) {
	body, err := json.Marshal(t)
	return fmt.Appendf(nil, "%s %s\n", checksum(body), body), err
}

// restart replaces the log with one that holds only live.
func (d *diskStorage) restart(live []Draft) error {
	header := []byte(headerStart + rand.Text() + "\n")
	log := bytes.Clone(header)
	for i := range live {
		line, err := encodeLine(transaction{Put: live[i : i+1]})
		if err != nil {
			return err
		}
		log = append(log, line...)
	}
	if err := atomicfile.Write(d.logPath(), log); err != nil {
		return err
	}
	d.header, d.read, d.lines = header, int64(len(log)), len(live)
	return nil
}

func (d *diskStorage) append(t transaction) error {
	line, err := encodeLine(t)
	if err == nil && len(d.header) == 0 {
		err = d.restart(nil)
	}
	if err == nil {
		err = atomicfile.AppendAt(d.logPath(), d.read, line)
	}
	if err != nil {
		return d.failed("save", err)
	}
	d.read += int64(len(line))
	d.lines++
	d.unsynced[d.logPath()] = true
	return nil
}

func (d *diskStorage) settle(unused []Blob, live *Set) error {
	for _, blob := range unused {
		delete(d.unsynced, d.blobPath(blob))
	}
	if err := atomicfile.Sync(slices.Collect(maps.Keys(d.unsynced))...); err != nil {
		return d.failed("save", err)
	}
	clear(d.unsynced)
	for _, blob := range unused {
		os.Remove(d.blobPath(blob))
	}
	count, _ := live.State()
	if count == 0 {
		os.RemoveAll(d.blobPath("")) // With whatever a killed process left there.
	}
	if d.lines > 2*count+16 {
		return d.failed("save", d.restart(live.All()))
	}
	return nil
}

func (d *diskStorage) writeBlob(blob Blob, data []byte) error {
	d.unsynced[d.blobPath(blob)] = true
	return d.failed("save", atomicfile.Fill(d.blobPath(blob), atomicfile.Bytes(data)))
}

func (d *diskStorage) readBlob(blob Blob) ([]byte, error) {
	data, err := os.ReadFile(d.blobPath(blob))
	if err == nil && BlobOf(data) != blob {
		err = fmt.Errorf("%s is damaged", d.blobPath(blob))
	}
	return data, d.failed("read", err)
}

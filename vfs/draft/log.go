package draft

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"lx/internal/base/state"
)

const (
	headerStart         = "lx-drafts 2 "
	version1HeaderStart = "lx-drafts 1 "
	tablePrefix         = "table-"

	// maxLogAtRest bounds what every lx call must parse, and maxLog what a running script lets pile up.
	maxLogAtRest = 16 << 10
	maxLog       = 1 << 20
	// maxUntabled is the most drafts that are kept in the log itself.
	maxUntabled = 8
)

// logState describes the part of the log that has been applied.
type logState struct {
	header []byte
	size   int64
	lines  int
	// tableSize is the size of the table that the log starts from, or 0.
	tableSize int64
}

func checksum(body []byte) (digits [8]byte) {
	hex.Encode(digits[:], binary.BigEndian.AppendUint32(make([]byte, 0, 4), crc32.ChecksumIEEE(body)))
	return digits
}

// appendChecked adds a line that starts with the checksum of its body.
func appendChecked(to, body []byte) []byte {
	sum := checksum(body)
	return append(append(append(append(to, sum[:]...), ' '), body...), '\n')
}

// checked returns the body of such a line, which is given without its newline.
func checked(line []byte) (body []byte, ok bool) {
	sum, body, _ := bytes.Cut(line, []byte(" "))
	want := checksum(body)
	return body, bytes.Equal(sum, want[:])
}

func appendLine(to []byte, t transaction) ([]byte, error) {
	body, err := json.Marshal(t)
	return appendChecked(to, body), err
}

func (d *lasting) news() (start *index, log []transaction, err error) {
	if err := d.find(); err != nil {
		return nil, nil, err
	}
	for missing := ""; ; {
		at, log, fromStart, err := d.readLog()
		if err != nil {
			return nil, nil, err
		}
		if fromStart {
			start = newIndex(nil, Totals{})
		}
		if fromStart && len(log) > 0 && log[0].Table != nil {
			info := log[0].Table
			t, err := openTable(d.store, *info)
			if errors.Is(err, fs.ErrNotExist) && missing != info.Name {
				missing = info.Name // Another process may just have replaced the log and its table.
				continue
			} else if errors.Is(err, state.ErrUnavailable) {
				return nil, nil, failed("read", err)
			} else if err != nil {
				return nil, nil, errDamagedTable
			}
			start, at.tableSize = newIndex(t, info.Totals), info.Size
		}
		d.log = at
		return start, log, nil
	}
}

// logName says enough for a person to find the log, and tells a script nothing of the host.
func (d *lasting) logName() string {
	dir := d.store.Name()
	return "lx's state file .../" + path.Join(path.Base(path.Dir(dir)), path.Base(dir), "log")
}

// readLog returns the transactions that follow d.log, or all of them if the log has been replaced.
func (d *lasting) readLog() (at logState, log []transaction, fromStart bool, err error) {
	at = d.log
	data, fromStart, err := d.store.Tail("log", at.header, at.size)
	if err != nil {
		return at, nil, false, failed("read", err)
	}
	if fromStart {
		header := bytes.Clone(data[:bytes.IndexByte(data, '\n')+1])
		if len(data) > 0 && !bytes.HasPrefix(header, []byte(headerStart)) && !bytes.HasPrefix(header, []byte(version1HeaderStart)) {
			return at, nil, false, fmt.Errorf("%s is damaged, or was written by a later lx", d.logName())
		}
		data, at = data[len(header):], logState{header: header, size: int64(len(header))}
	}
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		at.lines++
		var t transaction
		if body, ok := checked(line[:len(line)-1]); !ok || json.Unmarshal(body, &t) != nil {
			return at, nil, false, fmt.Errorf("line %d of %s is damaged; remove that line to go on without the change that it held", at.lines+1, d.logName())
		}
		log = append(log, t)
		at.size += int64(len(line))
	}
	return at, log, fromStart, nil
}

func (d *lasting) append(t transaction, live *index) error {
	line, err := appendLine(nil, t)
	// Version 1 can say that drafts are dropped, which must work even with no room for a new log.
	if err == nil && (len(d.log.header) == 0 || len(t.Put) > 0 && !bytes.HasPrefix(d.log.header, []byte(headerStart))) {
		d.log, err = d.replaceLog(linesOf(live))
	}
	if err == nil {
		err = d.store.AppendAt("log", d.log.size, line)
	}
	if err != nil {
		return failed("save", err)
	}
	d.log.size += int64(len(line))
	d.log.lines++
	d.unsynced["log"] = true
	return nil
}

func (d *lasting) isLong(atRest bool) bool {
	if atRest {
		return d.log.size > maxLogAtRest
	}
	return d.log.size > maxLog+d.log.tableSize // So all the tables of a long script cost twice its last.
}

func linesOf(live *index) (log []transaction) {
	for _, draft := range live.all() {
		log = append(log, transaction{Put: []Draft{draft}})
	}
	return log
}

func (d *lasting) replaceLog(log []transaction) (at logState, err error) {
	header := []byte(headerStart + rand.Text() + "\n")
	text := bytes.Clone(header)
	for _, t := range log {
		if text, err = appendLine(text, t); err != nil {
			return d.log, err
		}
	}
	if err := d.store.Write("log", text); err != nil {
		return d.log, err
	}
	return logState{header: header, size: int64(len(text)), lines: len(log)}, nil
}

func (d *lasting) shorten(live *index) (err error) {
	var log []transaction
	var info tableInfo
	if live.totals.Drafts <= maxUntabled {
		log, err = linesOf(live), live.table.err()
	} else {
		info, err = d.writeTable(live)
		log = []transaction{{Table: &info}}
	}
	if err == nil {
		_, err = d.replaceLog(log)
	}
	if err != nil {
		// Over a network, the log may have been replaced all the same.
		if info.Name != "" && !errors.Is(err, state.ErrUnavailable) {
			_ = d.store.Remove(info.Name)
		}
		return err
	}
	// The old table may go only once no power cut can bring back the log that names it.
	if err := d.store.Sync("."); err != nil {
		return err
	}
	d.store.Tidy(time.Now())
	names, err := d.store.List()
	for _, name := range names {
		if name != info.Name && strings.HasPrefix(name, tablePrefix) {
			_ = d.store.Remove(name) // Windows refuses while it is mapped, and then a later turn does it.
		}
	}
	return err
}

func (d *lasting) writeTable(live *index) (tableInfo, error) {
	info := tableInfo{Name: tablePrefix + rand.Text(), Totals: live.totals}
	changes, err := live.changes()
	if err != nil {
		return info, err
	}
	info.Size, err = d.store.Fill(info.Name, func(out io.Writer) error {
		return live.table.writeWith(changes, bufio.NewWriterSize(out, 256<<10))
	}, true)
	return info, err
}

package store

import (
	"hash/crc32"
	"time"
)

type kind byte

// The kinds of record. Unless said otherwise the key is a row's ID.
const (
	// kindListing is a directory's rows; see Listing.
	kindListing kind = 'L'
	// kindChecked is the i64 time at which a listing was fetched or invalidated, and a byte that is 1 if fetched.
	kindChecked kind = 'C'
	// kindText is an i64 version, the i64 time fetched, a byte that is 1 if settled, and the text.
	kindText kind = 'T'
	// kindEdited is an i64 version, later than the one in the row, and who made it.
	kindEdited kind = 'E'
	// kindEarlier is the i64 time at which a text was replaced, the i64 time at which it was fetched, and the text.
	kindEarlier kind = 'B'
	// kindAside is the i64 time at which a text that is no longer served was fetched, and the text.
	kindAside kind = 'A'
	// kindEvent is an i64 time, a u16 length and the ID of a listing, and the caller's bytes.
	kindEvent kind = 'V'
	// kindNote is bytes that the caller gives a meaning.
	kindNote kind = 'N'

	// The catalog alone has these, which it derives from the others.

	// kindLinks is a listing's u32 number in the tree, and two u32 for each row. A current, settled
	// text has its document number and the Unix time at which it was fetched. A directory has
	// one more than its listing's number, and 0. Any other row, and a hidden one, which no
	// search may pass over, has two zeros.
	kindLinks kind = 'K'
	// kindTree, with no key, has a node for each listing, in the order of a walk.
	kindTree kind = 'R'
	// kindOwners, with no key, has for each document a u32: one more than the number of the listing that links to it, or 0.
	kindOwners kind = 'O'
	// kindParent is the u32 number of a row, and the ID of the listing that holds it.
	kindParent kind = 'P'
	// kindSegments, with no key, is the segments' file names, oldest first, a line each.
	kindSegments kind = 'S'
)

type key struct {
	kind kind
	id   string
}

// record is a key with its value. An empty value erases the key.
type record struct {
	key
	value []byte
}

const recordHead = 7

func (k key) appendHead(to []byte, valueLength int) []byte {
	to = le.AppendUint16(append(to, byte(k.kind)), uint16(len(k.id)))
	return append(appendU32(to, valueLength), k.id...)
}

// recordAt returns the parts of the record at an offset, and where the next starts.
func recordAt(records span, at int) (k kind, id []byte, value span, next int, ok bool) {
	head, ok := records.read(at, at+recordHead)
	if !ok {
		return 0, nil, span{}, 0, false
	}
	idEnd := at + recordHead + int(le.Uint16(head[1:]))
	next = idEnd + u32(head[3:], 0)
	if id, ok = records.read(at+recordHead, idEnd); !ok || next > records.len() {
		return 0, nil, span{}, 0, false
	}
	return kind(head[0]), id, records.cut(idEnd, next), next, true
}

func (r record) appendToLog(log []byte) []byte {
	start := len(log)
	log = append(r.appendHead(log, len(r.value)), r.value...)
	return le.AppendUint32(log, crc32.ChecksumIEEE(log[start:]))
}

// readLog returns the whole records at the start of log, and how many bytes they take.
func readLog(log []byte) (records []record, length int) {
	for {
		k, id, value, next, ok := recordAt(span{unchecked: log}, length)
		if !ok || next+4 > len(log) || le.Uint32(log[next:]) != crc32.ChecksumIEEE(log[length:next]) {
			return records, length
		}
		records, length = append(records, record{key{k, string(id)}, value.unchecked}), next+4
	}
}

func appendTime(to []byte, t time.Time) []byte {
	if t.IsZero() {
		return le.AppendUint64(to, 0)
	}
	return le.AppendUint64(to, uint64(t.UnixNano()))
}

func timeAt(data []byte) time.Time {
	if nanos := int64(le.Uint64(data)); nanos != 0 {
		return time.Unix(0, nanos)
	}
	return time.Time{}
}

func appendBool(to []byte, value bool) []byte {
	if value {
		return append(to, 1)
	}
	return append(to, 0)
}

package folder

import (
	"encoding/binary"
	"hash/fnv"
	"io/fs"
	"strconv"
	"time"

	"lx/kb/internal/store"
)

// The store has a listing for each directory that is indexed, and one under
// rootID whose only row is the folder itself. A row's Version is no time, but
// the file's signature. Its ID is empty if the file is not indexed, and else its
// path. That of a directory ends with its signature, so that no listing can be
// taken for that of another version.

const rootID = "/"

// A row's flags are its type.
const (
	regularFile byte = iota
	directory
	symbolicLink
	specialFile
	// indexed is added for a row that has an ID.
	indexed byte = 4
)

func flagsOf(mode fs.FileMode) byte {
	switch {
	case mode.IsRegular():
		return regularFile
	case mode.IsDir():
		return directory
	case mode&fs.ModeSymlink != 0:
		return symbolicLink
	}
	return specialFile
}

func modeOf(flags byte) fs.FileMode {
	return [...]fs.FileMode{0, fs.ModeDir, fs.ModeSymlink, fs.ModeIrregular}[flags&^indexed]
}

// status is what the system knows of a file without reading it. Programs can set the modified time, but not the changed one.
type status struct{ size, modified, changed, inode int64 }

// signature differs once a file has been written, replaced or had its permissions changed.
func (s status) signature() time.Time {
	var fields [32]byte
	for i, field := range [...]int64{s.size, s.modified, s.changed, s.inode} {
		binary.LittleEndian.PutUint64(fields[8*i:], uint64(field))
	}
	hash := fnv.New64a()
	hash.Write(fields[:])
	return time.Unix(0, int64(hash.Sum64()>>1|1))
}

// indexedRow is the row of an indexed file or directory, at a path that starts with a slash.
func indexedRow(path, name string, flags byte, version time.Time, size int64) store.Row {
	row := store.Row{Name: name, ID: path[1:], Version: version, Flags: flags | indexed, Detail: binary.AppendVarint(nil, size)}
	if flags == directory {
		row.ID = "." + path + "/" + strconv.FormatInt(version.UnixNano(), 36)
	}
	return row
}

func sizeOf(row store.Row) int {
	size, _ := binary.Varint(row.Detail)
	return int(size)
}

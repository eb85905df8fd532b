package kb

import (
	"encoding/binary"
	"time"

	"lx/kb/internal/store"
)

// A row's flags are its FileType, its Kind above that, and then these.
const (
	flagHasChildren = 1 << 4
	// flagOpaque marks the bytes of an attachment that is not text.
	flagOpaque = 1 << 5
)

func fileTypeOf(flags byte) FileType { return FileType(flags & 3) }
func kindOf(flags byte) Kind         { return Kind(flags >> 2 & 3) }

// row is how the cache keeps a file. Its detail is a varint creation time and
// seven strings, each after its length. The parent is the listing that holds it.
func (f namedEntry) row() store.Row {
	e := f.entry
	row := store.Row{Name: f.name, ID: FileID(e.ID, f.fileType), Version: e.EditedAt, Flags: byte(f.fileType) | byte(e.Kind)<<2}
	if e.HasChildren {
		row.Flags |= flagHasChildren
	}
	if f.fileType == BytesFile && !e.holdsText() {
		row.Flags |= flagOpaque
	}
	row.Detail = binary.AppendVarint(nil, e.CreatedAt.Unix())
	for _, field := range []string{e.Type, e.Name, e.Extension, e.Target, e.SpaceID, e.Owner, e.Editor} {
		row.Detail = append(binary.AppendUvarint(row.Detail, uint64(len(field))), field...)
	}
	return row
}

func rowsOf(entries []Entry) []store.Row {
	named := nameAll(entries)
	rows := make([]store.Row, len(named))
	for i, fileType := range named {
		rows[i] = fileType.row()
	}
	return rows
}

func entryOf(row store.Row, parentID string) Entry {
	e := Entry{ID: row.ID, Kind: kindOf(row.Flags), ParentID: parentID, HasChildren: row.Flags&flagHasChildren != 0, EditedAt: row.Version}
	e.ID = e.ID[:len(e.ID)-len(FileID("", fileTypeOf(row.Flags)))]
	created, size := binary.Varint(row.Detail)
	e.CreatedAt = time.Unix(created, 0)
	detail, at := string(row.Detail), size
	for _, field := range []*string{&e.Type, &e.Name, &e.Extension, &e.Target, &e.SpaceID, &e.Owner, &e.Editor} {
		length, size := binary.Uvarint(row.Detail[at:])
		at += size + int(length)
		*field = detail[at-int(length) : at]
	}
	return e
}

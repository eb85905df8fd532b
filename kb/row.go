package kb

import (
	"encoding/binary"
	"time"

	"lx/kb/internal/store"
)

// A row's flags are its Face, its Kind above that, and then these.
const (
	flagHasChildren = 1 << 4
	// flagOpaque marks the bytes of an attachment that is not text.
	flagOpaque = 1 << 5
)

func faceOf(flags byte) Face { return Face(flags & 3) }
func kindOf(flags byte) Kind { return Kind(flags >> 2 & 3) }

// row is how the cache keeps a face. Its detail is a varint creation time and
// five strings, each after its length. The parent is the listing that holds it.
func (f namedFace) row() store.Row {
	e := f.entry
	row := store.Row{Name: f.name, ID: FileID(e.ID, f.face), Version: e.EditedAt, Flags: byte(f.face) | byte(e.Kind)<<2}
	if e.HasChildren {
		row.Flags |= flagHasChildren
	}
	if f.face == FaceBytes && !e.holdsText() {
		row.Flags |= flagOpaque
	}
	row.Detail = binary.AppendVarint(nil, e.CreatedAt.Unix())
	for _, field := range []string{e.Type, e.Name, e.Extension, e.Target, e.SpaceID} {
		row.Detail = append(binary.AppendUvarint(row.Detail, uint64(len(field))), field...)
	}
	return row
}

func rowsOf(entries []Entry) []store.Row {
	named := nameAll(entries)
	rows := make([]store.Row, len(named))
	for i, face := range named {
		rows[i] = face.row()
	}
	return rows
}

func entryOf(row store.Row, parentID string) Entry {
	e := Entry{ID: row.ID, Kind: kindOf(row.Flags), ParentID: parentID, HasChildren: row.Flags&flagHasChildren != 0, EditedAt: row.Version}
	e.ID = e.ID[:len(e.ID)-len(FileID("", faceOf(row.Flags)))]
	created, size := binary.Varint(row.Detail)
	e.CreatedAt = time.Unix(created, 0)
	detail, at := string(row.Detail), size
	for _, field := range []*string{&e.Type, &e.Name, &e.Extension, &e.Target, &e.SpaceID} {
		length, size := binary.Uvarint(row.Detail[at:])
		at += size + int(length)
		*field = detail[at-int(length) : at]
	}
	return e
}

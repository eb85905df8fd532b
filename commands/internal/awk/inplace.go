package awk

import (
	"bytes"
	"cmp"

	"github.com/spf13/afero"

	"lx/commands/internal/inplace"
	"lx/vfs"
)

// edit is the new text of a file under -i inplace. The file changes only when that is whole.
type edit struct {
	name string
	// old is the file as it was read.
	old []byte
	spool
}

func (m *machine) startEdit(name string) {
	if enable := m.globals["inplace::enable"]; enable != nil && enable.kind > kindUnassigned && !enable.isTrue() {
		return
	}
	if name == "-" {
		m.warnf("inplace::begin: disabling in-place editing for invalid FILENAME `-'")
		return
	}
	in := m.main.reader.in
	old := in.All()
	if in.Err() != nil {
		return // Closing the file reports it.
	}
	in.Close()
	m.main.reader.in = new(m.call.InputOf(name, old))
	m.main.editing = &edit{name: name, old: old, spool: spool{m: m}}
}

func (m *machine) finishEdit() {
	edit := m.main.editing
	if edit == nil {
		return
	}
	m.main.editing = nil
	defer m.call.EndTurn()
	defer edit.discard()
	suffix := cmp.Or(m.toText(m.global("inplace::suffix").value), m.toText(m.global("INPLACE_SUFFIX").value))
	if err := edit.save(m.call.FS, suffix); err != nil {
		m.fatalf("cannot edit `%s' in place: %s", edit.name, vfs.Reason(err))
	}
}

// save writes into the file itself, since renaming another over it would replace the page and not edit it.
func (e *edit) save(view *vfs.View, backupSuffix string) error {
	if backupSuffix != "" {
		if err := afero.WriteFile(view, e.name+backupSuffix, e.old, 0o666); err != nil {
			return err
		}
	}
	if bytes.Equal(e.old, e.data) {
		return nil
	}
	return inplace.ForceEdit(view, e.name, e.old, e.data)
}

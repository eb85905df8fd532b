package stream

import (
	"errors"
	"slices"
)

// Table is the descriptors of one shell. The zero Table has none open.
type Table struct{ entries []descriptor }

type descriptor struct {
	number int
	file   *File
}

// Get returns the file of a descriptor, or nil.
func (t *Table) Get(number int) *File {
	for _, entry := range t.entries {
		if entry.number == number {
			return entry.file
		}
	}
	return nil
}

// Swap points a descriptor at file, which may be nil, and returns its old
// file. The table takes over the caller's use of the one, and hands back its own of the other.
func (t *Table) Swap(number int, file *File) (old *File) {
	for i := range t.entries {
		if t.entries[i].number == number {
			old, t.entries[i].file = t.entries[i].file, file
			if file == nil {
				t.entries = slices.Delete(t.entries, i, i+1)
			}
			return old
		}
	}
	if file != nil {
		t.entries = append(t.entries, descriptor{number, file})
	}
	return nil
}

// Free returns the first unused descriptor, counting from start by step.
func (t *Table) Free(start, step int) int {
	for t.Get(start) != nil {
		start += step
	}
	return start
}

// numbers returns the open descriptors.
func (t *Table) numbers() []int {
	numbers := make([]int, len(t.entries))
	for i, entry := range t.entries {
		numbers[i] = entry.number
	}
	return numbers
}

// Fork returns a copy for a subshell.
func (t *Table) Fork() Table {
	for _, entry := range t.entries {
		entry.file.Retain()
	}
	return Table{slices.Clone(t.entries)}
}

// Close closes every descriptor.
func (t *Table) Close() (err error) {
	for _, entry := range t.entries {
		err = errors.Join(err, entry.file.Close())
	}
	t.entries = nil
	return err
}

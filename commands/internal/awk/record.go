package awk

import "slices"

// record is $0 and its fields. It is split only as far as the program looks,
// and joined again only when $0 is read.
type record struct {
	text string
	// assigned is $0 when a program has given it a value that is not plain input.
	assigned value
	spans    []span
	// complete says that spans has every field.
	complete bool
	// values replaces spans once a field has been assigned.
	values []value
	edited bool
	// stale says that text lags behind values.
	stale bool
	// splitter is for this record. A change to FS reaches only the next.
	splitter, nextSplitter *splitter
	// governor is which of FS, FPAT and FIELDWIDTHS was set last.
	governor string
	joiner   string
}

func (m *machine) setRecord(line string) {
	r := &m.record
	r.text, r.spans, r.splitter = line, r.spans[:0], r.nextSplitter
	r.complete, r.edited, r.stale, r.assigned.kind = false, false, false, kindUntyped
}

func (m *machine) wholeRecord() string {
	if m.record.stale {
		m.joinFields()
	}
	return m.record.text
}

func (m *machine) joinFields() {
	r, start, buffer := &m.record, len(m.buffer), m.buffer
	for i := range r.values {
		if i > 0 {
			buffer = m.grow(buffer, r.joiner)
		}
		buffer = m.appendValue(buffer, r.values[i], m.convfmt)
	}
	m.buffer = buffer
	r.text, r.stale, r.assigned.kind = m.takeBuffer(start), false, kindString
}

func (m *machine) splitRecord(wanted int) {
	if r := &m.record; !r.complete {
		r.spans, r.complete = m.split(r.splitter, r.text, r.spans, wanted)
	}
}

func (m *machine) field(index int) value {
	r := &m.record
	switch {
	case index == 0:
		if line := m.wholeRecord(); r.assigned.kind == kindString {
			return text(line)
		} else if r.assigned.kind == kindNumber {
			return r.assigned
		}
		return input(r.text)
	case index < 0:
		m.fatalf("attempt to access field %d", index)
	case r.edited:
		if index <= len(r.values) {
			return r.values[index-1]
		}
		return text("")
	case index > len(r.spans):
		if m.splitRecord(index); index > len(r.spans) {
			return text("")
		}
	}
	return input(r.spans[index-1].of(r.text))
}

func (m *machine) fieldCount() int {
	if m.record.edited {
		return len(m.record.values)
	}
	m.splitRecord(allFields)
	return len(m.record.spans)
}

// reachField makes sure that a field exists. That alone does not rebuild $0.
func (m *machine) reachField(index int) {
	if index > 0 && index > m.fieldCount() {
		stale := m.record.stale
		m.setFieldCount(index)
		m.record.stale = stale
	}
}

func (m *machine) setField(index int, v value) {
	switch {
	case index < 0:
		m.fatalf("attempt to access field %d", index)
	case index == 0:
		m.setRecord(m.toText(v))
		m.record.assigned = v
	default:
		m.setFieldCount(max(index, m.fieldCount()))
		m.record.values[index-1] = v
	}
}

func (m *machine) setFieldCount(count int) {
	r := &m.record
	if count < 0 {
		m.fatalf("NF set to negative value")
	}
	if !r.edited {
		m.splitRecord(allFields)
		r.values = slices.Grow(r.values[:0], len(r.spans))[:len(r.spans)]
		for i, field := range r.spans {
			r.values[i] = input(field.of(r.text))
		}
	}
	if count > cap(r.values) {
		m.charge(count * cellBytes)
	}
	for len(r.values) < count {
		r.values = append(r.values, text(""))
	}
	r.values, r.edited, r.stale = r.values[:count], true, true
}

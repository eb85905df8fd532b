package blockapi

import (
	"strconv"

	"lx/mdx"
)

// Encode writes a JSON array of blocks. Like the service, it leaves out fields
// that hold their zero value.
func Encode(list []Flat) []byte {
	e := &encoder{buf: make([]byte, 0, 256*len(list)+2)}
	e.array(len(list), func(i int) { e.block(list[i]) })
	return e.buf
}

// MarshalJSON writes one block.
func (f Flat) MarshalJSON() ([]byte, error) {
	var e encoder
	e.block(f)
	return e.buf, nil
}

// MarshalElements writes a text as an array of elements, as an update takes it.
func MarshalElements(t mdx.Text) []byte {
	var e encoder
	e.elements(t)
	return e.buf
}

// MarshalPayload writes the payload of a known type alone, as an update takes it.
func MarshalPayload(b *mdx.Block) []byte {
	var e encoder
	e.payload(b)
	return e.buf
}

// encoder writes every member with a leading comma, which endObject turns into
// the opening brace for the first.
type encoder struct{ buf []byte }

func (e *encoder) name(name string) {
	e.buf = append(append(append(e.buf, ',', '"'), name...), '"', ':')
}

func (e *encoder) endObject(start int, extra string) {
	if e.buf = append(e.buf, extra...); len(e.buf) == start {
		e.buf = append(e.buf, ',')
	}
	e.buf[start] = '{'
	e.buf = append(e.buf, '}')
}

func (e *encoder) array(n int, item func(i int)) {
	e.buf = append(e.buf, '[')
	for i := range n {
		if i > 0 {
			e.buf = append(e.buf, ',')
		}
		item(i)
	}
	e.buf = append(e.buf, ']')
}

func (e *encoder) optionalArray(name string, n int, item func(i int)) {
	if n > 0 {
		e.name(name)
		e.array(n, item)
	}
}

func (e *encoder) text(name, value string) {
	if name != "" && value != "" {
		e.name(name)
		e.buf = appendQuoted(e.buf, value)
	}
}

func (e *encoder) number(n float64) { e.buf = strconv.AppendFloat(e.buf, n, 'f', -1, 64) }

func (e *encoder) fields(fields []field) {
	for _, f := range fields {
		switch {
		case f.text != nil:
			e.text(f.name, *f.text)
		case f.flag != nil && *f.flag:
			e.name(f.name)
			e.buf = append(e.buf, "true"...)
		case f.count != nil && *f.count != 0:
			e.name(f.name)
			e.number(float64(*f.count))
		case f.number != nil && *f.number != 0:
			e.name(f.name)
			e.number(*f.number)
		}
	}
}

func (e *encoder) optionalObject(name string, fields []field, extra string) {
	before := len(e.buf)
	e.name(name)
	start := len(e.buf)
	if e.fields(fields); len(e.buf) == start && extra == "" {
		e.buf = e.buf[:before]
		return
	}
	e.endObject(start, extra)
}

func (e *encoder) block(f Flat) {
	start := len(e.buf)
	e.text("block_id", f.ID)
	e.text("block_type", string(f.Type))
	e.text("parent_id", f.ParentID)
	e.optionalArray("children", len(f.ChildIDs), func(i int) { e.buf = appendQuoted(e.buf, f.ChildIDs[i]) })
	if name := payloadName(f.Type); name != "" {
		e.name(name)
		e.payload(f.Block)
	}
	e.endObject(start, f.Extra.Outer)
}

func (e *encoder) payload(b *mdx.Block) {
	start := len(e.buf)
	if b.Type.HasElements() {
		e.name("elements")
		e.elements(b.Text)
	} else {
		e.plainText(b)
		e.fields(payloadFields(b))
	}
	if name := innerName(b.Type); name != "" {
		e.optionalObject(name, innerFields(b), b.Extra.Inner)
	}
	e.optionalArray("column_width", len(b.ColumnWidths), func(i int) { e.number(b.ColumnWidths[i]) })
	e.optionalArray("assignees", len(b.Assignees), func(i int) {
		start := len(e.buf)
		e.text("staff_id", b.Assignees[i].StaffID)
		e.endObject(start, b.Assignees[i].Extra)
	})
	e.endObject(start, b.Extra.Payload)
}

// plainText writes a task's name and a diagram's source even if they are empty, as the block schema requires them.
func (e *encoder) plainText(b *mdx.Block) {
	if b.Type == mdx.Task || b.Type == mdx.Mermaid || b.Type == mdx.PlantUML {
		e.name(plainName(b.Type))
		e.buf = appendQuoted(e.buf, b.Text.String())
		return
	}
	e.text(plainName(b.Type), b.Text.String())
}

func (e *encoder) elements(t mdx.Text) {
	e.array(len(t), func(i int) {
		start := len(e.buf)
		if t[i].Kind.Known() {
			e.elementPayload(&t[i])
		}
		e.endObject(start, t[i].Extra.Outer)
	})
}

func (e *encoder) elementPayload(s *mdx.Span) {
	if s.Kind == mdx.Run {
		e.name("text_run")
	} else {
		e.name(string(s.Kind))
	}
	start := len(e.buf)
	e.name(contentName(s.Kind))
	e.buf = appendQuoted(e.buf, s.Content)
	e.text("time", s.Time)
	if s.Style != (mdx.Style{}) || s.Extra.Inner != "" {
		e.optionalObject("text_style", styleFields(&s.Style), s.Extra.Inner)
	}
	e.endObject(start, s.Extra.Payload)
}

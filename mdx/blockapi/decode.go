package blockapi

import (
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"lx/mdx"
)

// Decode reads a JSON array of blocks. Any field may be missing, and a number
// or boolean may come as a string. The blocks keep no part of data.
func Decode(data []byte) ([]Flat, error) {
	c := &cursor{src: unsafe.String(unsafe.SliceData(data), len(data))}
	var list []Flat
	for range c.items() {
		list = append(list, c.block())
	}
	if err := c.finish(); err != nil {
		return nil, err
	}
	return list, nil
}

// UnmarshalJSON reads one block.
func (f *Flat) UnmarshalJSON(data []byte) error {
	c := &cursor{src: string(data)}
	*f = c.block()
	return c.finish()
}

func (c *cursor) block() Flat {
	f := Flat{Block: &mdx.Block{}}
	hasPayload := false
	for name := range c.members() {
		switch {
		case name == "block_id":
			f.ID = c.scalar()
		case name == "block_type":
			f.Type = mdx.Type(c.scalar())
		case name == "parent_id":
			f.ParentID = c.scalar()
		case name == "children":
			for range c.items() {
				f.ChildIDs = append(f.ChildIDs, c.scalar())
			}
		case c.atPayload(f.Block, name):
			c.payload(f.Block)
			hasPayload = true
		default:
			c.keep(&f.Extra.Outer, name)
		}
	}
	if !hasPayload && f.Extra.Outer != "" && c.err == nil {
		c.err = findPayload(f.Block)
	}
	if (f.Type == mdx.Image || f.Type == mdx.Video) && f.FileID == "" {
		f.Origin = webAddress(f.Extra.Payload + f.Extra.Outer)
	}
	return f
}

func (c *cursor) atPayload(b *mdx.Block, name string) bool {
	return name != "" && name == payloadName(b.Type) && c.peek() == '{'
}

// findPayload looks among the unknown members for a payload that came before
// the type. Failing that, it takes whatever text they hold.
func findPayload(b *mdx.Block) error {
	c, found := membersCursor(b.Extra.Outer), false
	b.Extra.Outer = ""
	for name := range c.members() {
		if c.atPayload(b, name) {
			c.payload(b)
			found = true
		} else {
			c.keep(&b.Extra.Outer, name)
		}
	}
	if !found && (b.Type.HasElements() || payloadName(b.Type) == "") {
		b.Text = mdx.Plain(readableText(b.Extra.Outer))
	}
	return c.err
}

// membersCursor reads members in the form of Extra as an object.
func membersCursor(extra string) *cursor {
	return &cursor{src: "{" + strings.TrimPrefix(extra, ",") + "}"}
}

func (c *cursor) payload(b *mdx.Block) {
	fields := payloadFields(b)
	for name := range c.members() {
		switch {
		case name == "elements" && b.Type.HasElements():
			b.Text = c.elements()
		case name != "" && name == plainName(b.Type):
			b.Text = mdx.Plain(c.scalar())
		case name != "" && name == innerName(b.Type):
			c.object(innerFields(b), &b.Extra.Inner)
		case name == "column_width" && b.Type == mdx.Table:
			for range c.items() {
				b.ColumnWidths = append(b.ColumnWidths, c.number())
			}
		case name == "assignees" && b.Type == mdx.Task:
			for range c.items() {
				var a mdx.Assignee
				c.object([]field{{name: "staff_id", text: &a.StaffID}}, &a.Extra)
				b.Assignees = append(b.Assignees, a)
			}
		default:
			c.member(name, fields, &b.Extra.Payload)
		}
	}
}

func (c *cursor) object(fields []field, extra *string) {
	for name := range c.members() {
		c.member(name, fields, extra)
	}
}

// member reads a value into the field of that name, or else into extra.
func (c *cursor) member(name string, fields []field, extra *string) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if next := c.peek(); i < 0 || next == '{' || next == '[' {
		c.keep(extra, name)
		return
	}
	switch f := fields[i]; {
	case f.text != nil:
		*f.text = c.scalar()
	case f.flag != nil:
		*f.flag, _ = strconv.ParseBool(c.scalar())
	case f.count != nil:
		*f.count = int(c.number())
	default:
		*f.number = c.number()
	}
}

func (c *cursor) elements() mdx.Text {
	c.spans = c.spans[:0]
	for range c.items() {
		c.spans = append(c.spans, mdx.Span{})
		c.element(&c.spans[len(c.spans)-1])
	}
	return append(mdx.Text(nil), c.spans...)
}

func (c *cursor) element(s *mdx.Span) {
	var unknown mdx.SpanKind
	known := false
	for name := range c.members() {
		kind := mdx.Run
		if name != "text_run" {
			kind = mdx.SpanKind(strings.Clone(name))
		}
		if isObject := c.peek() == '{'; isObject && kind.Known() && !known {
			s.Kind, known = kind, true
			c.elementPayload(s)
			continue
		} else if isObject && unknown == "" {
			unknown = kind
		}
		c.keep(&s.Extra.Outer, name)
	}
	if !known && s.Extra.Outer != "" {
		if s.Kind = unknown; unknown.Known() {
			s.Kind = "unknown"
		}
		s.Content = readableText(s.Extra.Outer)
	}
}

func (c *cursor) elementPayload(s *mdx.Span) {
	for name := range c.members() {
		switch {
		case name == contentName(s.Kind):
			s.Content = c.scalar()
		case name == "time" && s.Kind == mdx.MentionDate:
			s.Time = c.scalar()
		case name == "text_style" && s.Kind == mdx.Run:
			c.object(styleFields(&s.Style), &s.Extra.Inner)
		default:
			c.keep(&s.Extra.Payload, name)
		}
	}
}

// webAddress finds the origin of an image among unknown members, since the name of its field is
// not published: the first address under a name with "origin" in it, or else the first of any.
func webAddress(extra string) (address string) {
	c, isOrigin := membersCursor(extra), false
	var visit func(path string)
	visit = func(path string) {
		switch c.peek() {
		case '{':
			for name := range c.members() {
				visit(path + name)
			}
		case '"':
			text, named := c.quoted(), strings.Contains(path, "origin")
			isWeb := strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
			if isWeb && (address == "" || named && !isOrigin) {
				address, isOrigin = text, named
			}
		default:
			c.raw()
		}
	}
	visit("")
	return address
}

// readableText gathers the strings in unknown members that a reader would see:
// all but ids, types, styles and times.
func readableText(extra string) string {
	var text strings.Builder
	c, afterRun := membersCursor(extra), false
	var visit func(name string)
	visit = func(name string) {
		switch next := c.peek(); {
		case isMachineField(name):
			c.raw()
		case next == '{':
			for name := range c.members() {
				visit(name)
			}
		case next == '[':
			for range c.items() {
				visit(name)
			}
		case next != '"':
			c.raw()
		default:
			s, isRun := c.quoted(), name == "content"
			if text.Len() > 0 && s != "" && (!isRun || !afterRun) {
				text.WriteByte(' ')
			}
			text.WriteString(s)
			afterRun = isRun
		}
	}
	visit("")
	return text.String()
}

func isMachineField(name string) bool {
	switch name[strings.LastIndexByte(name, '_')+1:] {
	case "id", "ids", "type", "style", "color", "align", "at", "by", "token", "version", "revision", "width", "height":
		return true
	}
	return false
}

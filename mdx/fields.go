package mdx

// field ties the wire name of a scalar to its place in a block or span.
// One of the pointers is set.
type field struct {
	name   string
	text   *string
	flag   *bool
	count  *int
	number *float64
}

// payloadFields lists the scalars that stand directly in a payload.
func (b *Block) payloadFields() []field {
	align, fileID := field{name: "align", text: &b.Align}, field{name: "file_id", text: &b.FileID}
	sessionID := field{name: "session_id", text: &b.SessionID}
	switch b.Type {
	case Task:
		return []field{{name: "done", flag: &b.Done}}
	case Callout:
		return []field{{name: "color", text: &b.Color}, {name: "icon", text: &b.Icon}}
	case Table:
		return []field{
			{name: "row_size", count: &b.Rows}, {name: "column_size", count: &b.Columns},
			{name: "header_row", flag: &b.HeaderRow}, {name: "header_column", flag: &b.HeaderColumn},
		}
	case TableCell:
		return []field{
			align, {name: "vertical_align", text: &b.VerticalAlign}, {name: "background_color", text: &b.Color},
			{name: "row_span", count: &b.Rows}, {name: "col_span", count: &b.Columns},
		}
	case ColumnList:
		return []field{{name: "column_size", count: &b.Columns}}
	case Column:
		return []field{{name: "width_ratio", number: &b.Width}}
	case Image, Video:
		origin := field{text: &b.Origin} // With no name it is compared and merged, but not encoded.
		return []field{fileID, origin, sessionID, align, {name: "width", number: &b.Width}, {name: "height", number: &b.Height}}
	case Attachment:
		return []field{fileID, sessionID, {name: "view_type", text: &b.ViewType}}
	}
	return nil
}

// innerName names the object that stands inside a payload, if there is one.
func (t Type) innerName() string {
	switch {
	case t == Task:
		return "due_at"
	case t.HasElements():
		return "style"
	}
	return ""
}

// innerFields lists the scalars of the object that innerName names.
func (b *Block) innerFields() []field {
	if b.Type == Task {
		return []field{{name: "date", text: &b.DueDate}, {name: "time", text: &b.DueTime}}
	}
	return []field{
		{name: "align", text: &b.Align}, {name: "background_color", text: &b.Color},
		{name: "language", text: &b.Language}, {name: "wrap", flag: &b.Wrap},
	}
}

// plainName names the payload's member that holds Text as a plain string.
func (t Type) plainName() string {
	switch t {
	case Task, Attachment, Video:
		return "name"
	case Image:
		return "caption"
	case Mermaid, PlantUML:
		return "content"
	}
	return ""
}

func (s *Style) fields() []field {
	return []field{
		{name: "bold", flag: &s.Bold}, {name: "italic", flag: &s.Italic}, {name: "underline", flag: &s.Underline},
		{name: "strikethrough", flag: &s.Strike}, {name: "inline_code", flag: &s.Code}, {name: "link", text: &s.Link},
		{name: "text_color", text: &s.Color}, {name: "background_color", text: &s.Background},
	}
}

// contentName names the member of an element that holds Content.
func (k SpanKind) contentName() string {
	switch k {
	case MentionStaff:
		return "staff_id"
	case MentionEntry:
		return "entry_id"
	case MentionDate:
		return "date"
	}
	return "content"
}

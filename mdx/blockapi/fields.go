package blockapi

import "lx/mdx"

// field ties the wire name of a scalar to its place in a block or span.
// One of the pointers is set.
type field struct {
	name   string
	text   *string
	flag   *bool
	count  *int
	number *float64
}

// payloadName names the wire field that holds a block's content, if it is known.
func payloadName(t mdx.Type) string {
	switch t {
	case mdx.Paragraph:
		return "text"
	case mdx.Heading1:
		return "heading1"
	case mdx.Heading2:
		return "heading2"
	case mdx.Heading3:
		return "heading3"
	case mdx.Heading4:
		return "heading4"
	case mdx.Heading5:
		return "heading5"
	case mdx.Bulleted:
		return "bulleted"
	case mdx.Numbered:
		return "numbered"
	case mdx.Code, mdx.Toggle, mdx.Task, mdx.Callout, mdx.Divider, mdx.Table, mdx.TableCell, mdx.ColumnList, mdx.Column,
		mdx.Image, mdx.Attachment, mdx.Video, mdx.Mermaid, mdx.PlantUML:
		return string(t)
	}
	return ""
}

// payloadFields lists the scalars that stand directly in a payload.
func payloadFields(b *mdx.Block) []field {
	align, fileID := field{name: "align", text: &b.Align}, field{name: "file_id", text: &b.FileID}
	sessionID := field{name: "session_id", text: &b.SessionID}
	switch b.Type {
	case mdx.Task:
		return []field{{name: "done", flag: &b.Done}}
	case mdx.Callout:
		return []field{{name: "color", text: &b.Color}, {name: "icon", text: &b.Icon}}
	case mdx.Table:
		return []field{
			{name: "row_size", count: &b.Rows}, {name: "column_size", count: &b.Columns},
			{name: "header_row", flag: &b.HeaderRow}, {name: "header_column", flag: &b.HeaderColumn},
		}
	case mdx.TableCell:
		return []field{
			align, {name: "vertical_align", text: &b.VerticalAlign}, {name: "background_color", text: &b.Color},
			{name: "row_span", count: &b.Rows}, {name: "col_span", count: &b.Columns},
		}
	case mdx.ColumnList:
		return []field{{name: "column_size", count: &b.Columns}}
	case mdx.Column:
		return []field{{name: "width_ratio", number: &b.Width}}
	case mdx.Image, mdx.Video:
		origin := field{text: &b.Origin} // With no name it is compared and merged, but not encoded.
		return []field{fileID, origin, sessionID, align, {name: "width", number: &b.Width}, {name: "height", number: &b.Height}}
	case mdx.Attachment:
		return []field{fileID, sessionID, {name: "view_type", text: &b.ViewType}}
	}
	return nil
}

// innerName names the object that stands inside a payload, if there is one.
func innerName(t mdx.Type) string {
	switch {
	case t == mdx.Task:
		return "due_at"
	case t.HasElements():
		return "style"
	}
	return ""
}

// innerFields lists the scalars of the object that innerName names.
func innerFields(b *mdx.Block) []field {
	if b.Type == mdx.Task {
		return []field{{name: "date", text: &b.DueDate}, {name: "time", text: &b.DueTime}}
	}
	return []field{
		{name: "align", text: &b.Align}, {name: "background_color", text: &b.Color},
		{name: "language", text: &b.Language}, {name: "wrap", flag: &b.Wrap},
	}
}

// plainName names the payload's member that holds Text as a plain string.
func plainName(t mdx.Type) string {
	switch t {
	case mdx.Task, mdx.Attachment, mdx.Video:
		return "name"
	case mdx.Image:
		return "caption"
	case mdx.Mermaid, mdx.PlantUML:
		return "content"
	}
	return ""
}

func styleFields(s *mdx.Style) []field {
	return []field{
		{name: "bold", flag: &s.Bold}, {name: "italic", flag: &s.Italic}, {name: "underline", flag: &s.Underline},
		{name: "strikethrough", flag: &s.Strike}, {name: "inline_code", flag: &s.Code}, {name: "link", text: &s.Link},
		{name: "text_color", text: &s.Color}, {name: "background_color", text: &s.Background},
	}
}

// contentName names the member of an element that holds Content.
func contentName(k mdx.SpanKind) string {
	switch k {
	case mdx.MentionStaff:
		return "staff_id"
	case mdx.MentionEntry:
		return "entry_id"
	case mdx.MentionDate:
		return "date"
	}
	return "content"
}

package mdx

import "strings"

// Text is a block's list of elements.
type Text []Span

// SpanKind is the wire name of an element. The list is open.
type SpanKind string

// The kinds of element that the service documents.
const (
	Run          SpanKind = "" // text_run
	MentionStaff SpanKind = "mention_staff"
	MentionEntry SpanKind = "mention_entry"
	MentionDate  SpanKind = "mention_date"
)

// Span is one element of a text.
type Span struct {
	Kind SpanKind
	// Content is a run's text, a mention's id or date, or the readable text of
	// an unknown kind.
	Content string
	Time    string // of a date
	Style   Style  // of a run
	Extra   Extra
}

// Style is a run's text_style.
type Style struct {
	Bold, Italic, Underline, Strike, Code bool
	Link, Color, Background               string
}

// Plain returns s as a text with no style.
func Plain(s string) Text {
	if s == "" {
		return nil
	}
	return Text{{Content: s}}
}

// String returns the text without styles. A mention stands as its id or date.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Content
	}
	var s strings.Builder
	for i := range t {
		s.WriteString(t[i].Content)
	}
	return s.String()
}

// Known reports whether k is one of the documented kinds.
func (k SpanKind) Known() bool {
	return k == Run || k == MentionStaff || k == MentionEntry || k == MentionDate
}

// joined returns the text as MDX shows it: no empty runs, no unknown fields,
// and neighbouring runs of one style as one.
func (t Text) joined() Text {
	if t.isJoined() {
		return t
	}
	out := make(Text, 0, len(t))
	for i := 0; i < len(t); {
		s, end := t[i], i+1
		if s.Kind == Run && s.Content != "" {
			for end < len(t) && t[end].Kind == Run && (t[end].Style == s.Style || t[end].Content == "") {
				end++
			}
			s.Content = t[i:end].String()
		}
		if s.Extra = (Extra{}); s.Kind != Run || s.Content != "" {
			out = append(out, s)
		}
		i = end
	}
	return out
}

func (t Text) isJoined() bool {
	for i := range t {
		s := &t[i]
		if s.Extra != (Extra{}) || s.Kind == Run && (s.Content == "" || i > 0 && t[i-1].Kind == Run && t[i-1].Style == s.Style) {
			return false
		}
	}
	return true
}

package mdx

import (
	"slices"
	"strings"
)

// Equal reports whether two trees read the same as MDX. It ignores what MDX
// does not show: how runs are split, unknown fields, ids of known blocks, sizes
// and alignment of media, styles in code, and the widths and colours of tables.
func Equal(a, b []*Block) bool {
	return slices.EqualFunc(a, b, func(a, b *Block) bool {
		return EqualAlone(a, b) && Equal(a.ShownChildren(), b.ShownChildren())
	})
}

// EqualAlone is Equal for two blocks without their children.
func EqualAlone(a, b *Block) bool {
	return a.Type == b.Type && a.ShownAttrs() == b.ShownAttrs() && a.shownID() == b.shownID() &&
		a.ShownAssignees() == b.ShownAssignees() && slices.Equal(a.shownText(), b.shownText())
}

// ShownAttrs returns the attributes that MDX shows, with defaults as zero.
func (b *Block) ShownAttrs() Attrs {
	align := b.Align
	if align == "left" {
		align = ""
	}
	switch b.Type {
	case Code:
		return Attrs{Language: strings.Join(strings.Fields(b.Language), " ")}
	case Task:
		return Attrs{Done: b.Done, DueDate: b.DueDate, DueTime: b.DueTime}
	case Callout:
		return Attrs{Color: b.Color, Icon: b.Icon}
	case Table:
		return Attrs{Rows: b.Rows, Columns: b.Columns, HeaderRow: b.HeaderRow}
	case TableCell:
		return Attrs{Align: align, Rows: realSpan(b.Rows), Columns: realSpan(b.Columns)}
	case Column:
		return Attrs{Width: b.Width}
	case Image, Attachment, Video:
		return Attrs{FileID: b.FileID, Origin: b.Origin}
	}
	if b.Type.HasElements() {
		return Attrs{Align: align, Color: b.Color}
	}
	return Attrs{}
}

func realSpan(n int) int {
	if n <= 1 {
		return 0
	}
	return n
}

func (t Type) isFenced() bool { return t == Code || t == Mermaid || t == PlantUML }

func (b *Block) shownText() Text {
	if !b.Type.isFenced() {
		return b.Text.joined()
	}
	source := b.Text.String()
	if !strings.Contains(source, "\r") {
		return Plain(source)
	}
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r")
	}
	return Plain(strings.Join(lines, "\n"))
}

// shownID is the id of a block that can be told by nothing else.
func (b *Block) shownID() string {
	if b.Type.Known() {
		return ""
	}
	return b.ID
}

// ShownAssignees returns the ids of the people that a task is given to, with commas between them.
func (b *Block) ShownAssignees() string {
	var staff []string
	for _, a := range b.Assignees {
		if a.StaffID != "" {
			staff = append(staff, a.StaffID)
		}
	}
	return strings.Join(staff, ",")
}

// ShownChildren gives an empty container the empty paragraph that it reads as.
func (b *Block) ShownChildren() []*Block {
	if len(b.Children) == 0 && b.Type.holdsContent() {
		return []*Block{{Type: Paragraph}}
	}
	return b.Children
}

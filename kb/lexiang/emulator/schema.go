package emulator

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/mdx"
	"lx/mdx/blockapi"
)

// The rules in this file are those of the service's published block schema. They
// read the request's own JSON, so they share no blind spot with package mdx.

// checkSchema refuses a request that breaks a rule, unless the page breaks it in
// the same way: a server takes back the values that it has handed out.
func (r *request) checkSchema(sent []byte, root *mdx.Block) error {
	if r.switches.Lenient {
		return nil
	}
	found := violations(sent)
	if len(found) == 0 {
		return nil
	}
	held := violations(blockapi.Encode(blockapi.Flatten(root.ID, root.Children)))
	for _, violation := range found {
		if !slices.Contains(held, violation) {
			return invalid("%s", violation)
		}
	}
	return nil
}

func violations(text []byte) (found []string) {
	var value any
	_ = json.Unmarshal(text, &value) // The tool itself reports JSON that it cannot read.
	var visit func(name string, value any)
	visit = func(name string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit(name, item)
			}
		case object:
			for _, member := range requiredMembers(name) {
				if _, given := value[member]; !given {
					found = append(found, name+"."+member+": value is required")
				}
			}
			for _, member := range slices.Sorted(maps.Keys(value)) {
				visit(member, value[member])
			}
		default:
			if wanted := wantedForm(name, value); wanted != "" {
				found = append(found, name+": must be "+wanted+", and not "+string(must(json.Marshal(value))))
			}
		}
	}
	visit("", value)
	return found
}

// requiredMembers lists what an object must have, by the name that it stands under.
func requiredMembers(name string) []string {
	switch name {
	case "callout":
		return []string{"icon", "color"}
	case "column":
		return []string{"width_ratio"}
	case "mention_date", "due_at":
		return []string{"date", "time"}
	case "task", "update_task":
		return []string{"name"}
	case "mermaid", "plantuml":
		return []string{"content"}
	}
	return nil
}

// wantedForm says what a field's value should be like, or nothing if it is.
func wantedForm(name string, value any) string {
	text, _ := value.(string)
	unless := func(fits bool, form string) string {
		if fits {
			return ""
		}
		return form
	}
	oneOf := func(choices ...string) string {
		return unless(slices.Contains(choices, text), "one of "+strings.Join(choices, ", "))
	}
	isTime := func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil && len(text) == len(layout)
	}
	switch name {
	case "color", "text_color", "background_color":
		_, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 16, 32)
		return unless(err == nil && len(text) == len("#RRGGBB") && text[0] == '#', "#RRGGBB")
	case "align":
		return oneOf("left", "center", "right")
	case "vertical_align":
		return oneOf("top", "middle", "bottom")
	case "view_type":
		return oneOf("text", "card", "preview")
	case "width_ratio":
		ratio, _ := value.(float64)
		return unless(0 < ratio && ratio <= 1, "a number above 0, up to 1")
	case "date":
		return unless(isTime(time.DateOnly), "YYYY-MM-DD")
	case "time":
		return unless(isTime(time.TimeOnly), "HH:MM:SS")
	}
	return ""
}

// fillDefaults gives a new block the values that it was sent without.
func fillDefaults(block *mdx.Block) {
	switch block.Type {
	case mdx.Code:
		setDefault(&block.Language, "plaintext")
	case mdx.Callout:
		setDefault(&block.Icon, "1f4cc")
		setDefault(&block.Color, "#F2F3F5")
	case mdx.Table:
		if len(block.ColumnWidths) == 0 {
			block.ColumnWidths = slices.Repeat([]float64{120}, block.Columns)
		}
	case mdx.TableCell:
		setDefault(&block.Align, "left")
		setDefault(&block.VerticalAlign, "top")
		setDefault(&block.Rows, 1)
		setDefault(&block.Columns, 1)
	case mdx.Image:
		setDefault(&block.Align, "center")
	case mdx.Attachment:
		setDefault(&block.ViewType, "card")
	}
	if block.Type.HasElements() {
		setDefault(&block.Align, "left")
	}
}

func setDefault[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

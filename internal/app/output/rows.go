package output

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// list finds the items of a reply that is a list: its first array of objects.
// The service may leave an empty list out, so a reply with nothing but page tokens is one.
func (v value) list() (items []value, ok bool) {
	members := v.items
	if v.kind == array {
		members = []value{v}
	}
	for _, member := range members {
		if member.kind == array && len(member.items) > 0 && member.items[0].kind == object {
			return member.items, true
		}
	}
	for i, name := range v.names {
		if member := v.items[i]; !strings.HasSuffix(name, "page_token") && (member.kind != array || len(member.items) > 0) {
			return nil, false
		}
	}
	return nil, v.kind == object || v.kind == array && len(v.items) == 0
}

// flattened has a member for each field of the data, with names such as "entry.id" for the fields of its objects.
func (v value) flattened() value {
	flat := value{kind: object}
	var walk func(name string, v value)
	walk = func(name string, v value) {
		if v.kind != object {
			flat.add(strings.TrimPrefix(name, "."), v)
		}
		for i, inner := range v.names {
			walk(name+"."+inner, v.items[i])
		}
	}
	walk("", v)
	return flat
}

func (o Options) shows(path string) bool {
	return o.AllFields || len(o.Fields) > 0 || !slices.ContainsFunc(strings.Split(path, "."), func(name string) bool {
		return slices.Contains([]string{"cover", "created_by", "updated_by", "description", "signature"}, name)
	})
}

func (o Options) table(v value) Table {
	items, isList := v.list()
	if !isList {
		return o.fieldTable(v.flattened())
	}
	table := Table{Header: o.Fields}
	if len(table.Header) == 0 {
		table.Header = o.columns(items)
	}
	for _, item := range items {
		row := make([]string, len(table.Header))
		for i, field := range item.pick(table.Header).items {
			row[i] = field.cell(table.Header[i])
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// columns looks at every item, since the service leaves out a field that is empty.
func (o Options) columns(items []value) (names []string) {
	seen := map[string]bool{}
	for _, item := range items {
		for _, name := range item.names {
			if !seen[name] && o.shows(name) {
				names = append(names, name)
			}
			seen[name] = true
		}
	}
	return names
}

func (o Options) fieldTable(v value) Table {
	if len(o.Fields) > 0 {
		v = v.pick(o.Fields)
	}
	table := Table{Header: []string{"Field", "Value"}}
	for i, name := range v.names {
		if o.shows(name) {
			table.Rows = append(table.Rows, []string{name, v.items[i].cell(name)})
		}
	}
	return table
}

func (v value) cell(column string) string {
	switch v.kind {
	case object, array:
		for _, name := range []string{"name", "id"} {
			if label, ok := v.member(name); ok && label.kind == text {
				return label.text
			}
		}
		return string(v.appendJSON(nil))
	case literal:
		return strings.TrimPrefix(v.text, "null")
	}
	// Only the name tells a time from a size or an id.
	seconds, err := strconv.ParseInt(v.text, 10, 64)
	if err == nil && seconds >= 1e9 && seconds <= 2.2e9 && (strings.HasSuffix(column, "_at") || strings.HasSuffix(column, "time")) {
		return time.Unix(seconds, 0).Format("2006-01-02 15:04")
	}
	return v.text
}

// Package output prints a tool's JSON data in the format that the user asks
// for. Whatever the data says, it cannot drive the terminal, break out of a
// Markdown table or become a spreadsheet's formula.
package output

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Format is a way to print.
type Format string

// The formats. The last three show a list as rows, and other data as a row for each field.
const (
	PrettyJSON Format = "json-pretty"
	JSON       Format = "json"
	YAML       Format = "yaml"
	Columns    Format = "table"
	CSV        Format = "csv"
	Markdown   Format = "markdown"
)

// Formats lists them all, the default first.
func Formats() []Format { return []Format{PrettyJSON, JSON, YAML, Columns, CSV, Markdown} }

// Tabular reports whether the format shows rows and columns.
func (f Format) Tabular() bool { return f == Columns || f == CSV || f == Markdown }

// Options says how to print. The zero value is all the data as PrettyJSON.
type Options struct {
	Format Format
	// Fields picks columns, by name or dotted path.
	Fields []string
	// AllFields shows the columns that a table leaves out for being long or opaque.
	AllFields bool
}

// Print writes data, which must be JSON.
func (o Options) Print(w io.Writer, data []byte) error {
	v, err := parse(data)
	if err != nil {
		return err
	}
	if o.Format.Tabular() {
		return o.table(v).Print(w, o.Format)
	}
	if len(o.Fields) > 0 {
		v = o.narrow(v)
	}
	if o.Format == YAML {
		encoder := yaml.NewEncoder(w)
		encoder.SetIndent(2)
		return encoder.Encode(v.yaml())
	}
	compact := append(v.appendJSON(nil), '\n')
	out := new(bytes.Buffer)
	if o.Format == JSON {
		out.Write(compact)
	} else if err := json.Indent(out, compact, "", "  "); err != nil {
		return err
	}
	_, err = out.WriteTo(w)
	return err
}

// PrintValue is Print for anything that encoding/json can write.
func PrintValue[T any](w io.Writer, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return Options{}.Print(w, data)
}

// narrow keeps only the chosen fields: of each item in the list, or else of the data itself.
func (o Options) narrow(v value) value {
	items, isList := v.list()
	if !isList {
		return v.flattened().pick(o.Fields)
	}
	for i := range items {
		items[i] = items[i].pick(o.Fields)
	}
	return v
}

// pick finds each field by its path, or else as the end of a name, so that "id" finds "entry.id".
func (v value) pick(fields []string) value {
	picked := value{kind: object}
	for _, field := range fields {
		found, ok := v.member(field)
		if i := slices.IndexFunc(v.names, func(name string) bool { return strings.HasSuffix(name, "."+field) }); !ok && i >= 0 {
			found = v.items[i]
		}
		picked.add(field, found)
	}
	return picked
}

func (v value) yaml() *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.text}
	switch v.kind {
	case text:
		node.Tag = "!!str"
		if !plainInYAML(v.text) {
			node.Style = yaml.DoubleQuotedStyle
		}
	case array:
		node.Kind = yaml.SequenceNode
	case object:
		node.Kind = yaml.MappingNode
	}
	for i, item := range v.items {
		if v.kind == object {
			node.Content = append(node.Content, value{kind: text, text: v.names[i]}.yaml())
		}
		node.Content = append(node.Content, item.yaml())
	}
	return node
}

// plainInYAML is false of what a reader of YAML 1.1 could take for a boolean, a number or a date.
func plainInYAML(s string) bool {
	return strings.IndexFunc(s, unicode.IsLetter) == 0 && !strings.ContainsFunc(s, unicode.IsControl) &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(s))
}

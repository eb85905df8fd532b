package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	// literal is null, true or false.
	literal kind = iota
	number
	text
	array
	object
)

// value is JSON that keeps the order of its members and the digits of its numbers.
type value struct {
	kind kind
	text string
	// names has an object's names, each for the item at its index.
	names []string
	items []value
}

func null() value { return value{text: "null"} }

func parse(data []byte) (value, error) {
	// The decoder has no limit of depth, and this check has.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return value{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decode(decoder), nil
}

// decode reads JSON that is known to be sound.
func decode(decoder *json.Decoder) value {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return value{kind: text, text: token}
	case json.Number:
		return value{kind: number, text: token.String()}
	case bool:
		return value{text: fmt.Sprint(token)}
	case json.Delim:
		v := value{kind: array}
		if token == '{' {
			v.kind = object
		}
		for decoder.More() {
			if v.kind == object {
				v.names = append(v.names, decode(decoder).text)
			}
			v.items = append(v.items, decode(decoder))
		}
		_, _ = decoder.Token()
		return v
	}
	return null()
}

func (v *value) add(name string, item value) {
	v.names, v.items = append(v.names, name), append(v.items, item)
}

// member finds a name, or a dotted path of names.
func (v value) member(path string) (value, bool) {
	if i := slices.Index(v.names, path); i >= 0 {
		return v.items[i], true
	}
	name, rest, _ := strings.Cut(path, ".")
	if i := slices.Index(v.names, name); i >= 0 {
		return v.items[i].member(rest)
	}
	return null(), false
}

func (v value) appendJSON(out []byte) []byte {
	switch v.kind {
	case literal, number:
		return append(out, v.text...)
	case text:
		return appendQuoted(out, v.text)
	}
	brackets := "[]"
	if v.kind == object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == object {
			out = append(appendQuoted(out, v.names[i]), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

// appendQuoted also escapes the controls that JSON allows but a terminal obeys.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			out = append(out, '\\', `"\nrt`[i])
		} else if unicode.IsControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

package jq

import (
	"encoding/base32"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"lx/commands/internal/filter"
)

func textNatives() []native {
	return []native{
		{"tojson", 0, func(s *session, input any, _ []any) any { return s.toJSON(input) }},
		{"tostring", 0, func(s *session, input any, _ []any) any { return s.toString(input) }},
		{"join", 1, func(s *session, input any, args []any) any { return s.join(input, args[0]) }},
		{"split", 1, func(s *session, input any, args []any) any {
			if parts, ok := s.split(input, args[0]); ok {
				return parts
			}
			return errors.New("split input and separator must be strings")
		}},
		{"_lx_row", 1, func(s *session, input any, args []any) any { return s.row(input, args[0].(string)) }},
		pureWith("_lx_escape", func(input, format any) any { return escape(input.(string), format) }),
		pureWith("_lx_offsets", func(input, part any) any { return offsets(input.(string), part.(string)) }),
		pure("fromjson", fromJSON),
		pure("tonumber", func(input any) any {
			value := input
			if _, isText := input.(string); isText {
				value = fromJSON(input)
			}
			if _, isError := value.(error); isError {
				return value
			} else if _, ok := toFloat(value); !ok {
				return errors.New(describe(input) + " cannot be parsed as a number")
			}
			return value
		}),
	}
}

func (s *session) toJSON(value any) string {
	e := encoder{nextSpill: spillSize, spill: func(text []byte) []byte {
		s.afford(2 * len(text))
		return text
	}}
	e.value(value, 0)
	return string(e.text)
}

func (s *session) toString(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return s.toJSON(value)
}

// offsets finds a part of a string. jq counts bytes here, and characters everywhere else.
func offsets(text, part string) []any {
	found := []any{}
	for characters := 0; part != ""; characters += utf8.RuneCountInString(part) {
		before, after, ok := strings.Cut(text, part)
		if !ok {
			break
		}
		characters += utf8.RuneCountInString(before)
		found, text = append(found, characters), after
	}
	return found
}

func fromJSON(input any) any {
	text, ok := input.(string)
	if !ok {
		return errors.New(describe(input) + " only strings can be parsed")
	}
	value, err := decodeOne(text)
	if err != nil {
		return fmt.Errorf("%w (while parsing '%s')", err, text)
	}
	return value
}

func (s *session) join(input, separator any) any {
	items, err := elements(input)
	if err != nil {
		return err
	}
	var joined strings.Builder
	for i, item := range items {
		if between, ok := separator.(string); i > 0 && ok {
			joined.WriteString(between)
		} else if i > 0 && separator != nil {
			return pairError(joined.String(), separator, "be added")
		}
		switch item.(type) {
		case nil:
		case []any, object:
			return pairError(joined.String(), item, "be added")
		default:
			joined.WriteString(s.toString(item))
		}
		s.afford(joined.Len())
	}
	return joined.String()
}

// row is @csv, @tsv and @sh.
func (s *session) row(input any, format string) any {
	items, ok := input.([]any)
	if !ok && format != "sh" {
		return fmt.Errorf("%s cannot be %s-formatted, only array", describe(input), format)
	} else if !ok {
		items = []any{input}
	}
	cells := make([]any, len(items))
	for i, item := range items {
		switch v := item.(type) {
		case []any, object:
			if format == "sh" {
				return errors.New(describe(item) + " can not be escaped for shell")
			}
			return errors.New(describe(item) + " is not valid in a csv row")
		case string:
			cells[i] = escape(v, format)
		default:
			if cells[i] = item; format == "sh" {
				cells[i] = s.toJSON(item)
			}
		}
	}
	return s.join(cells, map[string]string{"csv": ",", "tsv": "\t", "sh": " "}[format])
}

func replaceEach(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

func escape(text string, format any) any {
	decoded := func(data []byte, err error) any {
		if err != nil {
			return fmt.Errorf("%s is not valid %s data", describe(text), strings.TrimSuffix(format.(string), "d"))
		}
		return validText(string(data))
	}
	switch format {
	case "csv":
		return `"` + replaceEach(text, `"`, `""`, "\x00", `\0`) + `"`
	case "tsv":
		return replaceEach(text, `\`, `\\`, "\t", `\t`, "\r", `\r`, "\n", `\n`, "\x00", `\0`)
	case "sh":
		return "'" + replaceEach(text, "'", `'\''`, "\x00", `\0`) + "'"
	case "html":
		return replaceEach(text, "&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&apos;", `"`, "&quot;", "\x00", `\0`)
	case "uri":
		return percentEncode(text)
	case "base32":
		return base32.StdEncoding.EncodeToString([]byte(text))
	case "base32d":
		return decoded(base32.StdEncoding.DecodeString(text))
	case "base64d":
		return decoded(base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\n")))
	}
	return errors.New(describe(format) + " is not a valid format")
}

// percentEncode keeps the marks that jq keeps, which are more than Go's encoders do.
func percentEncode(text string) string {
	var encoded []byte
	for _, b := range []byte(text) {
		if filter.IsLetter(b) || filter.IsDigit(b) || strings.IndexByte("-_.~!*'()", b) >= 0 {
			encoded = append(encoded, b)
		} else {
			encoded = fmt.Appendf(encoded, "%%%02X", b)
		}
	}
	return string(encoded)
}

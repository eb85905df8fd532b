package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lx/kb/lexiang"
)

// schema is as much of a JSON Schema as a flag needs. Any member may have another shape, and is then ignored.
type schema struct {
	Type        schemaType         `json:"type"`
	Description string             `json:"description"`
	Enum        []json.RawMessage  `json:"enum"`
	Items       *schema            `json:"items"`
	AnyOf       []schema           `json:"anyOf"`
	Properties  map[string]*schema `json:"properties"`
	Required    []string           `json:"required"`
}

// schemaType is empty where the schema names no type, or several besides null.
type schemaType string

func (t *schemaType) UnmarshalJSON(data []byte) error {
	var names []schemaType
	if json.Unmarshal(data, (*string)(t)) != nil && json.Unmarshal(data, &names) == nil {
		if names = slices.DeleteFunc(names, func(name schemaType) bool { return name == "null" }); len(names) == 1 {
			*t = names[0]
		}
	}
	return nil
}

// plain looks through a choice between one schema and null.
func (s *schema) plain() schema {
	if s == nil {
		return schema{}
	}
	if choices := slices.DeleteFunc(slices.Clone(s.AnyOf), func(c schema) bool { return c.Type == "null" }); len(choices) == 1 {
		return choices[0]
	}
	return *s
}

// Argument is one argument of a tool, as a command-line flag's value.
type Argument struct {
	Name, Description string
	Required          bool

	schema schema
	given  []json.RawMessage
}

// Arguments lists those of a tool's arguments that get a flag, by name.
func Arguments(tool lexiang.Tool) (arguments []*Argument) {
	var input schema
	_ = json.Unmarshal(tool.InputSchema, &input) // What did fit is used, and -d reaches the rest.
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		if property := input.Properties[name]; isWord(name) && property != nil {
			arguments = append(arguments, &Argument{
				Name: name, Description: property.Description, Required: slices.Contains(input.Required, name), schema: property.plain(),
			})
		}
	}
	return arguments
}

// Values holds the arguments that were given, and no others.
func Values(arguments []*Argument) lexiang.Args {
	values := lexiang.Args{}
	for _, a := range arguments {
		switch {
		case a.given == nil:
		case a.Repeats():
			values[a.Name] = a.given
		default:
			// As a string, an id can be read by those who look at the arguments.
			var text string
			if last := a.given[len(a.given)-1]; last[0] == '"' && json.Unmarshal(last, &text) == nil {
				values[a.Name] = text
			} else {
				values[a.Name] = last
			}
		}
	}
	return values
}

// Repeats reports whether the argument is an array, which takes an item each time that its flag is given.
func (a *Argument) Repeats() bool { return a.schema.Type == "array" }

func (a *Argument) item() schema {
	if a.Repeats() {
		return a.schema.Items.plain()
	}
	return a.schema
}

// Choices lists the values that the schema allows, if it lists any.
func (a *Argument) Choices() (choices []string) {
	for _, choice := range a.item().Enum {
		text := string(choice)
		_ = json.Unmarshal(choice, &text) // Any other JSON is typed as it stands.
		choices = append(choices, text)
	}
	return choices
}

func (a *Argument) String() string { return "" }

// Type names the kind of value in help. It is "bool" for a switch.
func (a *Argument) Type() string {
	switch kind := a.item().Type; {
	case a.schema.Type == "boolean":
		return "bool"
	case kind == "string" || kind == "number" || kind == "integer":
		return string(kind)
	}
	return "JSON"
}

// Set takes one value. An array of anything but strings can also be given whole, as JSON.
func (a *Argument) Set(text string) error {
	var items []json.RawMessage
	if a.Repeats() && a.Type() != "string" && json.Unmarshal([]byte(text), &items) == nil && items != nil {
		a.given = slices.Insert(items, 0, a.given...)
		return nil
	}
	if choices := a.Choices(); choices != nil && !slices.Contains(choices, text) {
		return fmt.Errorf("use one of %q", choices)
	}
	value, err := a.item().Type.parse(text)
	a.given = append(a.given, value)
	return err
}

func (t schemaType) parse(text string) (json.RawMessage, error) {
	starts, wanted := "", ""
	switch t {
	case "number", "integer":
		starts, wanted = "-0123456789", "a number"
	case "boolean":
		starts, wanted = "tf", "true or false"
	case "object":
		starts, wanted = "{", "a JSON object"
	case "array":
		starts, wanted = "[", "a JSON array"
	}
	trimmed := strings.TrimSpace(text)
	switch valid := json.Valid([]byte(trimmed)); {
	case t == "string":
	case valid && (starts == "" || strings.IndexAny(trimmed, starts) == 0):
		return json.RawMessage(trimmed), nil
	case starts != "" || strings.IndexAny(trimmed, "{[") == 0:
		return nil, errors.New("it is not " + cmp.Or(wanted, "valid JSON"))
	}
	return json.Marshal(text)
}

// ParseArgs reads a JSON object of arguments, and keeps every digit of its numbers.
func ParseArgs(data []byte) (args lexiang.Args, err error) {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.UseNumber(); decoder.Decode(&args) != nil || args == nil {
		return nil, errors.New(`it is not a JSON object, such as {"name": "value"}`)
	}
	return args, nil
}

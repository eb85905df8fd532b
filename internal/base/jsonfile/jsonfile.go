// Package jsonfile reads a JSON file that a person may have edited.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lx/internal/base/atomicfile"
)

// Read leaves into as it is when the file is missing.
func Read[T any](name string, into *T) error {
	data, err := atomicfile.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		err = explain(data, json.Unmarshal(data, into))
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}

// explain words an error for the person who edits the file. An empty file is no
// less damaged: to take it for no settings could send a token to the wrong endpoint.
func explain(data []byte, err error) error {
	line := func(offset int64) int { return bytes.Count(data[:max(offset-1, 0)], []byte("\n")) + 1 }
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("it is empty")
	} else if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", line(broken.Offset), err)
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a JSON %s", line(wrong.Offset), cmp.Or(wrong.Field, "the file"), wrong.Value)
	}
	return err
}

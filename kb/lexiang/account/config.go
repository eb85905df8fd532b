package account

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
	"lx/internal/base/home"
)

// config is config.json, which the Rust lx reads too.
type config struct {
	MCP struct {
		URL         string `json:"url"`
		AccessToken string `json:"access_token"`
		Company     string `json:"company"`
	} `json:"mcp"`
}

// ConfigFile is the path of config.json, or "" for a user with no home.
func ConfigFile() string { return orNone(home.Config("config.json")) }

func orNone(path string, err error) string {
	if err != nil {
		return ""
	}
	return path
}

// readJSON leaves into as it is when the file is missing.
func readJSON[T any](name string, into *T) error {
	data, err := atomicfile.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil {
		err = explainJSON(data, json.Unmarshal(data, into))
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	return nil
}

// explainJSON words an error for the person who edits the file. An empty file is no
// less damaged: to take it for no settings could send a token to the wrong endpoint.
func explainJSON(data []byte, err error) error {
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

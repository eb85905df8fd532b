package static

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"lx/internal/search/embed"
)

const tokenizerFile, weightsFile = "tokenizer.json", "model.safetensors"

var errNotStatic = errors.New("it is not a static model, and lx runs no other kind; have a server such as Ollama run it, and set " + embed.URLVariable)

// findFiles returns the directory, below a model's own, that has its tokenizer
// and weights. It reads only the small files that say what kind of model it is.
func findFiles(read func(name string) ([]byte, error)) (dir string, err error) {
	var modules []struct{ Path, Type string }
	if err := readJSON(read, "modules.json", &modules); err != nil {
		return "", err
	}
	if len(modules) == 0 {
		var config struct {
			Type string `json:"model_type"`
		}
		if err := readJSON(read, "config.json", &config); err != nil {
			return "", err
		} else if config.Type != "" && config.Type != "model2vec" {
			return "", errNotStatic
		}
		return ".", nil
	}
	if !strings.HasSuffix(modules[0].Type, ".StaticEmbedding") {
		return "", errNotStatic
	}
	for _, module := range modules[1:] {
		if !strings.HasSuffix(module.Type, ".Normalize") {
			return "", fmt.Errorf("modules.json: the module %.80q is not supported", module.Type)
		}
	}
	if dir = path.Clean(modules[0].Path); !filepath.IsLocal(dir) {
		return "", fmt.Errorf("modules.json: the path %.80q is not within the model", dir)
	}
	return dir, nil
}

// readJSON leaves into as it is when the file is missing.
func readJSON[T any](read func(name string) ([]byte, error), name string, into *T) error {
	data, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(withoutBOM(data), into); err != nil {
		return fmt.Errorf("%s: it is damaged: %w", name, err)
	}
	return nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

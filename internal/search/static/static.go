// Package static runs a static embedding model in this process, so that search by meaning needs no server.
//
// Such a model is a tokenizer and one vector for each token, and a text's vector
// is the mean of its tokens'. It is read as model2vec or sentence-transformers
// saves it, from a folder or from the Hugging Face hub. Only [Model.Fetch] uses the network.
//
// # Stored format, version 1
//
// Each model has a directory in the cache, "models-1/KEY". It holds "tokens-STAMP",
// the [lx/internal/search/tokenizer] as compiled from files of some sizes and times.
// A model of the hub has its two files in "files", which appears whole or not at all.
package static

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/search/embed"
)

const cacheName = "models-1"

// Model is safe for concurrent use. It follows its files, so a long-lived process sees them come and change.
type Model struct {
	name string
	// folder has the files. For a model of the hub, it is in cache.
	folder, cache string
	isOfHub       bool

	mutex  sync.Mutex
	loaded *loaded
}

// Folder returns the absolute path of the folder that a model's name stands for, if it does for one.
func Folder(name string) (string, bool) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		if user, err := os.UserHomeDir(); err == nil {
			return filepath.Join(user, rest), true
		}
	}
	if info, err := os.Stat(name); (err != nil || !info.IsDir()) && !filepath.IsAbs(name) && !strings.HasPrefix(name, ".") {
		return "", false
	}
	folder, err := filepath.Abs(name)
	return folder, err == nil
}

// New takes a folder, or OWNER/NAME on the hub. It reads none of the model's files.
func New(name string) (*Model, error) {
	folder, isFolder := Folder(name)
	if isFolder {
		name = folder
	} else if !regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`).MatchString(name) {
		return nil, fmt.Errorf("the model %q is neither a folder nor OWNER/NAME on the Hugging Face hub; if a server runs it, set %s, such as http://localhost:11434/v1 for Ollama",
			name, embed.URLVariable)
	}
	cache, err := home.Cache(cacheName, home.Key(name))
	if !isFolder {
		folder = filepath.Join(cache, "files")
	}
	return &Model{name: name, folder: folder, cache: cache, isOfHub: !isFolder}, err
}

// ClearCache removes every download and compiled tokenizer.
func ClearCache() error {
	dir, err := home.Cache(cacheName)
	if err != nil {
		return err
	}
	return atomicfile.RemoveAll(dir)
}

// Name is the folder's absolute path, or the name on the hub.
func (m *Model) Name() string { return m.name }

func (m *Model) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the model %q: %s", m.name, err.Error()) // Not wrapped, lest only a system error's own words be shown.
}

func (m *Model) current() (*loaded, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.loaded != nil {
		if stamp, _ := stampOf(m.loaded.dir); stamp == m.loaded.stamp {
			return m.loaded, nil
		}
	}
	m.loaded = nil
	if info, err := os.Stat(m.folder); err != nil && m.isOfHub {
		return nil, errors.New("it is not downloaded yet; run 'lx sync'")
	} else if errors.Is(err, os.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, errors.New("there is no such folder")
	}
	l, err := load(m.folder, m.cache)
	if err != nil && m.isOfHub {
		return nil, fmt.Errorf("%w; run 'lx sync' to download it again", err)
	} else if err != nil {
		return nil, err
	}
	m.loaded = l
	return l, nil
}

// Embed gives each text a vector of length 1, or of zeros if the model knows none of its tokens.
func (m *Model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	l, err := m.current()
	if err != nil {
		return nil, m.failure(err)
	}
	vectors, err := l.embed(texts)
	return vectors, m.failure(err)
}

// EmbedPatiently is Embed, since there is nothing to wait for.
func (m *Model) EmbedPatiently(ctx context.Context, texts []string) ([][]float32, error) {
	return m.Embed(ctx, texts)
}

const (
	// trust is what a static model counts for beside a transformer. It knows nothing of the order of words.
	trust = 0.6
	// leastFamiliar is the share of a question that must be in scripts that the model knows. Its view of any other is noise.
	leastFamiliar = 0.5
)

// Trust says how much the model's view of a question should count. It fails if the model cannot read the question.
func (m *Model) Trust(question string) (float64, error) {
	l, err := m.current()
	if err != nil {
		return 0, m.failure(err)
	}
	familiar := l.tokens.Familiar(question)
	if familiar < leastFamiliar {
		return 0, errors.New("the model does not know the question's language")
	}
	return trust * familiar, nil
}

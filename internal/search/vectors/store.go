package vectors

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Model turns texts into vectors of length 1.
type Model interface {
	Name() string
	// Embed fails at once, and EmbedPatiently tries all it can.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	EmbedPatiently(ctx context.Context, texts []string) ([][]float32, error)
}

// Doubtful is a model that should count for less than most, or for some questions not at all.
type Doubtful interface {
	// Trust is above 0 and at most 1.
	Trust(question string) (float64, error)
}

// Store is the vectors of one source. It is safe for concurrent use.
type Store struct {
	// Model returns nil if the user has named none.
	Model func() (Model, error)
	// Dir names a directory for these vectors alone.
	Dir func() (string, error)

	// outage is the model's last failure to answer in time.
	outage atomic.Pointer[outage]
}

// probeText is embedded beside every question. A server may put any model behind a name, and this tells them apart.
const probeText = "Where is the handbook? 手册在哪里？"

// sameModel is the least cosine between two vectors of the probe. It allows for another precision of the same weights.
const sameModel = 0.98

// identity says which model some vectors are of.
type identity struct {
	name  string
	probe []float32
}

func (id identity) chunkSize() int { return chunkHead + len(id.probe) }

func (id identity) equal(other identity) bool {
	if id.name != other.name || len(id.probe) != len(other.probe) {
		return false
	}
	cosine := float32(0)
	for i, x := range id.probe {
		cosine += x * other.probe[i]
	}
	return cosine >= sameModel || slices.Equal(id.probe, other.probe)
}

// files is some open ones. Of two that have a page, the first counts.
type files []*file

// openFiles opens those of a directory that are intact.
func openFiles(dir string) (all files, err error) {
	// A sync writes a merged file before it removes the parts, so one more look finds it.
	for range 3 {
		all.close()
		all = nil
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		vanished := false
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), namePrefix) {
				continue
			}
			f, err := openFile(filepath.Join(dir, entry.Name()))
			if err == nil {
				all = append(all, f)
			}
			vanished = vanished || errors.Is(err, fs.ErrNotExist)
		}
		if !vanished {
			break
		}
	}
	return all, nil
}

func (all files) close() {
	for _, f := range all {
		f.close()
	}
}

// of closes the files of other models, and returns the rest.
func (all files) of(model identity) (kept files) {
	for _, f := range all {
		if f.model.equal(model) {
			kept = append(kept, f)
		} else {
			f.close()
		}
	}
	return kept
}

func (all files) find(sum uint64) (in *file, page int) {
	for _, f := range all {
		if page, ok := f.find(sum); ok {
			return f, page
		}
	}
	return nil, 0
}

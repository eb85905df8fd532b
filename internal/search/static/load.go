package static

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/base/mapped"
	"lx/internal/search/embed"
	"lx/internal/search/tokenizer"
)

const (
	maxTokenizer = 256 << 20
	// compiledPrefix starts the name of a compiled tokenizer. The rest stands for the state of its source.
	compiledPrefix = "tokens-"
)

// loaded is a model's files, mapped until it is garbage.
type loaded struct {
	// dir has the files, and stamp is their state when they were mapped.
	dir, stamp string
	tokens     *tokenizer.Tokenizer
	weights    *weights
	unmaps     []func()
}

// close unmaps at once a model that nobody else uses. Windows cannot overwrite its files until then.
func (l *loaded) close() {
	for _, unmap := range l.unmaps {
		unmap()
	}
}

// stampOf changes when either file does.
func stampOf(dir string) (string, error) {
	var parts []string
	for _, name := range []string{tokenizerFile, weightsFile} {
		info, err := os.Stat(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return "", fmt.Errorf("it has no %s", name)
		case err != nil:
			return "", err
		case !info.Mode().IsRegular():
			return "", fmt.Errorf("%s is not a regular file", name)
		case name == tokenizerFile && info.Size() > maxTokenizer:
			return "", tooLarge(name, maxTokenizer)
		}
		parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	}
	return home.Key(parts...), nil
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
}

// load opens the model in a folder. The tokenizer is kept in cache, compiled.
func load(folder, cache string) (*loaded, error) {
	below, err := findFiles(func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) })
	if err != nil {
		return nil, err
	}
	l := &loaded{dir: filepath.Join(folder, below)}
	if err := l.open(cache); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *loaded) open(cache string) (err error) {
	if l.stamp, err = stampOf(l.dir); err != nil {
		return err
	}
	file, err := l.mapFile(filepath.Join(l.dir, weightsFile))
	if err == nil {
		l.weights, err = readHeader(bytes.NewReader(file))
	}
	if err != nil {
		return inFile(weightsFile, err)
	}
	if l.tokens, err = l.openTokenizer(cache); err != nil {
		return inFile(tokenizerFile, err)
	}
	return inFile(weightsFile, l.weights.attach(file, l.tokens.Size()))
}

func inFile(name string, err error) error {
	if err == nil || errors.Is(err, errNotStatic) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (l *loaded) mapFile(name string) ([]byte, error) {
	name, err := filepath.EvalSymlinks(name) // Hugging Face's own cache is made of links.
	if err != nil {
		return nil, err
	}
	file, err := mapped.OpenFile(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if size == 0 {
		return nil, err
	}
	data, err := mapped.Open(file, int(size))
	if err == nil {
		unmap := sync.OnceFunc(func() { _ = mapped.Close(data) })
		l.unmaps = append(l.unmaps, unmap)
		runtime.AddCleanup(l, func(unmap func()) { unmap() }, unmap)
	}
	return data, err
}

func (l *loaded) openTokenizer(cache string) (*tokenizer.Tokenizer, error) {
	name := filepath.Join(cache, compiledPrefix+l.stamp)
	if compiled, err := l.mapFile(name); err == nil {
		if tokens, err := tokenizer.Open(compiled); err == nil {
			return tokens, nil
		}
		l.unmaps[len(l.unmaps)-1]()
	}
	source, err := os.ReadFile(filepath.Join(l.dir, tokenizerFile))
	if err != nil {
		return nil, err
	}
	compiled, err := tokenizer.Compile(withoutBOM(source))
	if err != nil {
		return nil, err
	}
	// A cache that cannot be written only costs time.
	earlier, _ := os.ReadDir(cache)
	for _, entry := range earlier {
		if strings.HasPrefix(entry.Name(), compiledPrefix) {
			_ = atomicfile.Remove(filepath.Join(cache, entry.Name()))
		}
	}
	_ = atomicfile.Fill(name, atomicfile.Bytes(compiled))
	return tokenizer.Open(compiled)
}

// embed gives each text the mean of its known tokens' vectors, at the length 1.
func (l *loaded) embed(texts []string) (vectors [][]float32, err error) {
	// The user's file may be saved over while it is mapped.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		problem := recover()
		if _, isFault := problem.(interface{ Addr() uintptr }); isFault {
			vectors, err = nil, errors.New("its files were changed while they were read")
		} else if problem != nil {
			panic(problem)
		}
	}()
	defer runtime.KeepAlive(l)
	for _, text := range texts {
		sum := make([]float32, l.weights.dimensions())
		for _, id := range l.tokens.Encode(strings.ToValidUTF8(text, "")) {
			if id == tokenizer.Unknown {
				continue
			}
			if err := l.weights.addToken(sum, id); err != nil {
				return nil, inFile(weightsFile, err)
			}
		}
		for _, x := range embed.Normalize(sum) {
			if math.IsNaN(float64(x)) {
				return nil, inFile(weightsFile, errors.New("it has numbers that are not finite"))
			}
		}
		vectors = append(vectors, sum)
	}
	return vectors, nil
}

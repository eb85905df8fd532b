package static

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/search/tokenizer"
)

const (
	// HubVariable names a mirror of the hub, as it does for Hugging Face's own tools.
	HubVariable = "HF_ENDPOINT"
	defaultHub  = "https://huggingface.co"

	maxSmallFile = 1 << 20
	maxWeights   = 4 << 30
	// stallTime is how long the hub may send nothing.
	stallTime = time.Minute
)

// Progress is how far the download of a model's weights has come. Total is -1 if the hub does not say.
type Progress struct{ Done, Total int64 }

// Fetch downloads a model of the hub, unless the cache has it intact. With offline, it fails instead.
func (m *Model) Fetch(ctx context.Context, offline bool, progress func(Progress)) error {
	isThere := func() bool {
		_, err := m.current()
		return err == nil
	}
	if !m.isOfHub || isThere() {
		return nil
	} else if offline {
		return m.failure(errors.New("it is not downloaded yet, and --offline forbids that"))
	}
	lock, err := home.Lock(ctx, filepath.Join(m.cache, "lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if isThere() {
		return nil // Another process has fetched it.
	}
	return m.failure(m.download(ctx, progress))
}

func (m *Model) download(ctx context.Context, progress func(Progress)) error {
	address, err := url.Parse(cmp.Or(os.Getenv(HubVariable), defaultHub))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return errors.New(HubVariable + " is not an http or https address")
	}
	from := hub{ctx, address.JoinPath(m.name, "resolve", "main")}
	below, err := findFiles(func(name string) ([]byte, error) { return from.read(name, maxSmallFile) })
	if err != nil {
		return err
	}
	tokens, err := from.read(path.Join(below, tokenizerFile), maxTokenizer)
	if err != nil {
		return err
	}
	// What lx cannot run is refused before the large file is fetched.
	if _, err := tokenizer.Compile(withoutBOM(tokens)); err != nil {
		return inFile(tokenizerFile, err)
	}
	partial := filepath.Join(m.cache, "partial")
	defer os.RemoveAll(partial)
	if err := cmp.Or(os.RemoveAll(partial), atomicfile.Write(filepath.Join(partial, tokenizerFile), tokens)); err != nil {
		return err
	}
	err = atomicfile.Fill(filepath.Join(partial, weightsFile), func(file *os.File) error {
		return cmp.Or(from.copyWeights(file, path.Join(below, weightsFile), progress), file.Sync())
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(atomicfile.RemoveAll(m.folder), os.Rename(partial, m.folder)); err != nil {
		return err
	}
	l, err := load(m.folder, m.cache)
	if err != nil {
		return errors.Join(err, atomicfile.RemoveAll(m.folder))
	}
	l.close()
	return nil
}

// hub is the files of one model.
type hub struct {
	ctx  context.Context
	base *url.URL
}

func (h hub) read(name string, limit int64) (data []byte, err error) {
	err = h.get(name, limit, func(Progress) {}, func(body io.Reader) error {
		data, err = io.ReadAll(body)
		return err
	})
	return data, err
}

// copyWeights stops at the header if that is not a static model's.
func (h hub) copyWeights(to io.Writer, name string, progress func(Progress)) error {
	return h.get(name, maxWeights, progress, func(body io.Reader) error {
		var header bytes.Buffer
		if _, err := readHeader(io.TeeReader(body, &header)); err != nil {
			return inFile(weightsFile, err)
		}
		_, err := io.Copy(to, io.MultiReader(&header, body))
		return err
	})
}

// absent is a file that the hub does not give. It answers alike for a model that is private and for none.
type absent struct{ error }

func (absent) Is(target error) bool { return target == fs.ErrNotExist }

func (h hub) get(name string, limit int64, progress func(Progress), use func(body io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(h.ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTime, func() { cancel(errors.New("it has stopped answering")) })
	defer stalled.Stop()
	failure := func(cause error) error {
		return fmt.Errorf("cannot download %s from %s: %w", name, h.base.Host, cmp.Or(context.Cause(ctx), cause))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.base.JoinPath(name).String(), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return failure(fmt.Errorf("%w; %s can name a mirror", errors.Unwrap(err), HubVariable)) // The outer error has the whole address.
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusNotFound || status == http.StatusUnauthorized || status == http.StatusForbidden:
		return absent{failure(fmt.Errorf("HTTP %d; check the name, and that the model is public", status))}
	case status != http.StatusOK:
		return failure(fmt.Errorf("HTTP %d", status))
	case response.ContentLength > limit:
		return tooLarge(name, limit)
	}
	so := Progress{Total: response.ContentLength}
	return use(readerFunc(func(into []byte) (int, error) {
		count, err := response.Body.Read(into)
		stalled.Reset(stallTime)
		so.Done += int64(count)
		progress(so)
		if so.Done > limit {
			return 0, tooLarge(name, limit)
		} else if err != nil && !errors.Is(err, io.EOF) {
			err = failure(err)
		}
		return count, err
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

package static

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"lx/internal/base/home"
	"lx/internal/dev/embedtest"
)

type changes map[string]string

// files is the usual model with some changes. An empty text removes a file.
func files(changed changes) fstest.MapFS {
	all := embedtest.StaticModel()
	for name, text := range changed {
		all[name] = &fstest.MapFile{Data: []byte(text)}
		if text == "" {
			delete(all, name)
		}
	}
	return all
}

func withArrays(arrays ...embedtest.Array) changes {
	return changes{weightsFile: string(embedtest.Safetensors(arrays...))}
}

func numbers[T any](name, numberType string, values []T, shape ...int) embedtest.Array {
	return embedtest.Array{Name: name, Type: numberType, Shape: shape, Values: values}
}

func named(t *testing.T, name string) *Model {
	t.Helper()
	dir := t.TempDir()
	for _, variable := range home.Variables() {
		t.Setenv(variable, dir)
	}
	m, err := New(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unmapAll(m) })
	return m
}

func inFolder(t *testing.T, changed changes) *Model {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "模型")
	if err := os.CopyFS(dir, files(changed)); err != nil {
		t.Fatal(err)
	}
	return named(t, dir)
}

func checkVectors(t *testing.T, m *Model) {
	t.Helper()
	got, err := m.Embed(t.Context(), []string{"Leave, zzz parking", "zzz \xff"})
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	if err != nil || !slices.EqualFunc(slices.Concat(got...), []float32{0.6, -0.8, 0, 0, 0, 0}, near) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFormats(t *testing.T) {
	usual := files(nil)
	for name, changed := range map[string]changes{
		"F32":  nil,
		"F64":  withArrays(numbers("embeddings", "F64", []float64{3: 3, 10: -4, 14: 0}, 5, 3)),
		"F16":  withArrays(numbers("embeddings", "F16", []uint16{3: 0x4200, 10: 0xC400, 14: 0}, 5, 3)),
		"tiny": withArrays(numbers("embeddings", "F16", []uint16{3: 0x0300, 10: 0x8400, 14: 0}, 5, 3)),
		"BF16": withArrays(numbers("embedding.weight", "BF16", []uint16{3: 0x4040, 10: 0xC080, 14: 0}, 5, 3)),
		"I8":   withArrays(numbers("embeddings", "I8", []int8{3: 90, 10: -120, 14: 0}, 5, 3)),
		"shared": withArrays(numbers("embeddings", "I8", []int8{0, -1, 0, 1, 0, 0}, 2, 3),
			numbers("mapping", "I64", []int64{0, 1, 1, 0, 0}, 5), numbers("weights", "F64", []float64{1, 3, 1, 4, 1}, 5)),
		"BOM": {tokenizerFile: "\uFEFF" + string(usual[tokenizerFile].Data), "config.json": "\uFEFF{}\r\n"},
		"module": {"modules.json": `[{"path": "0_Static", "type": "sentence_transformers.models.StaticEmbedding"}]`, tokenizerFile: "", weightsFile: "",
			"0_Static/" + tokenizerFile: string(usual[tokenizerFile].Data), "0_Static/" + weightsFile: string(usual[weightsFile].Data)},
	} {
		t.Run(name, func(t *testing.T) {
			checkVectors(t, inFolder(t, changed))
			m, _ := onHub(t, files(changed))
			if err := m.Fetch(t.Context(), false, func(Progress) {}); err != nil {
				t.Fatal(err)
			}
			checkVectors(t, m)
		})
	}
}

func TestBadModels(t *testing.T) {
	weights := string(files(nil)[weightsFile].Data)
	rows := numbers("embeddings", "I8", make([]int8, 15), 5, 3)
	for want, changed := range map[string]changes{
		"it has no tokenizer.json":              {tokenizerFile: ""},
		"tokenizer.json: it is damaged":         {tokenizerFile: "{"},
		"config.json: it is damaged":            {"config.json": "<html>"},
		"not in the safetensors format":         {weightsFile: "version https://git-lfs.github.com/spec/v1\n"},
		"model.safetensors: it is cut short":    {weightsFile: weights[:len(weights)-1]},
		"its header is damaged":                 withArrays(numbers("embeddings", "I8", make([]int8, 14), 5, 3)),
		"but the tokenizer has 5 tokens":        withArrays(numbers("embeddings", "I8", make([]int8, 12), 4, 3)),
		`the type "F8_E4M3"`:                    withArrays(numbers("embeddings", "F8_E4M3", make([]int8, 15), 5, 3)),
		`the array "bias"`:                      withArrays(rows, numbers("bias", "I8", []int8{1}, 1)),
		"token 1 is mapped to no vector":        withArrays(rows, numbers("mapping", "I32", []int32{1: 5, 4: 0}, 5)),
		"not finite":                            withArrays(numbers("embeddings", "F16", []uint16{3: 0x7E00, 14: 0}, 5, 3)),
		"not a static model":                    withArrays(numbers("encoder.layer.0", "I8", []int8{1}, 1)),
		"set LX_EMBED_URL":                      {"config.json": `{"model_type": "bert"}`},
		`the module "a.Dense" is not supported`: {"modules.json": `[{"type": "a.StaticEmbedding"}, {"type": "a.Dense"}]`},
		"is not within the model":               {"modules.json": `[{"type": "a.StaticEmbedding", "path": "../other"}]`},
	} {
		if _, err := inFolder(t, changed).Embed(t.Context(), []string{"leave"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFollowsItsFiles(t *testing.T) {
	m := inFolder(t, nil)
	checkVectors(t, m)
	unmapAll(m)
	compiled, _ := filepath.Glob(filepath.Join(m.cache, compiledPrefix+"*"))
	if len(compiled) != 1 || os.WriteFile(compiled[0], []byte("damaged"), 0o600) != nil {
		t.Fatalf("the cache has %v", compiled)
	}
	checkVectors(t, m)
	renamed := strings.Replace(string(files(nil)[tokenizerFile].Data), "lunch", "dinner", 1)
	if err := os.WriteFile(filepath.Join(m.folder, tokenizerFile), []byte(renamed), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := m.Embed(t.Context(), []string{"dinner"}); err != nil || got[0][2] != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

// onHub also returns a function that gives the names of the files that were asked for.
func onHub(t *testing.T, served fstest.MapFS) (*Model, func() []string) {
	var mutex sync.Mutex
	var asked []string
	server := httptest.NewServer(http.StripPrefix("/acme/tiny/resolve/main/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		asked = append(asked, r.URL.Path)
		mutex.Unlock()
		http.ServeFileFS(w, r, served, r.URL.Path)
	})))
	t.Cleanup(server.Close)
	t.Setenv(HubVariable, server.URL)
	return named(t, "acme/tiny"), func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(asked)
	}
}

func TestOnlyFetchDownloads(t *testing.T) {
	m, asked := onHub(t, files(nil))
	_, embedding := m.Embed(t.Context(), []string{"leave"})
	if offline := m.Fetch(t.Context(), true, nil); embedding == nil || offline == nil || len(asked()) > 0 {
		t.Fatalf("got %v and %v, after %v", embedding, offline, asked())
	}
	var last Progress
	for range 2 {
		if err := m.Fetch(t.Context(), false, func(so Progress) { last = so }); err != nil {
			t.Fatal(err)
		}
	}
	if len(asked()) != 4 || last.Done == 0 || last.Done != last.Total {
		t.Errorf("asked for %v, and came to %v", asked(), last)
	}
	unmapAll(m)
	if err := os.Truncate(filepath.Join(m.folder, weightsFile), 20); err != nil {
		t.Fatal(err)
	}
	if err := m.Fetch(t.Context(), false, func(Progress) {}); err != nil {
		t.Fatal(err)
	}
	checkVectors(t, m)
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	weights := string(files(nil)[weightsFile].Data)
	for want, changed := range map[string]changes{
		"set LX_EMBED_URL":   {"config.json": `{"model_type": "bert"}`},
		"not a static model": {"modules.json": `[{"type": "sentence_transformers.models.Transformer"}]`},
		`the model "BPE"`:    {tokenizerFile: `{"model": {"type": "BPE"}}`},
		"HTTP 404":           {tokenizerFile: ""},
		"cut short":          {weightsFile: weights[:len(weights)-1]},
	} {
		m, asked := onHub(t, files(changed))
		err := m.Fetch(t.Context(), false, func(Progress) {})
		left, _ := filepath.Glob(filepath.Join(m.cache, "*", "*"))
		if err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 || slices.Contains(asked(), weightsFile) != (want == "cut short") {
			t.Errorf("got %v, want %q; asked for %v, and left %v", err, want, asked(), left)
		}
	}
}

func unmapAll(m *Model) {
	if m.loaded != nil {
		m.loaded.close()
		m.loaded = nil
	}
}

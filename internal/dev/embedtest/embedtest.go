// Package embedtest is an embeddings server for tests and the benchmark. Its
// model knows no language: a text's vector is the sum of one for each word.
package embedtest

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"unicode"
)

// Dimensions is the length of a vector, as of a small real model.
const Dimensions = 384

// Options says how a Server behaves.
type Options struct {
	// Synonyms maps a word to one that means the same.
	Synonyms map[string]string
	// Weights tells one model from another.
	Weights uint64
	// Refuse, unless nil, returns the status with which to refuse some texts, or 0.
	Refuse func(texts []string) int
}

// Server is an http.Handler. Its zero value is ready.
type Server struct {
	mu      sync.Mutex
	options Options
	texts   []string
}

// Configure changes how the server behaves.
func (s *Server) Configure(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.options)
}

// Texts returns those that have been embedded since the last call.
func (s *Server) Texts() (texts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	texts, s.texts = s.texts, nil
	return texts
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	if r.URL.Path != "/v1/embeddings" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.Refuse != nil {
		if status := s.options.Refuse(request.Input); status != 0 {
			http.Error(w, `{"error": {"message": "refused\n\u001b[2J `+r.Header.Get("Authorization")+`"}}`, status)
			return
		}
	}
	type item struct {
		Index     int     `json:"index"`
		Embedding []int32 `json:"embedding"`
	}
	var items []item
	for i := len(request.Input) - 1; i >= 0; i-- { // The API promises no order.
		items = append(items, item{i, s.vector(request.Input[i])})
	}
	s.texts = append(s.texts, request.Input...)
	_ = json.NewEncoder(w).Encode(map[string][]item{"data": items}) // The client may have gone.
}

func (s *Server) vector(text string) []int32 {
	vector := make([]int32, Dimensions)
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if same, ok := s.options.Synonyms[word]; ok {
			word = same
		}
		hash := fnv.New64a()
		hash.Write([]byte(word))
		random := rand.NewPCG(hash.Sum64(), s.options.Weights)
		for i := 0; i < Dimensions; i += 8 {
			for j, bits := 0, random.Uint64(); j < 8; j, bits = j+1, bits>>8 {
				vector[i+j] += 2*int32(int8(bits)) + 1
			}
		}
	}
	return vector
}

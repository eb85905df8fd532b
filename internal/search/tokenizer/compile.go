package tokenizer

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
)

const magic = "lxtokens1\n"

var le = binary.LittleEndian

// recipe is all that a tokenizer needs besides its tables.
type recipe struct {
	Normalizers, PreTokenizers []step
	Added                      []addedToken
	// Size is one more than the highest id, and Unknown is -1 if no token stands for unknown text.
	Size, Unknown int
	IsUnigram     bool
	// Continuing marks WordPiece's tokens that go on with a word, and a word of more than MaxWord characters is unknown.
	Continuing string
	MaxWord    int
	// Scripts names those that the vocabulary has words in.
	Scripts []string
}

// step is a normalizer or a pre-tokenizer. It has the options of every type.
type step struct {
	Type          string `json:"type"`
	Normalizers   []step `json:"normalizers,omitempty"`
	PreTokenizers []step `json:"pretokenizers,omitempty"`

	Clean        bool  `json:"clean_text,omitempty"`
	Chinese      bool  `json:"handle_chinese_chars,omitempty"`
	StripAccents *bool `json:"strip_accents,omitempty"`
	Lowercase    bool  `json:"lowercase,omitempty"`

	StripLeft  bool                           `json:"strip_left,omitempty"`
	StripRight bool                           `json:"strip_right,omitempty"`
	Prepend    string                         `json:"prepend,omitempty"`
	Pattern    struct{ String, Regex string } `json:"pattern,omitzero"`
	Content    string                         `json:"content,omitempty"`

	Replacement    string `json:"replacement,omitempty"`
	AddPrefixSpace *bool  `json:"add_prefix_space,omitempty"`
	PrependScheme  string `json:"prepend_scheme,omitempty"`
	Split          *bool  `json:"split,omitempty"`
	Behavior       string `json:"behavior,omitempty"`
}

// flat takes sequences apart.
func (s *step) flat() (steps []step) {
	if s == nil {
		return nil
	} else if s.Type != "Sequence" {
		return []step{*s}
	}
	for _, part := range slices.Concat(s.Normalizers, s.PreTokenizers) {
		steps = append(steps, part.flat()...)
	}
	return steps
}

// model is the part of tokenizer.json that has the vocabulary.
type model struct {
	Type         string          `json:"type"`
	Vocabulary   json.RawMessage `json:"vocab"`
	UnknownToken string          `json:"unk_token"`
	Continuing   string          `json:"continuing_subword_prefix"`
	MaxWord      int             `json:"max_input_chars_per_word"`
	UnknownID    *int            `json:"unk_id"`
	ByteFallback bool            `json:"byte_fallback"`
}

// kind tells the type from the other fields, for the older files that do not name it.
func (m model) kind() string {
	switch {
	case m.Type == "" && m.UnknownID != nil:
		return "Unigram"
	case m.Type == "" && m.MaxWord > 0:
		return "WordPiece"
	}
	return m.Type
}

func unsupported(part, name string) error {
	return fmt.Errorf("the %s %.80q is not supported", part, name)
}

// Compile turns the text of a tokenizer.json into what [Open] reads.
func Compile(tokenizerJSON []byte) ([]byte, error) {
	var file struct {
		Added        []addedToken `json:"added_tokens"`
		Normalizer   *step        `json:"normalizer"`
		PreTokenizer *step        `json:"pre_tokenizer"`
		Model        model        `json:"model"`
	}
	if err := json.Unmarshal(tokenizerJSON, &file); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	r := recipe{Normalizers: file.Normalizer.flat(), PreTokenizers: file.PreTokenizer.flat(), Added: file.Added}
	ids, scores, err := r.readVocabulary(file.Model)
	if err != nil {
		return nil, err
	}
	r.Scripts = knownScripts(ids)
	t := &Tokenizer{recipe: r}
	if err := t.prepare(); err != nil {
		return nil, err
	}
	raw, normalized := map[string]int{}, map[string]int{}
	for i, token := range r.Added {
		if token.ID < 0 {
			return nil, fmt.Errorf("the token %.80q has a negative id", token.Content)
		}
		r.Size = max(r.Size, token.ID+1)
		if token.Normalized {
			normalized[t.normalize(token.Content)] = i
		} else {
			raw[token.Content] = i
		}
	}
	head, _ := json.Marshal(r)
	compiled := []byte(magic)
	for _, section := range [][]byte{head, scores, buildTrie(ids), buildTrie(raw), buildTrie(normalized)} {
		compiled = append(le.AppendUint32(compiled, uint32(len(section))), section...)
	}
	return le.AppendUint32(compiled, crc32.ChecksumIEEE(compiled)), nil
}

func (r *recipe) readVocabulary(m model) (ids map[string]int, scores []byte, err error) {
	switch m.kind() {
	case "WordPiece":
		ids, err = r.readWordPiece(m)
	case "Unigram":
		ids, scores, err = r.readUnigram(m)
	case "":
		err = errors.New("it names no type of model")
	default:
		err = unsupported("model", m.Type)
	}
	if err == nil && len(ids) == 0 {
		err = errors.New("its vocabulary is empty")
	}
	return ids, scores, err
}

func (r *recipe) readWordPiece(m model) (ids map[string]int, err error) {
	if err := json.Unmarshal(m.Vocabulary, &ids); err != nil {
		return nil, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	r.Unknown, r.Continuing, r.MaxWord = -1, m.Continuing, cmp.Or(m.MaxWord, math.MaxInt32)
	for token, id := range ids {
		if id < 0 || id >= math.MaxInt32 {
			return nil, fmt.Errorf("the token %.80q has the id %d", token, id)
		}
		r.Size = max(r.Size, id+1)
		if token == m.UnknownToken {
			r.Unknown = id
		}
	}
	return ids, nil
}

func (r *recipe) readUnigram(m model) (ids map[string]int, scores []byte, err error) {
	if m.ByteFallback {
		return nil, nil, unsupported("option", "byte_fallback")
	}
	var pairs [][2]any
	if err := json.Unmarshal(m.Vocabulary, &pairs); err != nil {
		return nil, nil, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	r.IsUnigram, r.Size, r.Unknown = true, len(pairs), *cmp.Or(m.UnknownID, new(-1))
	ids = make(map[string]int, len(pairs))
	for id, pair := range pairs {
		token, isText := pair[0].(string)
		score, isNumber := pair[1].(float64)
		if !isText || !isNumber {
			return nil, nil, fmt.Errorf("entry %d of its vocabulary is not a token and a score", id)
		}
		ids[token], scores = id, le.AppendUint64(scores, math.Float64bits(score))
	}
	return ids, scores, nil
}

// Open reads what [Compile] made, which must stay as it is while the tokenizer is in use.
func Open(compiled []byte) (*Tokenizer, error) {
	damaged := errors.New("the compiled tokenizer is damaged, or of another version")
	end := len(compiled) - 4
	if end < len(magic) || string(compiled[:len(magic)]) != magic || crc32.ChecksumIEEE(compiled[:end]) != le.Uint32(compiled[end:]) {
		return nil, damaged
	}
	rest := compiled[len(magic):end]
	next := func() (section []byte) {
		length := 4 + int(le.Uint32(rest))
		section, rest = rest[4:length], rest[length:]
		return section
	}
	t := &Tokenizer{}
	if json.Unmarshal(next(), &t.recipe) != nil {
		return nil, damaged
	}
	t.scores, t.vocabulary, t.rawAdded, t.normalizedAdded = next(), openTrie(next()), openTrie(next()), openTrie(next())
	t.continuing = t.vocabulary.below(t.recipe.Continuing)
	return t, t.prepare()
}

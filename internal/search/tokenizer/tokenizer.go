package tokenizer

import (
	"math"
	"slices"
	"unicode/utf8"
)

// Unknown stands, among ids, for a word or a character that the vocabulary lacks.
const Unknown = -1

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	recipe        recipe
	normalizers   []normalizer
	preTokenizers []preTokenizer

	vocabulary, rawAdded, normalizedAdded trie
	// continuing is the node of the vocabulary that has the tokens which go on with a word.
	continuing int
	scores     []byte
}

// prepare makes the recipe's steps.
func (t *Tokenizer) prepare() error {
	for _, s := range t.recipe.Normalizers {
		made, err := newNormalizer(s)
		if err != nil {
			return err
		}
		t.normalizers = append(t.normalizers, made)
	}
	for place, s := range t.recipe.PreTokenizers {
		made, err := newPreTokenizer(s, place)
		if err != nil {
			return err
		}
		t.preTokenizers = append(t.preTokenizers, made)
	}
	return nil
}

// Size is one more than the highest id.
func (t *Tokenizer) Size() int { return t.recipe.Size }

// Encode returns the ids of a text's tokens. The text is valid UTF-8.
func (t *Tokenizer) Encode(text string) (ids []int) {
	ids = make([]int, 0, len(text)/3)
	for raw, id := range t.cutAtAdded(t.rawAdded, text) {
		if raw == "" {
			ids = append(ids, id)
			continue
		}
		for part, id := range t.cutAtAdded(t.normalizedAdded, t.normalize(raw)) {
			if part == "" {
				ids = append(ids, id)
				continue
			}
			for _, word := range t.words(part, len(ids) == 0) {
				if t.recipe.IsUnigram {
					ids = t.appendLikeliest(ids, word)
				} else {
					ids = t.appendLongest(ids, word)
				}
			}
		}
	}
	for i, id := range ids {
		if id == t.recipe.Unknown {
			ids[i] = Unknown
		}
	}
	return ids
}

func (t *Tokenizer) normalize(text string) string {
	for _, normalize := range t.normalizers {
		text = normalize(text)
	}
	return text
}

func (t *Tokenizer) words(text string, isStart bool) []string {
	words := []string{text}
	for _, cut := range t.preTokenizers {
		parts := make([]string, 0, len(text)/4)
		for _, word := range words {
			parts = cut(parts, word, isStart)
		}
		words = parts
	}
	return words
}

// appendLongest is WordPiece: it takes the longest token, again and again. A word that cannot be finished so is unknown.
func (t *Tokenizer) appendLongest(ids []int, word string) []int {
	if utf8.RuneCountInString(word) > t.recipe.MaxWord {
		return append(ids, Unknown)
	}
	before := len(ids)
	for from := root; word != ""; from = t.continuing {
		length, id := t.vocabulary.longest(from, word)
		if length == 0 {
			return append(ids[:before], Unknown)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

// unknownScore is so low that a character is only unknown where no token will do.
const unknownScore = -1e4

// appendLikeliest is Unigram: of all ways to cut a word, it takes the one whose scores have the highest sum.
func (t *Tokenizer) appendLikeliest(ids []int, word string) []int {
	// A way is the best one to some byte of the word, known by its last token.
	type way struct {
		score      float64
		length, id int
	}
	ways := make([]way, len(word)+1)
	for start, r := range word {
		offer := func(length, id int, score float64) {
			score += ways[start].score
			if best := &ways[start+length]; best.length == 0 || score > best.score {
				*best = way{score, length, id}
			}
		}
		offer(utf8.RuneLen(r), Unknown, unknownScore)
		for length, id := range t.vocabulary.prefixes(root, word[start:]) {
			offer(length, id, math.Float64frombits(le.Uint64(t.scores[8*id:])))
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= ways[end].length {
		ids = append(ids, ways[end].id)
	}
	slices.Reverse(ids[before:])
	return ids
}

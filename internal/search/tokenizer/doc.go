// Package tokenizer cuts a text into a model's tokens, as its tokenizer.json says.
//
//	compiled, err := tokenizer.Compile(tokenizerJSON)
//	t, err := tokenizer.Open(compiled)
//	ids := t.Encode("some text")
//
// It has the WordPiece and Unigram models, and the normalizers and pre-tokenizers
// that go with them. Any other part is refused by name. Truncation, padding and
// the post-processor only shape a transformer's input, and are left out. The table of a
// Precompiled normalizer has no published format, so it is taken for SentencePiece's default, which is NFKC.
//
// # Compiled format, version 1
//
// Parsing a large vocabulary takes half a second, while a compiled one is read in
// place. Numbers are little-endian. After "lxtokens1\n" come sections, each a u32
// length and its bytes, and then the CRC-32 of all that:
//
//   - The recipe, in JSON: the steps of tokenizer.json, without their large tables.
//   - For Unigram, a float64 score for each token.
//   - Three tries: the vocabulary, the added tokens that are found in the raw
//     text, and those that are found in the normalized text.
package tokenizer

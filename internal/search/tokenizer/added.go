package tokenizer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken is one that is picked out of the text before the model sees it.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word,omitempty"`
	// StripLeft and StripRight have it take the white space beside it.
	StripLeft  bool `json:"lstrip,omitempty"`
	StripRight bool `json:"rstrip,omitempty"`
	Normalized bool `json:"normalized,omitempty"`
}

// cutAtAdded yields, in order, the id of each added token with no text, and the texts between them.
func (t *Tokenizer) cutAtAdded(added trie, text string) iter.Seq2[string, int] {
	return func(yield func(between string, id int) bool) {
		done := 0
		for at := 0; at < len(text) && !added.isEmpty(); {
			length, place := added.longest(root, text[at:])
			start, end := at, at+length
			at += max(length, 1)
			if length == 0 {
				continue
			}
			token, between := t.recipe.Added[place], text[done:start]
			if token.SingleWord && touchesWord(text[:start], text[end:]) {
				continue
			}
			if token.StripLeft {
				between = strings.TrimRightFunc(between, unicode.IsSpace)
			}
			if token.StripRight {
				at = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
			}
			if between != "" && !yield(between, 0) || !yield("", token.ID) {
				return
			}
			done = at
		}
		if done < len(text) {
			yield(text[done:], 0)
		}
	}
}

func touchesWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return isOfWord(last) || isOfWord(next)
}

// isOfWord is \w, as Unicode defines it for regular expressions.
func isOfWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control)
}

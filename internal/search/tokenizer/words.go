package tokenizer

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"
)

// preTokenizer appends the words of a text, which may be the start of the whole. No token spans two words.
type preTokenizer func(words []string, text string, isStart bool) []string

// newPreTokenizer makes the step that has some place in a sequence.
func newPreTokenizer(s step, place int) (preTokenizer, error) {
	switch s.Type {
	case "BertPreTokenizer":
		return byClass(unicode.IsSpace, isPunctuation, never), nil
	case "WhitespaceSplit":
		return byClass(unicode.IsSpace, never, never), nil
	case "Whitespace":
		return byClass(unicode.IsSpace, never, isOfWord), nil
	case "Punctuation":
		if cmp.Or(s.Behavior, "Isolated") != "Isolated" {
			return nil, unsupported("behavior of Punctuation", s.Behavior)
		}
		return byClass(never, isPunctuation, never), nil
	case "Metaspace":
		return newMetaspace(s, place)
	}
	return nil, unsupported("pre-tokenizer", s.Type)
}

func never(rune) bool { return false }

// isPunctuation includes ASCII's symbols, such as $ and +.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// byClass drops some characters and has some stand alone. A word of the others ends where their class changes.
func byClass(isDropped, isAlone, class func(rune) bool) preTokenizer {
	return func(words []string, text string, _ bool) []string {
		start, lastClass := 0, false
		for i, r := range text {
			dropped, alone, thisClass := isDropped(r), isAlone(r), class(r)
			if i > start && (dropped || alone || thisClass != lastClass) {
				words, start = append(words, text[start:i]), i
			}
			if dropped || alone {
				start = i + utf8.RuneLen(r)
			}
			if alone {
				words = append(words, text[i:start])
			}
			lastClass = thisClass
		}
		if start < len(text) {
			words = append(words, text[start:])
		}
		return words
	}
}

// newMetaspace writes spaces as a mark, with which a word then starts.
func newMetaspace(s step, place int) (preTokenizer, error) {
	mark, scheme, splits := s.Replacement, cmp.Or(s.PrependScheme, "always"), s.Split == nil || *s.Split
	if s.AddPrefixSpace != nil && !*s.AddPrefixSpace {
		scheme = "never"
	}
	switch {
	case utf8.RuneCountInString(mark) != 1:
		return nil, errors.New("the replacement of Metaspace is not one character")
	case scheme == "first" && place > 0:
		return nil, unsupported("prepend_scheme of a Metaspace that follows another pre-tokenizer", scheme)
	case scheme != "always" && scheme != "first" && scheme != "never":
		return nil, unsupported("prepend_scheme", scheme)
	}
	return func(words []string, text string, isStart bool) []string {
		text = strings.ReplaceAll(text, " ", mark)
		if (scheme == "always" || scheme == "first" && isStart) && !strings.HasPrefix(text, mark) {
			text = mark + text
		}
		for splits {
			end := 1 + strings.Index(text[1:], mark)
			if end == 0 {
				break
			}
			words, text = append(words, text[:end]), text[end:]
		}
		return append(words, text)
	}, nil
}

// Package worddiff shows which words of some changed lines differ. A paragraph
// is one line, so a diff by lines repeats it whole for the sake of one word.
//
//	lines := linediff.Compare(ctx, old, edited, linediff.Options{Horizon: 3})
//	worddiff.Printer{Mode: worddiff.Plain, Context: 3}.Write(ctx, w, "name", lines)
//
// Chinese and Japanese have no spaces, so each of their characters is a word.
package worddiff

import (
	"context"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/linediff"
)

// Span is some bytes of a text.
type Span struct{ Start, End int }

func (s Span) of(text []byte) []byte { return text[s.Start:s.End] }

// Splitter finds the words of a text. What lies between them is not compared.
type Splitter func(text []byte) []Span

// change replaces some words. A side that has none is the place after the word before.
type change struct{ old, edited Span }

func compare(ctx context.Context, old, edited []byte, split Splitter) (changes []change) {
	oldWords, newWords := split(old), split(edited)
	asLines := func(text []byte, words []Span) []byte {
		lines := make([]byte, 0, len(text)+len(words))
		for _, word := range words {
			if text[word.Start] != '\n' { // A line end that is a word becomes an empty line.
				lines = append(lines, word.of(text)...)
			}
			lines = append(lines, '\n')
		}
		return lines
	}
	for _, c := range linediff.Compare(ctx, asLines(old, oldWords), asLines(edited, newWords), linediff.Options{}).Changes {
		changes = append(changes, change{covering(oldWords, c.Old), covering(newWords, c.New)})
	}
	return changes
}

func covering(words []Span, some linediff.Span) Span {
	switch {
	case some.Len() > 0:
		return Span{words[some.Start].Start, words[some.End-1].End}
	case some.Start > 0:
		return Span{words[some.Start-1].End, words[some.Start-1].End}
	}
	return Span{}
}

// IsUnspaced reports whether a character is of a script that is written without spaces, or is its punctuation.
func IsUnspaced(r rune) bool {
	const firstWide, lastPunctuation, firstFullWidth, lastFullWidth = 0x2E80, 0x30FF, 0xFF01, 0xFF9F
	return r >= firstWide && (r <= lastPunctuation || r >= firstFullWidth && r <= lastFullWidth || unicode.Is(unicode.Han, r))
}

// A class of characters says how they make words.
type class int

const (
	between class = iota
	alone
	letters
	blanks
)

func byClass(text []byte, classOf func(rune) class) (words []Span) {
	last := between
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		switch this := classOf(r); {
		case this == between:
			last = between
		case this == last && this != alone, last != between && unicode.IsMark(r) && text[at-1] != '\n':
			words[len(words)-1].End += size
		default:
			words, last = append(words, Span{at, at + size}), this
		}
		at += size
	}
	return words
}

// spaced is git's words, which white space parts.
func spaced(text []byte) []Span {
	return byClass(text, func(r rune) class {
		switch {
		case r == ' ' || r == '\t' || r == '\n' || r == '\r':
			return between
		case IsUnspaced(r):
			return alone
		}
		return letters
	})
}

// everything leaves no byte out, so that no change is hidden. Each mark of punctuation is a word.
func everything(text []byte) []Span {
	return byClass(text, func(r rune) class {
		switch {
		case r == ' ' || r == '\t':
			return blanks
		case (unicode.IsLetter(r) || unicode.IsDigit(r)) && !IsUnspaced(r):
			return letters
		}
		return alone
	})
}

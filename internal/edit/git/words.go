package git

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"lx/commands/option"
	"lx/internal/base/regex"
	"lx/internal/base/worddiff"
)

func (f *format) wordFlags(set *option.Set) {
	setMode := func(mode worddiff.Mode) {
		if f.words = mode; mode == worddiff.Color {
			f.color = "always"
		}
	}
	set.Value("--word-diff[=MODE]", "mark the changed words: plain, color, porcelain, or brief for only a few words round each", func(name string) error {
		name, err := option.Match("--word-diff", cmp.Or(name, string(worddiff.Plain)), worddiff.Modes()...)
		setMode(worddiff.Mode(name))
		return err
	})
	set.Value("--color-words[=REGEX]", "mark them by colour alone", func(pattern string) error {
		setMode(worddiff.Color)
		return f.setWordPattern(pattern)
	})
	set.Value("--word-diff-regex=REGEX", "what a word is; by default, text between spaces or one Chinese character", func(pattern string) error {
		f.words = cmp.Or(f.words, worddiff.Plain)
		return f.setWordPattern(pattern)
	})
}

func (f *format) setWordPattern(pattern string) error {
	if pattern == "" {
		return nil
	}
	word, err := regex.Compile(pattern, regex.Options{Syntax: regex.Extended, Multiline: true})
	f.split = func(text []byte) (words []worddiff.Span) {
		for from := 0; from < len(text); {
			start, end, _ := word.Find(text, from) // A pattern that runs away finds no more words.
			if start < 0 {
				break
			}
			if line, _, _ := bytes.Cut(text[start:end], []byte("\n")); len(line) > 0 {
				from = start + len(line)
				words = append(words, worddiff.Span{Start: start, End: from})
			} else {
				_, size := utf8.DecodeRune(text[start:])
				from = start + size
			}
		}
		return words
	}
	return err
}

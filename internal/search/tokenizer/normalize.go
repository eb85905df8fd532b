package tokenizer

import (
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"lx/internal/base/regex"
)

type normalizer func(text string) string

func newNormalizer(s step) (normalizer, error) {
	switch s.Type {
	case "BertNormalizer":
		return s.normalizeForBERT, nil
	case "Lowercase":
		return lowercase, nil
	case "NFC":
		return norm.NFC.String, nil
	case "NFD":
		return norm.NFD.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "NFKD":
		return norm.NFKD.String, nil
	case "StripAccents":
		return func(text string) string { return without(unicode.M, text) }, nil
	case "Strip":
		return s.strip, nil
	case "Prepend":
		return s.prepend, nil
	case "Replace":
		return newReplace(s)
	case "Precompiled":
		return func(text string) string { return step{Clean: true}.normalizeForBERT(norm.NFKC.String(text)) }, nil
	}
	return nil, unsupported("normalizer", s.Type)
}

// lowercase looks at one character at a time. Only İ has a lower case of two.
func lowercase(text string) string { return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) }

func without(class *unicode.RangeTable, text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(class, r) {
			return -1
		}
		return r
	}, text)
}

func (s step) strip(text string) string {
	if s.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

func (s step) prepend(text string) string {
	if text == "" {
		return ""
	}
	return s.Prepend + text
}

func (s step) normalizeForBERT(text string) string {
	out := make([]byte, 0, len(text)+len(text)/2)
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case s.Chinese && isIdeograph(r):
			out = append(utf8.AppendRune(append(out, ' '), r), ' ')
		case s.Clean && isInvisible(r):
		case s.Clean && unicode.IsSpace(r):
			out = append(out, ' ')
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	text = string(out)
	if s.StripAccents == nil && s.Lowercase || s.StripAccents != nil && *s.StripAccents {
		text = without(unicode.Mn, norm.NFD.String(text))
	}
	if s.Lowercase {
		text = lowercase(text)
	}
	return text
}

func isInvisible(r rune) bool {
	return r != '\t' && r != '\n' && r != '\r' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co))
}

// isIdeograph leaves out the later extensions, and the Han characters that are marks or radicals.
func isIdeograph(r rune) bool {
	return unicode.Is(unicode.Han, r) && (r >= 0x3400 && r <= 0xFAFF || r >= 0x20000 && r <= 0x2CEAF || r >= 0x2F800 && r <= 0x2FA1F)
}

func newReplace(s step) (normalizer, error) {
	if s.Pattern.String != "" {
		return func(text string) string { return strings.ReplaceAll(text, s.Pattern.String, s.Content) }, nil
	}
	compiled, err := regex.Compile(s.Pattern.Regex, regex.Options{Syntax: regex.Perl, UnicodeClasses: true, Multiline: true})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", unsupported("pattern", s.Pattern.Regex), err)
	} else if matchesNothing, _ := compiled.MatchString(""); matchesNothing {
		return nil, unsupported("pattern", s.Pattern.Regex)
	}
	clones := &sync.Pool{New: func() any { return compiled.Clone() }}
	return func(text string) string {
		pattern := clones.Get().(*regex.Regexp)
		defer clones.Put(pattern)
		var out strings.Builder
		done := 0
		for from := 0; from <= len(text); {
			start, end, err := pattern.FindString(text, from)
			if start < 0 || err != nil {
				break
			}
			out.WriteString(text[done:start])
			out.WriteString(s.Content)
			done, from = end, end
			if start == end {
				_, size := utf8.DecodeRuneInString(text[end:])
				from += max(size, 1)
			}
		}
		return out.String() + text[done:]
	}, nil
}

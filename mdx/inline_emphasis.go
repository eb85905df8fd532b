package mdx

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxDelimiters is the longest run that is markup. More are text, such as a masked password.
const maxDelimiters = 4

func isDelimiter(b byte) bool { return b == '*' || b == '_' || b == '~' }

// neighbours returns the characters around the n bytes at s[i]. An end counts as a space.
func neighbours(s string, i, n int) (before, after rune) {
	before, after = ' ', ' '
	if i > 0 {
		before, _ = utf8.DecodeLastRuneInString(s[:i])
	}
	if i+n < len(s) {
		after, _ = utf8.DecodeRuneInString(s[i+n:])
	}
	return before, after
}

// flanking tells what the run of n delimiters at s[i] can do. Unlike in
// CommonMark, only ASCII punctuation beside ASCII letters stops emphasis, so
// **注意：**请 is bold; and the single * in a*b is never markup.
func flanking(s string, i, n int) (canOpen, canClose bool) {
	before, after := neighbours(s, i, n)
	ascii := func(r rune, is func(byte) bool) bool { return r < utf8.RuneSelf && is(byte(r)) }
	if n > maxDelimiters || s[i] == '~' && n != 2 || n == 1 && ascii(before, isAlnum) && ascii(after, isAlnum) {
		return false, false
	}
	faces := func(inner, outer rune) bool {
		inWord := s[i] == '_' && (unicode.IsLetter(outer) || unicode.IsDigit(outer))
		return !unicode.IsSpace(inner) && !inWord && (!ascii(inner, isPunct) || !ascii(outer, isAlnum))
	}
	return faces(after, before), faces(before, after)
}

// standardFlanking is flanking by CommonMark's rules, except beside Chinese and
// its punctuation, and in a range such as 1~9, where those are plainly not what a writer means.
func standardFlanking(s string, i, n int) (canOpen, canClose bool) {
	const firstWide = '\u2E80'
	before, after := neighbours(s, i, n)
	if s[i] == '~' && (n > 2 || unicode.IsDigit(after)) || max(before, after) >= firstWide {
		return flanking(s, i, n)
	}
	isMark := func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
	faces := func(inner, outer rune) bool {
		return !unicode.IsSpace(inner) && (unicode.IsSpace(outer) || isMark(outer) || !isMark(inner) && s[i] != '_')
	}
	return faces(after, before), faces(before, after)
}

func (p *inlineParser) delimiter(i int) int {
	run := runLength(p.src[i:])
	canOpen, canClose := flanking(p.src, i, run)
	if p.standard {
		canOpen, canClose = standardFlanking(p.src, i, run)
	}
	canOpen, canClose = p.urls.limitFlanking(p.src, i, run, canOpen, canClose)
	name, left := p.src[i:i+1], run
	for canClose && left > 0 {
		at := p.lastOpener(func(o *opener) bool {
			// CommonMark's rule of three tells *a**b**c* from *a*, *b*, *c*.
			clash := (canOpen || o.canClose) && (o.run+run)%3 == 0 && run%3 != 0
			return o.name == name && !clash || o.isLink
		})
		if at < 0 || p.openers[at].isLink {
			break
		}
		left -= p.closeEmphasis(at, i+run-left, left)
	}
	if canOpen && left > 0 {
		p.open(i+run-left, left, opener{name: name, run: run, canClose: canClose})
	}
	return run
}

// closeEmphasis pairs delimiters at i with an opener's, and returns how many.
func (p *inlineParser) closeEmphasis(at, i, available int) int {
	o := p.openers[at]
	unused := p.pieces[o.piece].text
	n, m := min(len(unused), available, 2), italicMark
	if o.name == "~" {
		m = strikeMark
	} else if n == 2 {
		m = boldMark
	}
	p.add(i, n, piece{})
	p.style(o.piece, m, Style{})
	p.pieces[o.piece].text = unused[n:]

	// Emphasis that opened inside this one can no longer close.
	inside := slices.DeleteFunc(p.openers[at+1:], func(o opener) bool { return o.run > 0 })
	for k := range inside {
		inside[k].crossed = true
	}
	p.openers = p.openers[:at+1+len(inside)]
	if len(unused) == n {
		p.openers = slices.Delete(p.openers, at, at+1)
	}
	return n
}

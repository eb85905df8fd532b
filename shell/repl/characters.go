package repl

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// attaches reports whether r takes no room of its own, and so belongs to the character before it.
func attaches(r rune) bool {
	const jungseong, lastJongseong = 0x1160, 0x11ff // the later parts of a decomposed Hangul syllable
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || jungseong <= r && r <= lastJongseong
}

// cutFirstCharacter splits text after its first character and the marks on that.
func cutFirstCharacter(text string) (character, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	rest = strings.TrimLeftFunc(text[size:], attaches)
	return text[:len(text)-len(rest)], rest
}

// cutLastCharacter splits text before its last character and the marks on that.
func cutLastCharacter(text string) (rest, character string) {
	rest = strings.TrimRightFunc(text, attaches)
	_, size := utf8.DecodeLastRuneInString(rest)
	return text[:len(rest)-size], text[len(rest)-size:]
}

func inWord(character string) bool {
	r, _ := utf8.DecodeRuneInString(character)
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc)
}

// cutFirstWord splits text at the end of its first word.
func cutFirstWord(text string) (word, rest string) {
	rest = text
	for entered := false; rest != ""; {
		character, after := cutFirstCharacter(rest)
		if entered && !inWord(character) {
			break
		}
		rest, entered = after, inWord(character)
	}
	return text[:len(text)-len(rest)], rest
}

// cutLastWord splits text at the start of its last word.
func cutLastWord(text string) (rest, word string) {
	rest = text
	for entered := false; rest != ""; {
		before, character := cutLastCharacter(rest)
		if entered && !inWord(character) {
			break
		}
		rest, entered = before, inWord(character)
	}
	return rest, text[len(rest):]
}

// transpose swaps the characters on each side of the cursor, or at the end of the line the last two.
func transpose(before, after string) (newBefore, newAfter string) {
	start, second, rest := before, "", ""
	if after == "" {
		start, second = cutLastCharacter(before)
	} else {
		second, rest = cutFirstCharacter(after)
	}
	if start == "" {
		return before, after
	}
	start, first := cutLastCharacter(start)
	return start + second + first, rest
}

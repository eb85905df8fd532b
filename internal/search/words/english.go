package words

import (
	"bytes"
	"strings"
)

// IsStopWord reports whether a folded word says nothing about what a question is after.
func IsStopWord(word string) bool {
	const stopWords = " a about an and are as at be by can could did do does don for from has have how i in into is it its me my of on or our" +
		" should that the their there this to was we were what when where which who why will with would you your "
	return strings.Contains(stopWords, " "+word+" ")
}

// ShortestStem is how many bytes of a word [Stem] always leaves.
const ShortestStem = 3

// Stem cuts a folded English word down to a prefix that its forms share. Other text is left as it is.
func Stem(word []byte) []byte {
	if len(word) <= ShortestStem {
		return word
	}
	ends := func(suffix string) bool {
		return len(word) >= len(suffix) && string(word[len(word)-len(suffix):]) == suffix
	}
	cut := func(least int, suffix string) bool {
		found := len(word)-len(suffix) >= least && ends(suffix)
		if found {
			word = word[:len(word)-len(suffix)]
		}
		return found
	}
	if !ends("ss") && !ends("us") {
		cut(ShortestStem, "s")
	}
	isVerbForm := (ends("ing") || ends("ed") && !ends("eed")) && bytes.ContainsAny(word[:len(word)-3], "aeiouy")
	switch {
	case isVerbForm && (cut(ShortestStem, "ing") || cut(ShortestStem, "ied") || cut(ShortestStem, "ed")):
		// The p of stopped is doubled, but the l of rolled is not.
		if last := len(word) - 1; last >= ShortestStem && word[last] == word[last-1] && strings.IndexByte("lszf", word[last]) < 0 {
			word = word[:last]
		}
		cut(ShortestStem, "y")
	case cut(ShortestStem+2, "ation"), cut(ShortestStem+2, "ion"):
	case cut(ShortestStem, "ie"), cut(ShortestStem, "e"), cut(ShortestStem, "y"):
	}
	cut(ShortestStem+2, "at")
	return word
}

// Term is what the index has for a token.
func (t Token) Term() []byte {
	if t.Kind > Compound {
		return t.Text
	}
	return Stem(t.Text)
}

// StartOf hashes as much of a token as its stem must share, which is also one Chinese character.
func StartOf(token []byte) (hash uint16) {
	for _, b := range token[:min(len(token), ShortestStem)] {
		hash = hash*41 + uint16(b)
	}
	return hash
}

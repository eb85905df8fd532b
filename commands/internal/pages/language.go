package pages

import (
	"strings"
	"unicode"
)

func isIdeograph(r rune) bool {
	return r >= 0x3040 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func isWordRune(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isIdeograph(r) }

// withoutChineseFillers breaks a question at its question words and particles.
func withoutChineseFillers(words string) string {
	words = strings.ReplaceAll(words, "目的", "目\x00")
	for filler := range strings.FieldsSeq("为什么 是什么 什么是 怎么办 怎么样 有哪些 是多少 什么 如何 怎么 怎样 哪些 哪个 是否 多少 请问 可以 应该 的 吗 呢") {
		words = strings.ReplaceAll(words, filler, " ")
	}
	return strings.ReplaceAll(words, "目\x00", "目的")
}

func isStopWord(word string) bool {
	const stopWords = " a about an and are as at be by can could did do does don for from has have how i in into is it its me my of on or our" +
		" should that the their there this to was we were what when where which who why will with would you your "
	return strings.Contains(stopWords, " "+word+" ")
}

// stem cuts an English word in lower case down to a prefix that its forms share.
func stem(word string) string {
	const shortest = 3
	cut := func(least int, suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(word, suffix) && len(word)-len(suffix) >= least {
				word = word[:len(word)-len(suffix)]
				return true
			}
		}
		return false
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		cut(shortest, "s")
	}
	if !strings.HasSuffix(word, "eed") && strings.ContainsAny(word[:max(len(word)-3, 0)], "aeiouy") && cut(shortest, "ing", "ied", "ed") {
		if last := len(word) - 1; last >= shortest && word[last] == word[last-1] && !strings.Contains("lszf", word[last:]) {
			word = word[:last]
		}
		cut(shortest, "y")
	} else if !cut(shortest+2, "ation", "ion") {
		cut(shortest, "ie", "e", "y")
	}
	cut(shortest+2, "at")
	return word
}

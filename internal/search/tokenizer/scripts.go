package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An English vocabulary has the letters of Russian and a few hundred Chinese
// characters, but no words of either. It takes this many tokens, or this share of all, to know a script.
const scriptTokens, scriptShare = 1000, 0.1

// knownScripts names those in which a vocabulary has words.
func knownScripts(ids map[string]int) (known []string) {
	byLetter := map[rune]int{}
	for token := range ids {
		if at := strings.IndexFunc(token, unicode.IsLetter); at >= 0 {
			letter, _ := utf8.DecodeRuneInString(token[at:])
			byLetter[letter]++
		}
	}
	for name, script := range unicode.Scripts {
		count := 0
		for letter, tokens := range byLetter {
			if unicode.Is(script, letter) {
				count += tokens
			}
		}
		if count >= scriptTokens || float64(count) >= scriptShare*float64(len(ids)) {
			known = append(known, name)
		}
	}
	slices.Sort(known)
	return known
}

// Familiar is the share of a text's letters that are of scripts in which the vocabulary has
// words. They count by their bytes, since a Chinese character says as much as three letters.
func (t *Tokenizer) Familiar(text string) float64 {
	known, all := 0, 0
	for _, r := range text {
		if !unicode.IsLetter(r) || unicode.Is(unicode.Common, r) {
			continue
		}
		all += utf8.RuneLen(r)
		if slices.ContainsFunc(t.recipe.Scripts, func(name string) bool { return unicode.Is(unicode.Scripts[name], r) }) {
			known += utf8.RuneLen(r)
		}
	}
	if all == 0 {
		return 1
	}
	return float64(known) / float64(all)
}

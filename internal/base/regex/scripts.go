package regex

import (
	"slices"
	"strings"
)

// ranges holds the first and the last character of each range in turn.
type ranges string

func (r ranges) test() func(rune) bool {
	bounds := []rune(r)
	slices.Sort(bounds)
	return func(r rune) bool {
		at, isBound := slices.BinarySearch(bounds, r)
		return isBound || at%2 == 1
	}
}

// withExtensions widens the test for \p{name} to the characters that the script
// shares with others, such as 、 and 「 for Han. PCRE means that by a bare script
// name; Rust means it only after scx=.
func withExtensions(test func(rune) bool, name string, byDefault bool) func(rune) bool {
	extended := byDefault
	if at := strings.IndexAny(name, "=:"); at >= 0 {
		property := looseName(name[:at])
		extended, name = property == "scx" || property == "scriptextensions", name[at+1:]
	}
	shared := sharedWith(looseName(name))
	if !extended || shared == "" {
		return test
	}
	isShared := shared.test()
	return func(r rune) bool { return isShared(r) || test(r) }
}

// sharedWith returns what Unicode's Script_Extensions adds to an East Asian script.
func sharedWith(script string) ranges {
	const punctuation = "\u3001\u3003\u3008\u3011\u3013\u301F\u3030\u3030\u3037\u3037\u30FB\u30FB\uFE45\uFE46\uFF61\uFF65"
	switch script {
	case "han", "hani":
		return punctuation + "\u3006\u3006\u302A\u302D\u303C\u303F\u3190\u319F\u31C0\u31E3" +
			"\u3220\u3247\u3280\u32B0\u32C0\u32CB\u32FF\u32FF\u3358\u3370\u337B\u337F\u33E0\u33FE\uA700\uA707\U0001D360\U0001D371\U0001F250\U0001F251"
	case "hiragana", "katakana":
		return punctuation + "\u3031\u3035\u303C\u303D\u3099\u309C\u30A0\u30A0\u30FC\u30FC\uFF70\uFF70\uFF9E\uFF9F"
	case "hangul":
		return punctuation
	}
	return ""
}

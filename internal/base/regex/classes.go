package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"lx/internal/base/screen"
)

// InClass reports whether r is in [:name:], for the patterns that are not regular expressions.
func InClass(name string, r rune) bool {
	test := posixClass(name)
	return test != nil && test(r)
}

// posixClass returns the test for [:name:] as glibc's C.UTF-8 has it, or nil.
func posixClass(name string) func(rune) bool {
	switch name {
	case "alpha":
		return func(r rune) bool { return isAlnum(r) && !isDigit(r) }
	case "digit":
		return isDigit
	case "alnum":
		return isAlnum
	case "upper":
		return func(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Lt, unicode.Other_Uppercase) }
	case "lower":
		return func(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }
	case "space":
		return isSpace
	case "blank":
		return func(r rune) bool { return r == '\t' || isSpace(r) && unicode.Is(unicode.Zs, r) }
	case "punct":
		return func(r rune) bool { return screen.IsPrint(r) && !isSpace(r) && !isAlnum(r) }
	case "print":
		return screen.IsPrint
	case "graph":
		return func(r rune) bool { return screen.IsPrint(r) && !isSpace(r) }
	case "cntrl":
		return func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	case "xdigit":
		return func(r rune) bool { return digitValue(r) < 16 }
	}
	return nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// digitValue returns the value of r as a digit of base 36, or 36.
func digitValue(r rune) int {
	switch {
	case isDigit(r):
		return int(r - '0')
	case 'a' <= r|0x20 && r|0x20 <= 'z':
		return int(r|0x20-'a') + 10
	}
	return 36
}

func isAlnum(r rune) bool {
	if r < utf8.RuneSelf {
		return digitValue(r) < 36
	}
	return unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

// isSpace leaves out the spaces that do not break, as glibc does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xA0 && r != 0x2007 && r != 0x202F
}

func isGNUWord(r rune) bool   { return r == '_' || isAlnum(r) }
func isASCIIWord(r rune) bool { return r == '_' || digitValue(r) < 36 }

func isUnicodeWord(r rune) bool {
	return isGNUWord(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.M, unicode.Pc, unicode.Join_Control)
}

// unicodeClass returns the test for \p{name}, or nil.
func unicodeClass(name string) func(rune) bool {
	if at := strings.IndexAny(name, "=:"); at >= 0 {
		name = name[at+1:]
	}
	name = looseName(name)
	switch name {
	case "any":
		return func(r rune) bool { return r < rawByte }
	case "ascii":
		return func(r rune) bool { return r < utf8.RuneSelf }
	case "alphabetic", "alpha":
		return func(r rune) bool { return isAlnum(r) && !unicode.IsDigit(r) }
	case "uppercase", "upper", "lowercase", "lower":
		return posixClass(name[:len("upper")])
	case "l&":
		name = "lc"
	case "hani":
		name = "han"
	}
	if emoji := emojiRanges(name); emoji != "" {
		return emoji.test()
	}
	for alias, category := range unicode.CategoryAliases {
		if looseName(alias) == name {
			name = looseName(category)
		}
	}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for known, table := range tables {
			if looseName(known) == name {
				return func(r rune) bool { return unicode.Is(table, r) }
			}
		}
	}
	return nil
}

func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == ' ' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

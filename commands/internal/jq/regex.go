package jq

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"lx/internal/base/regex"
)

// pattern is a compiled regex with its flags. lx's own engine has the look-around
// and back-references of jq's, which Go's lacks.
type pattern struct {
	*regex.Regexp
	global, skipEmpty bool
	// names has each group's name or nil.
	names []any
}

func regexNatives() []native {
	with := func(name string, use func(p *pattern, text string) any) native {
		return native{name, 2, func(s *session, input any, args []any) any {
			text, ok := input.(string)
			if !ok {
				return errors.New(describe(input) + " cannot be matched, as it is not a string")
			}
			p, err := s.pattern(args[0], args[1])
			if err != nil {
				return err
			}
			return use(p, text)
		}}
	}
	return []native{with("test", (*pattern).test), with("_lx_matches", (*pattern).matches), with("_lx_between", (*pattern).between)}
}

func (s *session) pattern(sourceArg, flagsArg any) (*pattern, error) {
	source, ok := sourceArg.(string)
	if !ok {
		return nil, errors.New(describe(sourceArg) + " is not a string")
	}
	flags, ok := flagsArg.(string)
	if !ok && flagsArg != nil {
		return nil, errors.New(describe(flagsArg) + " is not a string")
	}
	key := [2]string{source, flags}
	if p := s.patterns[key]; p != nil {
		return p, nil
	}
	p, err := compilePattern(source, flags)
	if len(s.patterns) > 64 {
		clear(s.patterns)
	}
	s.patterns[key] = p
	return p, err
}

func compilePattern(source, flags string) (*pattern, error) {
	if strings.Trim(flags, "gixnspl") != "" {
		return nil, errors.New(flags + " is not a valid modifier string")
	}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	if has("x") {
		source = "(?x)" + source
	}
	re, err := regex.Compile(source, regex.Options{Syntax: regex.Perl, IgnoreCase: has("i"), DotAll: has("p"), UnicodeClasses: true})
	if err != nil {
		return nil, fmt.Errorf("Regex failure: %w", err)
	}
	p := &pattern{re, has("g"), has("n"), make([]any, re.Groups()+1)}
	for _, rest := range strings.Split(source, "<") {
		if name, _, _ := strings.Cut(rest, ">"); re.GroupIndex(name) > 0 {
			p.names[re.GroupIndex(name)] = name
		}
	}
	return p, nil
}

// find returns the groups of the first match, or of each if the pattern is global.
func (p *pattern) find(text string) (found [][]int, err error) {
	for from := 0; from <= len(text) && (p.global || found == nil); {
		groups, err := p.SubmatchString(text, from)
		if groups == nil {
			return found, err
		}
		if from = groups[1]; groups[0] == from {
			_, size := utf8.DecodeRuneInString(text[from:])
			if from += max(size, 1); p.skipEmpty {
				continue
			}
		}
		found = append(found, slices.Clone(groups))
	}
	return found, nil
}

func (p *pattern) test(text string) any {
	if !p.skipEmpty {
		return orError(p.MatchString(text))
	}
	found, err := p.find(text)
	return orError(found != nil, err)
}

func (p *pattern) matches(text string) any {
	found, err := p.find(text)
	matches, bytePos, charPos := make([]any, len(found)), 0, 0
	offset := func(pos int) int {
		if pos < bytePos {
			charPos -= utf8.RuneCountInString(text[pos:bytePos])
		} else {
			charPos += utf8.RuneCountInString(text[bytePos:pos])
		}
		bytePos = pos
		return charPos
	}
	describeGroup := func(bounds []int, lastKey string, last any) object {
		if bounds[0] < 0 {
			return objectOf("offset", -1, "string", nil, "length", 0, lastKey, last)
		}
		part := text[bounds[0]:bounds[1]]
		return objectOf("offset", offset(bounds[0]), "length", utf8.RuneCountInString(part), "string", part, lastKey, last)
	}
	for i, groups := range found {
		captures := make([]any, p.Groups())
		for n := range captures {
			captures[n] = describeGroup(groups[2*n+2:], "name", p.names[n+1])
		}
		matches[i] = describeGroup(groups, "captures", captures)
	}
	return orError(matches, err)
}

// between returns the text around the matches.
func (p *pattern) between(text string) any {
	found, err := p.find(text)
	parts, from := make([]any, 0, len(found)+1), 0
	for _, groups := range found {
		parts, from = append(parts, text[from:groups[0]]), groups[1]
	}
	return orError(append(parts, text[from:]), err)
}

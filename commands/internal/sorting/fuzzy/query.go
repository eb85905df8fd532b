// Package fuzzy matches and scores lines against a query in fzf's search syntax.
package fuzzy

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Case says whether the case of letters counts.
type Case uint8

// SmartCase matches case only for a word that has a capital.
const (
	SmartCase Case = iota
	IgnoreCase
	MatchCase
)

// Options say how to read a query.
type Options struct {
	Case Case
	// Exact makes a bare word match exactly, and a quoted one loosely.
	Exact bool
	// Plain takes the query as one word, with no operators.
	Plain bool
	// Literal keeps e from matching é.
	Literal bool
}

type term struct {
	text                  []rune
	exact, atStart, atEnd bool
	negated, folds, bare  bool
}

// Query is a parsed query with its scratch memory.
type Query struct {
	// Each group needs one of its terms to match.
	groups [][]term
	scorer
}

// Parse reads a query: words that must all match, where a lone | joins alternatives.
func Parse(query string, options Options) *Query {
	q := new(Query)
	if options.Plain {
		if query != "" {
			q.groups = [][]term{{options.newTerm(query, query)}}
		}
		return q
	}
	// No argument holds a NUL, so it can stand for an escaped space meanwhile.
	words := strings.Fields(strings.ReplaceAll(query, `\ `, "\x00"))
	for i, word := range words {
		t := options.parseTerm(strings.ReplaceAll(word, "\x00", " "))
		switch last := len(q.groups) - 1; {
		case len(t.text) == 0, word == "|" && last >= 0:
		case last >= 0 && words[i-1] == "|":
			q.groups[last] = append(q.groups[last], t)
		default:
			q.groups = append(q.groups, []term{t})
		}
	}
	return q
}

func (o Options) newTerm(word, text string) term {
	folds := o.Case == IgnoreCase || o.Case == SmartCase && word == strings.ToLower(word)
	if folds {
		text = strings.ToLower(text)
	}
	return term{text: []rune(text), exact: o.Exact, folds: folds, bare: !o.Literal && strings.Map(unaccented, word) == word}
}

// unaccented is the ASCII letter that r is a form of, or else r.
func unaccented(r rune) rune {
	if r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) {
		if base := norm.NFD.String(string(r))[0]; base < utf8.RuneSelf {
			return rune(base)
		}
	}
	return r
}

// parseTerm reads a word with its operators: !, ' and ^ before it, and $ after.
func (o Options) parseTerm(word string) term {
	text, negated := strings.CutPrefix(word, "!")
	text, quoted := strings.CutPrefix(text, "'")
	var atStart, atEnd bool
	if !quoted {
		text, atStart = strings.CutPrefix(text, "^")
	}
	if text != "$" {
		text, atEnd = strings.CutSuffix(text, "$")
	}
	t := o.newTerm(word, text)
	t.negated, t.atStart, t.atEnd = negated, atStart, atEnd
	// A quote asks for the opposite of what the word would be without it.
	t.exact = atStart || atEnd || (o.Exact || negated) != quoted
	return t
}

// Ranks reports whether scores mean anything: a query that only excludes has none.
func (q *Query) Ranks() bool {
	return slices.ContainsFunc(slices.Concat(q.groups...), func(t term) bool { return !t.negated })
}

// Match scores a line. Higher is better.
func (q *Query) Match(line []byte) (total int, ok bool) {
	q.chars = q.chars[:0]
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		q.chars, line = append(q.chars, r), line[size:]
	}
	for _, group := range q.groups {
		score, ok := q.matchAny(group)
		if !ok {
			return 0, false
		}
		total += score
	}
	return total, true
}

func (q *Query) matchAny(group []term) (score int, ok bool) {
	for _, t := range group {
		score, found := q.score(t)
		if found && !t.negated {
			return score, true
		}
		ok = ok || t.negated && !found
	}
	return 0, ok
}

package fix

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var documentStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<<-?[ \t]*['"\\]?([^\s'"();&|<>]+)`) })

// delimitersOf returns the words that may end a here-document of source.
func delimitersOf(source string) map[string]bool {
	if !strings.Contains(source, "<<") {
		return nil
	}
	delimiters := map[string]bool{}
	for _, match := range documentStart().FindAllStringSubmatch(source, -1) {
		delimiters[match[1]] = true
	}
	return delimiters
}

// wordAndParenthesis matches a line such as `EOF)`, or the pattern of a case arm.
var wordAndParenthesis = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\t*([^\s()]+)[ \t]*\)`) })

// breaks are the numbers of the lines, in order, that end in a line break which the script did not have.
type breaks []uint

// closeDocuments gives the last word of each here-document a line of its own.
//
// Rule documents: within $(...), bash lets the closing parenthesis follow that word.
func closeDocuments(source string, delimiters map[string]bool) (string, breaks) {
	if len(delimiters) == 0 {
		return source, nil
	}
	var closed strings.Builder
	var added breaks
	number, spent := uint(0), 0
	for line := range strings.Lines(source) {
		number++
		if match := wordAndParenthesis().FindStringSubmatchIndex(line); match != nil && delimiters[line[match[2]:match[3]]] {
			end := match[3]
			spent += closed.Len()
			if spent < repairBudget && endsDocument(closed.String(), line[:end]) {
				closed.WriteString(line[:end] + "\n")
				line, added, number = line[end:], append(added, number), number+1
			}
		}
		closed.WriteString(line)
	}
	return closed.String(), added
}

// endsDocument reports whether a here-document is open within a substitution after before, and word ends it.
func endsDocument(before, word string) bool {
	_, swallowed := parseLines(before + word + ")")
	failure, ok := errors.AsType[syntax.ParseError](swallowed)
	if !ok || !failure.Incomplete {
		return false
	}
	if at := before[min(int(failure.Pos.Offset()), len(before)):]; len(at) < 2 || !slices.Contains([]string{"$(", "<(", ">("}, at[:2]) {
		return false
	}
	_, err := parseLines(before + word + "\n)")
	return positionOf(err) != failure.Pos
}

// original returns the number that a line has in the script as written.
func (b breaks) original(line uint) uint {
	earlier, _ := slices.BinarySearch(b, line)
	return line - uint(earlier)
}

// undo gives a statement its own line numbers again. The documents that were
// closed for it are marked as open, since bash warns of them.
func (b breaks) undo(stmt *syntax.Stmt) {
	for node := range syntax.Preorder(stmt) {
		if r, ok := node.(*syntax.Redirect); ok && slices.Contains(b, r.ClosePos.Line()) {
			r.ClosePos = syntax.Pos{}
		}
		for _, field := range reflect.ValueOf(node).Elem().Fields() {
			if !field.CanSet() {
				continue
			}
			if at, ok := reflect.TypeAssert[*syntax.Pos](field.Addr()); ok && at.IsValid() {
				*at = syntax.NewPos(at.Offset(), b.original(at.Line()), at.Col())
			}
		}
	}
}

// expansionAndWord matches the end of a line such as `${x}EOF`.
var expansionAndWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)(?:[})`]|\\$[0-9?#@*$!-])(\\w+)$") })

// hideFalseEnds protects the words that only look like the end of a here-document.
//
// Rule delimiters: the parser also ends one where its word follows an expansion.
func hideFalseEnds(source string, delimiters map[string]bool) string {
	if len(delimiters) == 0 {
		return source
	}
	var hidden strings.Builder
	done := 0
	for _, match := range expansionAndWord().FindAllStringSubmatchIndex(source, -1) {
		if start, word := match[2], source[match[2]:match[3]]; delimiters[word] && !syntax.IsKeyword(word) {
			hidden.WriteString(source[done:start] + hide(source[start:start+1]))
			done = start + 1
		}
	}
	return hidden.String() + source[done:]
}

var indentation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\t+`) })

// stripDocumentTabs takes the tabs from the start of each line of a statement's <<- documents.
//
// Rule tabs: bash takes them from within a ${...} or $(...) of several lines too.
func stripDocumentTabs(stmt *syntax.Stmt) {
	for node := range syntax.Preorder(stmt) {
		r, ok := node.(*syntax.Redirect)
		if !ok || r.Op != syntax.DashHdoc || r.Hdoc == nil {
			continue
		}
		if first, ok := r.Hdoc.Parts[0].(*syntax.Lit); ok {
			first.Value = strings.TrimLeft(first.Value, "\t")
		}
		for part := range syntax.Preorder(r.Hdoc) {
			switch part := part.(type) {
			case *syntax.Lit:
				part.Value = indentation().ReplaceAllString(part.Value, "\n")
			case *syntax.SglQuoted:
				part.Value = indentation().ReplaceAllString(part.Value, "\n")
			}
		}
	}
}

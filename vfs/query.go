package vfs

import (
	"strconv"
	"strings"
)

// QueryOp is the kind of a Query.
type QueryOp uint8

// The kinds of Query.
const (
	// QueryAll admits every file.
	QueryAll QueryOp = iota
	// QueryText admits files that hold Text, comparing ASCII letters without case.
	QueryText
	// QueryAnd admits files that every one of Sub admits.
	QueryAnd
	// QueryOr admits files that any one of Sub admits.
	QueryOr
	// QueryID admits the file or directory whose Identity has the ID Text.
	QueryID
	// QueryLine admits files in which one line, by itself, meets Sub[0]. See [ExcerptReader].
	QueryLine
	// QueryWord admits files that have the term Text in a ranked search's index.
	QueryWord
)

// Query is a condition that every file with a match meets. It may admit too
// much, never too little: the real matcher decides. The zero Query admits all.
type Query struct {
	Op   QueryOp
	Text string
	Sub  []Query
}

// String prints the query compactly, as in ("dead" & "lock") | "starv".
func (q Query) String() string {
	switch q.Op {
	case QueryAll:
		return "*"
	case QueryText:
		return strconv.Quote(q.Text)
	case QueryID:
		return "#" + q.Text
	case QueryWord:
		return "word " + strconv.Quote(q.Text)
	case QueryLine:
		return "line " + q.Sub[0].String()
	}
	parts := make([]string, len(q.Sub))
	for i, sub := range q.Sub {
		parts[i] = sub.String()
		if len(sub.Sub) > 0 {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if q.Op == QueryAnd {
		return strings.Join(parts, " & ")
	}
	return strings.Join(parts, " | ")
}

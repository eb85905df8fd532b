// Package narrow turns a pattern into a question for a mount's index.
package narrow

import (
	"slices"

	"lx/internal/base/regex"
	"lx/vfs"
)

// Query returns a condition that every text with a match of re meets.
func Query(re *regex.Regexp) vfs.Query {
	var all []vfs.Query
	for _, requirement := range re.Requirements() {
		var either []vfs.Query
		for _, literals := range requirement {
			var texts []vfs.Query
			for _, text := range literals {
				texts = append(texts, vfs.Query{Op: vfs.QueryText, Text: text})
			}
			either = append(either, join(vfs.QueryAnd, texts))
		}
		all = append(all, join(vfs.QueryOr, either))
	}
	return join(vfs.QueryAnd, all)
}

func join(op vfs.QueryOp, parts []vfs.Query) vfs.Query {
	parts = slices.CompactFunc(parts, func(a, b vfs.Query) bool { return a.String() == b.String() })
	switch len(parts) {
	case 0:
		return vfs.Query{}
	case 1:
		return parts[0]
	}
	return vfs.Query{Op: op, Sub: parts}
}

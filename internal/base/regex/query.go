package regex

import (
	"slices"

	"lx/vfs"
)

// Query returns a condition that every text with a match meets, for an index.
func (re *Regexp) Query() vfs.Query {
	re.prepare()
	var all []vfs.Query
	for _, c := range re.clues {
		either := make([]vfs.Query, len(c))
		for i, s := range c {
			either[i] = s.query()
		}
		if !slices.ContainsFunc(either, admitsAll) {
			all = append(all, join(vfs.QueryOr, either))
		}
	}
	return join(vfs.QueryAnd, all)
}

func admitsAll(q vfs.Query) bool { return q.Op == vfs.QueryAll }

// query asks for each run of bytes that the shape fixes, ASCII case aside.
func (s shape) query() vfs.Query {
	var runs []vfs.Query
	var run []byte
	for i := range s {
		b, fixed := s[i].onlyFolded()
		if fixed {
			run = append(run, b)
		}
		if len(run) > 0 && (!fixed || i == len(s)-1) {
			runs, run = append(runs, vfs.Query{Op: vfs.QueryText, Text: string(run)}), nil
		}
	}
	return join(vfs.QueryAnd, runs)
}

// onlyFolded returns the one member of s, or the lower of an ASCII letter's two cases.
func (s *byteSet) onlyFolded() (byte, bool) {
	switch s.count() {
	case 1:
		return s.first(), true
	case 2:
		upper := s.first()
		lower := upper - 'A' + 'a'
		return lower, 'A' <= upper && upper <= 'Z' && s.has(lower)
	}
	return 0, false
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

package regex

import "unicode/utf8"

// startBytes returns the bytes at which a match of n can begin.
func startBytes(n *node) byteSet {
	var starts byteSet
	if addStarts(&starts, n) {
		return byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
	}
	return starts
}

// addStarts adds the first bytes of n, and reports whether n may consume nothing.
func addStarts(starts *byteSet, n *node) (empty bool) {
	switch n.kind {
	case nodeChar:
		starts.addAll(&n.set.ascii)
		if !n.set.onlyASCII() {
			starts[utf8.RuneSelf/64], starts[utf8.RuneSelf/64+1] = ^uint64(0), ^uint64(0)
		}
		return false
	case nodeConcat:
		for _, sub := range n.subs {
			if !addStarts(starts, sub) {
				return false
			}
		}
	case nodeAlternate:
		for _, sub := range n.subs {
			empty = addStarts(starts, sub) || empty
		}
		return empty
	case nodeGroup, nodeAtomic, nodeRepeat:
		return addStarts(starts, n.subs[0]) || n.kind == nodeRepeat && n.min == 0
	case nodeBackref:
		*starts = startBytes(concat())
	}
	return true
}

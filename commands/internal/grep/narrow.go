package grep

import "lx/vfs"

// narrow has the walk ask an index for the text that every match holds. With
// namesMisses a file with no match is still reported, though it need not be read.
func (j *job) narrow(required vfs.Query, namesMisses bool) {
	if required.Op == vfs.QueryAll {
		return
	}
	if j.terminator == '\n' && !j.multiline {
		required = vfs.Query{Op: vfs.QueryLine, Sub: []vfs.Query{required}}
	}
	switch {
	case !namesMisses:
		j.query = required
	case required.Op == vfs.QueryLine && j.skims():
		j.query = vfs.Query{Op: vfs.QueryOr, Sub: []vfs.Query{{Op: vfs.QueryAll}, required}}
	}
}

// skims reports whether lines with no match count for nothing.
func (s *settings) skims() bool {
	return !s.stopOnMiss && (s.report != reportLines || s.before == 0 && s.after == 0)
}

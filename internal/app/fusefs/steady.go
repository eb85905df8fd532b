//go:build linux || darwin

package fusefs

import (
	"hash/maphash"
	"os"
	"time"

	"lx/vfs"
)

// A push gives a file the source's time. An editor that has the file open would take
// that for another's write, so a file keeps the time of its save while its bytes are the same.

// maxSteady bounds the files that are read again for that.
const maxSteady = 4 << 20

// save is a file as a program has left it.
type save struct {
	hash     uint64
	size     int64
	modified time.Time
	// checked is a later time of the file's, at which its bytes were still the same.
	checked time.Time
}

func (n *node) setSaved(s save) {
	n.state.Lock()
	defer n.state.Unlock()
	n.saved = s
}

func (n *node) hash() (uint64, bool) {
	data, err := vfs.ReadFile(n.recentView(), n.path())
	return maphash.Bytes(hashSeed(), data), err == nil
}

func (n *node) rememberSave() {
	var s save
	if info, err := n.recentView().Stat(n.path()); err == nil {
		size, held := heldSize(info)
		if held && size <= maxSteady {
			if hash, ok := n.hash(); ok {
				s = save{hash: hash, size: size, modified: info.ModTime(), checked: info.ModTime()}
			}
		}
	}
	n.setSaved(s)
}

// steadyTime is the time to tell the kernel, for a file of some size.
func (n *node) steadyTime(info os.FileInfo, size int64) time.Time {
	n.state.Lock()
	s := n.saved
	n.state.Unlock()
	modified := info.ModTime()
	if s.modified.IsZero() || s.size != size {
		return modified
	}
	if !modified.Equal(s.checked) {
		if hash, ok := n.hash(); !ok || hash != s.hash {
			n.setSaved(save{})
			return modified
		}
		s.checked = modified
		n.setSaved(s)
	}
	return s.modified
}

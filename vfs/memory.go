package vfs

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/afero"
)

// nodeCost is charged to the quota for each file, so that empty ones are bounded too.
const nodeCost = 256

// Memory is a file system in memory with the errors of POSIX. Every file
// belongs to the one user, who is not root.
type Memory struct {
	mu    sync.RWMutex
	root  *memoryNode
	quota *Quota
}

type memoryNode struct {
	content
	mode     fs.FileMode
	children map[string]*memoryNode
}

// NewMemory returns an empty file system whose bytes count against quota, which may be nil.
func NewMemory(quota *Quota) *Memory {
	return &Memory{root: newMemoryNode(fs.ModeDir|0o755, quota), quota: quota}
}

func newMemoryNode(mode fs.FileMode, quota *Quota) *memoryNode {
	node := &memoryNode{content: content{modified: time.Now(), quota: quota, users: 1}, mode: mode}
	if mode.IsDir() {
		node.children = map[string]*memoryNode{}
	}
	return node
}

func (n *memoryNode) info(name string) *Info {
	size, modified := n.stat()
	if n.mode.IsDir() {
		size = DirSize
	}
	return &Info{name, size, n.mode, modified}
}

// slot is a name in a directory, with the node there if there is one.
type slot struct {
	dir  *memoryNode
	name string
	node *memoryNode
}

// find fails only when the directory that would hold name cannot be reached.
func (m *Memory) find(name string) (slot, error) {
	at := slot{name: "/", node: m.root}
	for part := range strings.FieldsFuncSeq(Clean(name), func(r rune) bool { return r == '/' }) {
		switch {
		case at.node == nil:
			return slot{}, syscall.ENOENT
		case !at.node.mode.IsDir():
			return slot{}, syscall.ENOTDIR
		case at.node.mode&0o100 == 0:
			return slot{}, syscall.EACCES
		case len(part) > MaxName:
			return slot{}, syscall.ENAMETOOLONG
		}
		at = slot{at.node, part, at.node.children[part]}
	}
	return at, nil
}

func (m *Memory) existing(name string) (slot, error) {
	at, err := m.find(name)
	if err == nil && at.node == nil {
		err = syscall.ENOENT
	}
	return at, err
}

// changeable says why the slot cannot be filled or emptied.
func (s slot) changeable() error {
	if s.dir == nil {
		return syscall.EBUSY
	}
	if s.dir.mode&0o200 == 0 {
		return syscall.EACCES
	}
	return nil
}

func (s slot) set(node *memoryNode) {
	if node == nil {
		delete(s.dir.children, s.name)
	} else {
		s.dir.children[s.name] = node
	}
	s.dir.touch(time.Now())
}

func (m *Memory) create(at slot, mode fs.FileMode) (*memoryNode, error) {
	if err := at.changeable(); err != nil {
		return nil, err
	}
	if err := m.quota.Reserve(nodeCost); err != nil {
		return nil, err
	}
	node := newMemoryNode(mode, m.quota)
	at.set(node)
	return node, nil
}

func (m *Memory) discard(node *memoryNode) {
	node.release()
	m.quota.Release(nodeCost)
}

// Name names the kind of file system.
func (m *Memory) Name() string { return "memory" }

// Stat describes a file.
func (m *Memory) Stat(name string) (fs.FileInfo, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	at, err := m.existing(name)
	if err != nil {
		return nil, Fail("stat", name, err)
	}
	return at.node.info(at.name), nil
}

// ReadDir lists a directory, sorted by name.
func (m *Memory) ReadDir(name string) ([]fs.DirEntry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	at, err := m.existing(name)
	if err == nil {
		if err = checkOpen(at.node.mode, os.O_RDONLY); !at.node.mode.IsDir() {
			err = syscall.ENOTDIR
		}
	}
	if err != nil {
		return nil, Fail("readdir", name, err)
	}
	entries := make([]fs.DirEntry, 0, len(at.node.children))
	for name, child := range at.node.children {
		entries = append(entries, child.info(name))
	}
	SortEntries(entries)
	return entries, nil
}

// ReadShared returns a file's bytes with no copy.
func (m *Memory) ReadShared(name string) ([]byte, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	at, err := m.existing(name)
	if err != nil || at.node.mode.IsDir() || checkOpen(at.node.mode, os.O_RDONLY) != nil {
		return nil, false
	}
	return at.node.share(), true
}

// Open opens a file for reading.
func (m *Memory) Open(name string) (afero.File, error) { return m.OpenFile(name, os.O_RDONLY, 0) }

// Create opens a file for writing, empty.
func (m *Memory) Create(name string) (afero.File, error) { return m.OpenFile(name, createFlags, 0o644) }

// OpenFile is open(2).
func (m *Memory) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.find(name)
	switch {
	case err != nil:
	case at.node != nil:
		err = checkOpen(at.node.mode, flag)
	case flag&os.O_CREATE == 0:
		err = syscall.ENOENT
	default:
		at.node, err = m.create(at, mode&permissionBits)
	}
	if err != nil {
		return nil, Fail("open", name, err)
	}
	if at.node.mode.IsDir() {
		return OpenDir(m, name, at.node.info(at.name)), nil
	}
	return at.node.open(name, at.node.info(at.name), flag), nil
}

// Mkdir makes one directory.
func (m *Memory) Mkdir(name string, mode fs.FileMode) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.find(name)
	if at.node != nil {
		err = syscall.EEXIST
	} else if err == nil {
		_, err = m.create(at, fs.ModeDir|mode&permissionBits)
	}
	return Fail("mkdir", name, err)
}

// MkdirAll makes a directory and any missing parents.
func (m *Memory) MkdirAll(name string, mode fs.FileMode) error { return mkdirAll(m, name, mode) }

// change runs edit on the slot of a file that exists, under the lock.
func (m *Memory) change(op, name string, edit func(slot) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.existing(name)
	if err == nil {
		err = edit(at)
	}
	return Fail(op, name, err)
}

// Remove deletes a file or an empty directory.
func (m *Memory) Remove(name string) error {
	return m.change("remove", name, func(at slot) error {
		if err := at.changeable(); err != nil {
			return err
		}
		if len(at.node.children) > 0 {
			return syscall.ENOTEMPTY
		}
		at.set(nil)
		m.discard(at.node)
		return nil
	})
}

// RemoveAll deletes a tree.
func (m *Memory) RemoveAll(name string) error { return removeAll(m, name) }

// Rename is rename(2).
func (m *Memory) Rename(oldName, newName string) error {
	return m.change("rename", oldName, func(from slot) error {
		to, err := m.find(newName)
		if err != nil || to.node == from.node {
			return err
		}
		if Within(path.Dir(Clean(newName)), Clean(oldName)) {
			return syscall.EINVAL
		}
		if err := cmp.Or(from.changeable(), to.changeable()); err != nil {
			return err
		}
		if to.node != nil {
			if err := checkReplace(from.node.mode.IsDir(), to.node.mode.IsDir(), len(to.node.children) > 0); err != nil {
				return err
			}
			m.discard(to.node)
		}
		from.set(nil)
		to.set(from.node)
		return nil
	})
}

// Chmod sets the permissions.
func (m *Memory) Chmod(name string, mode fs.FileMode) error {
	return m.change("chmod", name, func(at slot) error {
		at.node.mode = at.node.mode.Type() | mode&permissionBits
		return nil
	})
}

// Chtimes sets the time of the last change. Access times are not kept.
func (m *Memory) Chtimes(name string, _, modified time.Time) error {
	return m.change("chtimes", name, func(at slot) error {
		at.node.touch(modified)
		return nil
	})
}

// Chown fails: there is only one user.
func (m *Memory) Chown(name string, _, _ int) error { return Fail("chown", name, syscall.EPERM) }

package list

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"lx/commands/internal/meta"
	"lx/commands/internal/sorting"
	"lx/vfs"
)

// item is one file of a listing.
type item struct {
	fs.DirEntry
	// name is what is shown, and dir where the file was listed: "" for an operand.
	name, dir string
	// mode is only the type, and the rest is zero, until describe is called.
	mode     fs.FileMode
	modified time.Time
	size     int64
	// links is 0 until linkCount is called.
	links int64
	// unknown says that describe failed.
	unknown bool
}

func newItem(dir, name string, entry fs.DirEntry) item {
	return item{DirEntry: entry, name: name, dir: dir, mode: entry.Type()}
}

func (i *item) path() string {
	if i.dir == "" {
		return i.name
	}
	return vfs.Child(i.dir, i.name)
}

// describe learns the mode and the time, and the size too unless sizes is nil.
func (i *item) describe(sizes *meta.Scout) error {
	info, err := i.Info()
	if err == nil {
		i.mode, i.modified = info.Mode(), info.ModTime()
		if sizes != nil {
			i.size, err = sizes.Size(i.path(), info)
		}
	}
	i.unknown = err != nil
	return err
}

// linkCount spends no remote call, which would be one for each directory shown.
func (i *item) linkCount(view *vfs.View) int64 {
	if i.links == 0 {
		if i.links = meta.Uncounted; i.mode.IsDir() && !view.Cold(i.path()) {
			i.links = meta.Links(view, i.path(), i.mode)
		}
	}
	return i.links
}

// link returns where a symbolic link points, and the mode of what is there, if anything.
func (i *item) link(view *vfs.View) (target string, mode fs.FileMode) {
	target, _ = view.Readlink(i.path()) // It was just listed as a link.
	if info, err := view.Stat(i.path()); err == nil {
		mode = info.Mode()
	}
	return target, mode
}

// leadsToDir reports whether the item is a directory or a link to one.
func (i *item) leadsToDir(view *vfs.View) bool {
	if !meta.IsLink(i.mode) {
		return i.mode.IsDir()
	}
	_, mode := i.link(view)
	return mode.IsDir()
}

type sortKey uint8

const (
	byName sortKey = iota
	unsorted
	bySize
	smallestFirst
	newestFirst
	oldestFirst
	byVersion
	byNumbers
	byExtension
	byWidth
)

// ordering says how a listing is sorted.
type ordering struct {
	key                            sortKey
	reverse, dirsFirst, filesFirst bool
}

func (o *ordering) needsSizes() bool { return o.key == bySize || o.key == smallestFirst }
func (o *ordering) needsTimes() bool { return o.key == newestFirst || o.key == oldestFirst }

// sorts reports whether the order is any but by name, in which directories are listed.
func (o *ordering) sorts() bool { return o.key != unsorted && *o != ordering{} }

// sort orders items that are already sorted by name.
func (o *ordering) sort(view *vfs.View, items []item) {
	if o.sorts() {
		slices.SortFunc(items, func(a, b item) int { return o.compare(view, &a, &b) })
	}
}

func (o *ordering) compare(view *vfs.View, a, b *item) int {
	if (o.dirsFirst || o.filesFirst) && a.leadsToDir(view) != b.leadsToDir(view) {
		if a.leadsToDir(view) == o.dirsFirst {
			return -1
		}
		return 1
	}
	if o.reverse {
		a, b = b, a
	}
	return cmp.Or(o.key.compare(a, b), strings.Compare(a.name, b.name))
}

func (k sortKey) compare(a, b *item) int {
	switch k {
	case bySize:
		return cmp.Compare(b.size, a.size)
	case smallestFirst:
		return cmp.Compare(a.size, b.size)
	case newestFirst:
		return b.modified.Compare(a.modified)
	case oldestFirst:
		return a.modified.Compare(b.modified)
	case byVersion:
		return bytes.Compare(sorting.VersionKey(a.name), sorting.VersionKey(b.name))
	case byNumbers:
		return compareNumbered(a.name, b.name)
	case byExtension:
		return strings.Compare(path.Ext(a.name), path.Ext(b.name))
	case byWidth:
		return cmp.Compare(meta.Width(a.name), meta.Width(b.name))
	}
	return 0
}

// compareNumbered orders as strverscmp does: by bytes, except that of two
// numbers with no leading zero the longer is the greater.
func compareNumbered(a, b string) int {
	const digits = "0123456789"
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	start := len(strings.TrimRight(a[:same], digits))
	a, b = a[start:], b[start:]
	x, y := len(a)-len(strings.TrimLeft(a, digits)), len(b)-len(strings.TrimLeft(b, digits))
	if x > 0 && y > 0 && x != y && a[0] != '0' && b[0] != '0' {
		return cmp.Compare(x, y)
	}
	return strings.Compare(a, b)
}

func sortByName(items []item) {
	slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.name, b.name) })
}

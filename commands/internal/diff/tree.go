package diff

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"lx/commands/internal/glob"
	"lx/commands/option"
	"lx/vfs"
)

// traversal says which files of two directories are compared.
type traversal struct {
	recursive, noDereference   bool
	newFiles, newFilesOneWay   bool
	foldNames                  bool
	exclusions, exclusionFiles []string
	excludes                   glob.Set
	startAt                    string
}

func (t *traversal) declare(set *option.Set) {
	set.Bool(&t.recursive, "-r, --recursive", "compare subdirectories too")
	set.Bool(&t.newFiles, "-N, --new-file", "show a file that one side lacks as added or deleted")
	set.Bool(&t.newFilesOneWay, "-P, --unidirectional-new-file", "like -N, for added files only")
	set.Strings(&t.exclusions, "-x, --exclude=GLOB", "leave out names that match GLOB")
	set.Strings(&t.exclusionFiles, "-X, --exclude-from=FILE", "leave out names that match a line of FILE")
	set.String(&t.startAt, "-S, --starting-file=NAME", "start a directory at NAME")
	set.Bool(&t.noDereference, "--no-dereference", "compare symbolic links, not their targets")
	set.Bool(&t.foldNames, "--ignore-file-name-case", "pair names that differ in case")
	option.Choice(set, &t.foldNames, false, "--no-ignore-file-name-case", "")
}

func (t *traversal) takenAsEmpty(side int) bool { return t.newFiles || t.newFilesOneWay && side == 0 }

// file is one side of a comparison.
type file struct {
	path string
	// info is nil for standard input, and for an absent file that is taken as empty.
	info   fs.FileInfo
	absent bool
	data   []byte
}

func (f *file) is(kind fs.FileMode) bool { return f.info != nil && f.info.Mode()&kind != 0 }

type pair [2]file

func (d *diff) compareOperands(first, second string) {
	p := pair{{path: first}, {path: second}}
	if !d.inspect(&p, true) {
		return
	}
	for i := range p {
		if dir, other := &p[i], &p[1-i]; dir.is(fs.ModeDir) && !other.is(fs.ModeDir) && !other.absent {
			if other.path == "-" {
				d.call.Failf("cannot compare '-' to a directory")
				return
			}
			if dir.path = vfs.Child(dir.path, path.Base(other.path)); !d.inspect(&p, false) {
				return
			}
			break
		}
	}
	d.compare(&p, nil)
}

// inspect learns what the files are, and reports whether they can be compared.
func (d *diff) inspect(p *pair, mayBeAbsent bool) bool {
	stat := d.call.FS.Stat
	if d.noDereference {
		stat = d.call.FS.Lstat
	}
	var errs [2]error
	for i := range p {
		if !p[i].absent && p[i].path != "-" {
			p[i].info, errs[i] = stat(p[i].path)
		}
	}
	ok := true
	for i, err := range errs {
		if mayBeAbsent && d.takenAsEmpty(i) && errors.Is(err, fs.ErrNotExist) && errs[1-i] == nil {
			p[i].absent = true
		} else if err != nil {
			d.call.Failf("%s: %v", p[i].path, err)
			ok = false
		}
	}
	return ok
}

// compare takes a pair found below the given directories, which are none for operands.
func (d *diff) compare(p *pair, ancestors []string) {
	a, b, nested := &p[0], &p[1], len(ancestors) > 0
	both := func(kind fs.FileMode) bool { return (a.is(kind) || a.absent) && (b.is(kind) || b.absent) }
	switch {
	case both(fs.ModeDir) && nested && !d.recursive:
		d.call.Out.Printf("Common subdirectories: %s and %s\n", a.path, b.path)
	case both(fs.ModeDir) && a.path == b.path && !d.showsCommonLines():
	case both(fs.ModeDir):
		d.compareDirectories(p, ancestors)
	case a.is(fs.ModeSymlink) && b.is(fs.ModeSymlink):
		d.compareLinks(a.path, b.path)
	case a.is(fs.ModeDir|fs.ModeSymlink) || b.is(fs.ModeDir|fs.ModeSymlink):
		d.call.Out.Printf("File %s is a %s while file %s is a %s\n", a.path, a.kind(), b.path, b.kind())
		d.differ()
	default:
		d.compareFiles(p, nested)
	}
}

func (f *file) kind() string {
	switch {
	case f.is(fs.ModeDir):
		return "directory"
	case f.is(fs.ModeSymlink):
		return "symbolic link"
	case f.info != nil && f.info.Size() > 0:
		return "regular file"
	}
	return "regular empty file"
}

func (d *diff) compareLinks(a, b string) {
	first, firstErr := d.call.FS.Readlink(a)
	second, secondErr := d.call.FS.Readlink(b)
	if err := errors.Join(firstErr, secondErr); err != nil {
		d.call.Failf("%s: %v", a, err)
	} else if first != second {
		d.call.Out.Printf("Symbolic links %s and %s differ\n", a, b)
		d.differ()
	}
}

func (d *diff) compareDirectories(dirs *pair, ancestors []string) {
	var place string
	for _, dir := range dirs {
		real, _ := d.call.FS.RealPath(dir.path) // Listing reports the same failure.
		place += real + "\x00"
	}
	if slices.Contains(ancestors, place) {
		d.call.Failf("%s: recursive directory loop", dirs[0].path)
		return
	}
	children, ok := d.list(dirs, len(ancestors) == 0)
	if !ok {
		return
	}
	for child := range d.prefetched(children) {
		if lone := d.loneSide(child); lone >= 0 {
			d.call.Out.Printf("Only in %s: %s\n", dirs[lone].path, path.Base(child[lone].path))
			d.differ()
		} else if d.inspect(child, false) {
			d.compare(child, append(ancestors, place))
		}
	}
}

// loneSide is the side whose file has nothing to be compared with, or -1.
func (d *diff) loneSide(p *pair) int {
	for i := range p {
		if p[i].absent && !d.takenAsEmpty(i) {
			return 1 - i
		}
	}
	return -1
}

// list pairs the entries of two directories, in order.
func (d *diff) list(dirs *pair, top bool) (children []*pair, ok bool) {
	byName := map[string]*pair{}
	for i, dir := range dirs {
		if dir.absent {
			continue
		}
		entries, err := d.call.FS.ReadDir(dir.path)
		if err != nil {
			d.call.Failf("%s: %v", dir.path, err)
			return nil, false
		}
		for _, entry := range entries {
			name, key := entry.Name(), entry.Name()
			if top && name < d.startAt || d.excludes.Match(name) {
				continue
			}
			if d.foldNames {
				key = strings.ToLower(name)
			}
			for byName[key] != nil && !byName[key][i].absent {
				key += "\x00"
			}
			if byName[key] == nil {
				byName[key] = new(pair)
				byName[key][1-i] = file{path: vfs.Child(dirs[1-i].path, name), absent: true}
			}
			byName[key][i] = file{path: vfs.Child(dir.path, name)}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		children = append(children, byName[key])
	}
	return children, true
}

// prefetched yields the pairs while the remote files of later ones are fetched.
func (d *diff) prefetched(pairs []*pair) func(yield func(*pair) bool) {
	var paths []string
	for _, p := range pairs {
		for _, f := range p {
			if f.absent || d.loneSide(p) >= 0 {
				f.path = "-"
			}
			paths = append(paths, f.path)
		}
	}
	return func(yield func(*pair) bool) {
		count := 0
		for range d.call.Prefetched(paths) {
			if count++; count%2 == 0 && !yield(pairs[count/2-1]) {
				return
			}
		}
	}
}

package pages

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"lx/vfs"
)

// Move is a file's or a directory's change of place, by absolute paths. From is empty for a new one, and To for one that is deleted.
type Move struct {
	From, To string
	Dir      bool
}

// stater is the files that links are followed among: those of a view, or of a layout.
type stater interface {
	Stat(name string) (fs.FileInfo, error)
}

// layout is the files as they lay before some moves, worked out from how they lie now.
// The nil layout is that of now.
type layout struct {
	// later is the layout that the moves have led to.
	later        *layout
	byFrom, byTo map[string]Move
	// lowered has each From in lower case.
	lowered map[string]bool
}

// before returns the layout from which some moves lead to this one.
func (l *layout) before(moves []Move) *layout {
	if len(moves) == 0 {
		return l
	}
	earlier := &layout{l, map[string]Move{}, map[string]Move{}, map[string]bool{}}
	for _, m := range moves {
		earlier.byFrom[m.From], earlier.byTo[m.To], earlier.lowered[strings.ToLower(m.From)] = m, m, true
	}
	delete(earlier.byFrom, "")
	delete(earlier.byTo, "")
	return earlier
}

// innermost returns the move of a path or of the nearest directory above it, and the rest of the path.
func innermost(moves map[string]Move, name string) (m Move, rest string, ok bool) {
	for end := len(name); end > 0 && len(moves) > 0; end = strings.LastIndexByte(name[:end], '/') {
		if m, ok = moves[name[:end]]; ok {
			return m, name[end:], true
		}
	}
	return m, "", false
}

// now returns the present path of one in the layout, or "" if that is deleted.
func (l *layout) now(name string) string {
	for ; l != nil; l = l.later {
		if m, rest, ok := innermost(l.byFrom, name); ok && m.To == "" {
			return ""
		} else if ok {
			name = m.To + rest
		}
	}
	return name
}

// then returns the layout's path for a present one, or "" if that is new.
func (l *layout) then(name string) string {
	if l == nil {
		return name
	}
	return l.undo(l.later.then(name))
}

// undo takes a path of the later layout back through the moves.
func (l *layout) undo(name string) string {
	if m, rest, ok := innermost(l.byTo, name); ok && m.From == "" {
		return ""
	} else if ok {
		return m.From + rest
	}
	return name
}

// among is a layout's files.
type among struct {
	*layout
	view *vfs.View
}

func (a among) Stat(name string) (fs.FileInfo, error) {
	for l := a.layout; l != nil; l = l.later {
		m, rest, moved := innermost(l.byFrom, name)
		switch {
		case moved && m.To == "" && rest == "" && m.Dir:
			return &vfs.Info{FileMode: fs.ModeDir}, nil
		case moved && m.To == "" && rest == "":
			return &vfs.Info{}, nil
		case moved && (m.To == "" || l.undo(m.To+rest) != name), !moved && l.undo(name) != name:
			return nil, syscall.ENOENT // Whatever is there has come since.
		case moved:
			name = m.To + rest
		case l.lowered[strings.ToLower(name)] && !a.isListed(l.now(name)):
			return nil, syscall.ENOENT // A disk that ignores case still shows a moved file under its other spellings.
		}
	}
	return a.view.Stat(name)
}

func (a among) isListed(name string) bool {
	entries, _ := a.view.ReadDir(path.Dir(name)) // Without a listing, nothing is there.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == path.Base(name) })
}

// deleted returns the layout's paths of the files that its own moves delete.
func (l *layout) deleted() (names []string) {
	if l != nil {
		for name, m := range l.byFrom {
			if m.To == "" && !m.Dir {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// withTwins adds the moves of the files that go with others, as the directory of a page's children does.
// The files are at each To.
func withTwins(view *vfs.View, moves []Move) (all []Move) {
	for _, m := range moves {
		if m.From == "" || m.To == "" {
			continue
		}
		own, twins := view.Twins(m.To)
		if from, ok := strings.CutSuffix(m.From, own); ok {
			for _, suffix := range twins {
				all = append(all, Move{From: from + suffix, To: strings.TrimSuffix(m.To, own) + suffix})
			}
		}
	}
	return append(all, moves...) // A move that is given comes last, and so wins over one that is inferred.
}

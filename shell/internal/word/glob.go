package word

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"

	"lx/internal/base/pattern"
	"lx/vfs"
)

// UnreadableError says that a glob met a directory which exists but could not
// be listed. Bash would match nothing there, which reads as "no such files".
type UnreadableError struct {
	Directory string
	Err       error
}

func (e *UnreadableError) Error() string { return e.Directory + ": " + e.Err.Error() }

// addMatches adds the paths that a field matches, or else the field.
func (e *Expander) addMatches(list *fieldList, field []piece) error {
	if e.Options.NoGlob || !slices.ContainsFunc(field, mayGlob) || len(field) == 1 && field[0].text == "[" {
		return list.add(join(field, nil))
	}
	g := globber{Expander: e}
	paths, isPattern := g.glob(join(field, pattern.Quote))
	switch {
	case g.err != nil:
		return g.err
	case isPattern && len(paths) == 0 && e.Options.FailGlob:
		return fmt.Errorf("no match: %s", join(field, nil))
	case !isPattern || len(paths) == 0 && !e.Options.NullGlob:
		return list.add(join(field, nil))
	}
	for _, path := range paths {
		if err := list.add(path); err != nil {
			return err
		}
	}
	return nil
}

// Glob returns the paths that a pattern matches.
func (e *Expander) Glob(source string) ([]string, error) {
	g := globber{Expander: e}
	paths, isPattern := g.glob(source)
	if !isPattern && g.exists(source) {
		return []string{source}, nil
	}
	return paths, g.err
}

func mayGlob(p piece) bool { return p.kind != quoted && strings.ContainsAny(p.text, "*?[(") }

// globber expands one pattern. Its paths end in a slash until the last step.
type globber struct {
	*Expander
	err error
	// rest is the steps of the pattern that are yet to be matched.
	rest []string
	// spans says that the pattern goes through several sources. One that is down then stops no other: it is named,
	// and stays in the result with the rest of the pattern, so that the command fails on it. down has those by their reasons.
	spans bool
	down  map[string]string
}

func (g *globber) glob(source string) (paths []string, isPattern bool) {
	steps := strings.Split(source, "/")
	if g.Options.GlobStar {
		steps = slices.CompactFunc(steps, func(a, b string) bool { return a == "**" && b == "**" })
	}
	paths = []string{""}
	for i, step := range steps {
		last := i == len(steps)-1
		g.rest = steps[i:]
		compiled := g.compile(step, g.Options.ExtGlob, g.Options.NoCaseGlob)
		name, isLiteral := compiled.Literal()
		var next []string
		switch {
		case isLiteral && !last:
			for _, directory := range paths {
				next = append(next, directory+name+"/")
			}
		case isLiteral && !isPattern:
		case isLiteral:
			next = g.existing(paths, name)
		case step == "**" && g.Options.GlobStar:
			next = g.trees(paths, last)
		default:
			g.Host.Prefetch(paths)
			for _, directory := range paths {
				next = g.appendMatches(next, directory, compiled, last)
			}
		}
		paths, isPattern = next, isPattern || !isLiteral
		if len(paths) > g.MaxSize/fieldOverhead {
			g.err = TooBigError{}
			return nil, true
		}
	}
	paths = slices.AppendSeq(paths, maps.Values(g.down))
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" }), isPattern
}

func (g *globber) appendMatches(paths []string, directory string, compiled *pattern.Pattern, last bool) []string {
	showHidden := g.Options.DotGlob || compiled.SpellsLeadingDot()
	for _, entry := range g.list(directory) {
		name := entry.Name()
		switch {
		case name[0] == '.' && !showHidden || !compiled.Match(name):
		case last:
			paths = append(paths, directory+name)
		case entry.IsDir() || entry.Type()&fs.ModeSymlink != 0:
			paths = append(paths, directory+name+"/")
		}
	}
	return paths
}

// existing returns the path of name in each directory that has it.
func (g *globber) existing(directories []string, name string) (paths []string) {
	if name != "" {
		g.Host.Prefetch(directories)
	}
	for _, directory := range directories {
		if directory+name == "" || g.exists(directory+name) {
			paths = append(paths, directory+name)
		}
	}
	return paths
}

// trees returns what ** matches in and below roots, a level at a time. It follows no link.
func (g *globber) trees(roots []string, last bool) []string {
	paths := g.existing(roots, "")
	for level := slices.Clone(paths); len(level) > 0; {
		var below []string
		g.Host.Prefetch(level)
		for _, directory := range level {
			for _, entry := range g.list(directory) {
				if entry.Name()[0] == '.' && !g.Options.DotGlob {
					continue
				}
				if last {
					paths = append(paths, directory+entry.Name())
				}
				if entry.IsDir() {
					below = append(below, directory+entry.Name()+"/")
				}
			}
		}
		level = below
		if !last {
			paths = append(paths, below...)
		}
	}
	return paths
}

func (g *globber) list(directory string) []fs.DirEntry {
	if g.err == nil {
		g.err = g.Host.Interrupted()
	}
	if g.err != nil {
		return nil
	}
	if directory == "" {
		directory = "."
	}
	g.spans = g.spans || g.Host.IsGroup(directory)
	entries, err := g.Host.ReadDir(directory)
	g.noteFailure(directory, err)
	return entries
}

func (g *globber) exists(path string) bool {
	wantDirectory := strings.HasSuffix(path, "/")
	info, err := g.Host.Stat(path, wantDirectory)
	g.noteFailure(path, err)
	return err == nil && (info.IsDir() || !wantDirectory)
}

func (g *globber) noteFailure(path string, err error) {
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
	switch {
	case err == nil || absent || g.err != nil:
	case g.spans && errors.Is(err, vfs.ErrUnavailable):
		g.noteDown(path, vfs.Reason(err))
	default:
		g.err = &UnreadableError{path, err}
	}
}

func (g *globber) noteDown(path, reason string) {
	if g.down[reason] != "" {
		return
	} else if g.down == nil {
		g.down = map[string]string{}
	}
	g.Host.Warn(path + ": " + reason)
	if strings.HasSuffix(path, "/") {
		path += strings.Join(g.rest, "/")
	}
	g.down[reason] = path
}

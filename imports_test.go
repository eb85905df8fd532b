package lx_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// imports returns, for each of our packages, those of ours that it imports outside its tests, on any system.
// Packages are named by their folder, and the root's is "lx".
func imports(t *testing.T) map[string]map[string]bool {
	all := map[string]map[string]bool{}
	check(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := strings.TrimPrefix(path.Join("lx", path.Dir(name)), "lx/")
		if all[pkg] == nil {
			all[pkg] = map[string]bool{}
		}
		for _, spec := range file.Imports {
			if imported := must(strconv.Unquote(spec.Path.Value)); within(imported, "lx") {
				all[pkg][strings.TrimPrefix(imported, "lx/")] = true
			}
		}
		return nil
	}))
	return all
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

// isForDevelopers is true of packages that no release links. They may import anything.
func isForDevelopers(pkg string) bool {
	return within(pkg, "internal/dev") || strings.HasSuffix(pkg, "test")
}

// picture has the arrows from each folder of the first picture in docs/architecture.md.
type picture map[string][]string

func readPicture() picture {
	p := picture{}
	for line := range strings.Lines(strings.Split(string(must(os.ReadFile("docs/architecture.md"))), "```")[1]) {
		if words := strings.Fields(strings.NewReplacer("->", "", ",", "").Replace(line)); len(words) > 0 {
			p[words[0]] = words[1:]
		}
	}
	return p
}

// folderOf returns the deepest folder of the picture that holds a package, or ".".
func (p picture) folderOf(pkg string) string {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		if _, drawn := p[pkg]; drawn {
			break
		}
	}
	return pkg
}

// reachable adds to seen the folders that arrows lead to from one.
func (p picture) reachable(from string, seen map[string]bool) map[string]bool {
	for _, to := range p[from] {
		if !seen[to] {
			seen[to] = true
			p.reachable(to, seen)
		}
	}
	return seen
}

func TestThePictureOfTheArchitectureIsTheRealOne(t *testing.T) {
	p, used := readPicture(), map[[2]string]bool{}
	for pkg, its := range imports(t) {
		if isForDevelopers(pkg) {
			continue
		}
		from := p.folderOf(pkg)
		if from == "." {
			t.Errorf("%s is not in the picture", pkg)
		}
		below := p.reachable(from, map[string]bool{})
		for imported := range its {
			to := p.folderOf(imported)
			used[[2]string{from, to}] = true
			if isForDevelopers(imported) || to != from && !below[to] {
				t.Errorf("%s may not import %s", pkg, imported)
			}
		}
	}
	for from, arrows := range p {
		if p.reachable(from, map[string]bool{})[from] {
			t.Errorf("the arrows from %s lead back to it", from)
		}
		for _, to := range arrows {
			if !used[[2]string{from, to}] {
				t.Errorf("the picture has %s -> %s, which is no import", from, to)
			}
		}
	}
}

func TestFewPackagesKnowLexiang(t *testing.T) {
	allowed := []string{"internal/app/cli", "internal/app/doctor", "internal/app/source", "internal/serve/editor"}
	isLexiangs := func(pkg string) bool { return within(pkg, "kb/lexiang") || within(pkg, "mdx/blockapi") }
	for pkg, its := range imports(t) {
		if isLexiangs(pkg) || slices.Contains(allowed, pkg) {
			continue
		}
		for imported := range its {
			// The benchmark runs the emulator, but has no more need of the client than the rest.
			if imported == "kb/lexiang" || isLexiangs(imported) && !isForDevelopers(pkg) {
				t.Errorf("%s may not import %s", pkg, imported)
			}
		}
	}
}

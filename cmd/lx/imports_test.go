package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

// leaves are the small packages that any other may import. They import only each other.
const leaves = "internal/base"

// layers is the drawing in docs/architecture.md: what a folder may import,
// besides its own subpackages and the leaves. The first row that holds a package applies.
var layers = []struct{ folders, imports string }{
	{"internal/base/regex", "vfs"},
	{leaves, ""},
	{"mdx vfs", ""},
	{"commands/internal/filter/filtertest", "commands internal/dev/oracle"},
	{"commands", "vfs mdx"},
	{"shell", "commands vfs"},
	{"kb", "vfs mdx"},
	{"internal", "internal shell commands kb vfs mdx"},
	{"cmd/lx", "internal/app/cli"},
}

// holder returns the one of folders that is pkg or lies above it, or "".
func holder(folders, pkg string) string {
	for folder := range strings.FieldsSeq(folders) {
		if strings.HasPrefix(pkg+"/", folder+"/") {
			return folder
		}
	}
	return ""
}

func mayImport(pkg, imported string) bool {
	for _, layer := range layers {
		if own := holder(layer.folders, pkg); own != "" {
			return holder(own+" "+layer.imports+" "+leaves, imported) != ""
		}
	}
	return false
}

func TestImportsRunOneWay(t *testing.T) {
	module, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			full, _ := strconv.Unquote(spec.Path.Value)
			if imported, ours := strings.CutPrefix(full, "lx/"); ours {
				if checked++; !mayImport(path.Dir(name), imported) {
					t.Errorf("%s may not import %s", name, full)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

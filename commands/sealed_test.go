package commands_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// sealed is the code that a script can run, apart from the mounts.
var sealed = []string{
	".", "../shell/internal", "../mdx", "../internal/base/linediff", "../internal/base/nearest", "../internal/base/pattern",
	"../internal/base/plural", "../internal/base/quoting", "../internal/base/regex", "../internal/base/subsequence", "../internal/base/screen",
}

var forbiddenImports = []string{"lx/kb", "net", "os/exec", "os/user", "os/signal", "io/ioutil", "plugin"}

// harmless is the names of os and syscall that reach nothing: constants, errors and types.
func harmless(pkg, name string) bool {
	switch pkg {
	case "os":
		return strings.HasPrefix(name, "O_") || strings.HasPrefix(name, "Err") || strings.HasSuffix(name, "Error")
	case "syscall":
		return name == strings.ToUpper(name) || name == "Errno"
	case "time":
		return name != "Local" && name != "LoadLocation"
	}
	return true
}

// Commands and the shell reach the host only through what is mounted.
func TestNothingReachesTheHost(t *testing.T) {
	files := token.NewFileSet()
	check := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		var imported []string
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			imported = append(imported, path)
			if slices.ContainsFunc(forbiddenImports, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") }) {
				t.Errorf("%s imports %s", name, path)
			}
		}
		for node := range ast.Preorder(file) {
			if use, ok := node.(*ast.SelectorExpr); ok {
				if pkg, ok := use.X.(*ast.Ident); ok && slices.Contains(imported, pkg.Name) && !harmless(pkg.Name, use.Sel.Name) {
					t.Errorf("%s uses %s.%s", files.Position(use.Pos()), pkg.Name, use.Sel.Name)
				}
			}
		}
		return nil
	}
	for _, root := range sealed {
		if err := filepath.WalkDir(root, check); err != nil {
			t.Fatal(err)
		}
	}
}

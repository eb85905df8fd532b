package plugins

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lx/internal/app/plugins/sandbox"
	"lx/vfs"
)

// origin is where a plugin comes from: a registry, or else the host.
type origin struct {
	name     string
	registry *registry
	// wanted is the package with its version, or the program's name or path.
	wanted string
}

func parseOrigin(text string) (origin, error) {
	for _, r := range registries() {
		if wanted, ok := strings.CutPrefix(text, r.prefix); ok {
			found := r.pattern.FindStringSubmatch(wanted)
			if found == nil || len(wanted) > 200 || !namePattern().MatchString(found[1]) || isArchive(wanted) {
				return origin{}, fmt.Errorf("%q is not a package; write it as in %s", text, r.example)
			}
			return origin{strings.ToLower(found[1]), r, wanted}, nil
		}
	}
	if name := filepath.Base(text); namePattern().MatchString(name) {
		return origin{name: name, wanted: text}, nil
	}
	return origin{}, fmt.Errorf("%q is not a program's name, npm:PACKAGE or pypi:PACKAGE", text)
}

// isArchive reports whether npm or pip would take a name for a file's.
func isArchive(name string) bool {
	return slices.Contains([]string{".tgz", ".tar", ".gz", ".zip", ".whl"}, filepath.Ext(name))
}

// program is one of the host's.
type program struct {
	path string
	// installation is what it needs outside the system's directories.
	installation []string
	// passedOver is a version manager's shim that PATH has first.
	passedOver string
}

// findProgram takes a path, or the first of a name on PATH that can work in a sandbox.
func findProgram(wanted string) (found program, err error) {
	candidates := []string{wanted}
	if !strings.Contains(wanted, "/") {
		candidates = nil
		for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/bin", "/bin") {
			if filepath.IsAbs(dir) {
				candidates = append(candidates, filepath.Join(dir, wanted))
			}
		}
	}
	for _, name := range candidates {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		real, err := realPath(name)
		switch {
		case err != nil:
			return found, err
		case filepath.Base(filepath.Dir(name)) == "shims": // It needs its manager's settings, and all of the person's home.
			found.passedOver = name
			continue
		case !sandbox.IsSystem(real):
			found.path, found.installation = real, installationOf(real)
		case sandbox.IsSystem(name):
			found.path = name // Some programs go by the name that they are called by.
		default:
			found.path = real
		}
		return found, nil
	}
	if found.passedOver != "" {
		return found, fmt.Errorf("%s is a version manager's shim, which cannot run confined; give the path of the program that it stands for", found.passedOver)
	}
	return found, fmt.Errorf("this machine has no program %s; install it first, or name a package as npm:PACKAGE or pypi:PACKAGE", wanted)
}

// installationOf returns the programs and libraries beside PREFIX/bin/NAME. Where those may be
// mixed with a person's own files, as in their home or ~/.local, it is the program alone.
func installationOf(file string) (paths []string) {
	prefix := filepath.Dir(filepath.Dir(file))
	home, _ := os.UserHomeDir()
	home, _ = realPath(home)
	if filepath.Base(filepath.Dir(file)) != "bin" || vfs.Within(filepath.Join(home, ".local"), prefix) || holdsOwnFiles(prefix) {
		return []string{file}
	}
	for _, name := range []string{"bin", "lib", "lib64", "libexec", "share", "include"} {
		if real, err := realPath(filepath.Join(prefix, name)); err == nil && vfs.Within(real, prefix) && real != prefix {
			paths = append(paths, filepath.Join(prefix, name))
		}
	}
	return paths
}

// pathInside is where a sandbox has an installed file: at its own path, unless the session's files are there.
func pathInside(name string) string {
	if slices.ContainsFunc([]string{"/tmp", sessionHome, "/kb", "/skills", "/mnt", "/plugin"}, func(dir string) bool { return vfs.Within(name, dir) }) {
		return "/plugin/host" + name
	}
	return name
}

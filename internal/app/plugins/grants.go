package plugins

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"lx/internal/app/plugins/sandbox"
	"lx/vfs"
)

// Grants is what a person lets one plugin reach of the host.
type Grants struct {
	Network bool     `json:"network,omitempty"`
	Folders []Folder `json:"folders,omitempty"`
	// Variables are names. Their values are lx's own at each run, and are never stored.
	Variables []string `json:"variables,omitempty"`
}

// Folder is one of the host's.
type Folder struct {
	Path     string `json:"path"`
	Writable bool   `json:"writable,omitempty"`
}

// inside is where the program finds it.
func (f Folder) inside() string { return "/mnt/" + filepath.Base(f.Path) }

// checked returns the grants with each folder under its real name.
func (g Grants) checked() (Grants, error) {
	for _, name := range g.Variables {
		if !syntax.ValidName(name) {
			return g, fmt.Errorf("%q is not a variable's name; give the name alone, and its value is taken at each run", name)
		} else if strings.HasPrefix(name, "LX_") {
			return g, fmt.Errorf("%s cannot be granted: lx's own variables hold its tokens", name)
		}
	}
	g.Folders = slices.Clone(g.Folders)
	for i, folder := range g.Folders {
		dir, err := realPath(folder.Path)
		if err == nil {
			err = checkFolder(dir)
		}
		if err != nil {
			return g, fmt.Errorf("%s cannot be granted: %s", folder.Path, vfs.Reason(err))
		}
		g.Folders[i].Path = dir
		if inside := g.Folders[i].inside(); slices.ContainsFunc(g.Folders[:i], func(f Folder) bool { return f.inside() == inside }) {
			return g, fmt.Errorf("two folders would be at %s", inside)
		}
	}
	return g, nil
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func checkFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil {
		return err
	} else if !info.IsDir() {
		return syscall.ENOTDIR
	}
	if slices.ContainsFunc([]string{"/proc", "/sys", "/dev"}, func(kernels string) bool { return vfs.Within(dir, kernels) }) {
		return errors.New("it shows the host's processes or devices")
	}
	if holdsOwnFiles(dir) {
		return errors.New("it holds lx's own logins, drafts or plugins")
	}
	return nil
}

func holdsOwnFiles(dir string) bool {
	return slices.ContainsFunc(sandbox.OwnDirs(), func(own string) bool { return vfs.Within(own, dir) || vfs.Within(dir, own) })
}

// Describe has a phrase for each grant. Only a person may see the host's paths.
func (g Grants) Describe(withPaths bool) (phrases []string) {
	if g.Network {
		phrases = append(phrases, "the network")
	}
	for _, folder := range g.Folders {
		phrase := folder.inside()
		if withPaths {
			phrase = folder.Path + " as " + phrase
		}
		if folder.Writable {
			phrases = append(phrases, phrase+" (to read and change)")
		} else {
			phrases = append(phrases, phrase+" (to read)")
		}
	}
	for _, name := range g.Variables {
		phrases = append(phrases, "$"+name)
	}
	return phrases
}

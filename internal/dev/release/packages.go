package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// This file has what the wheel and the npm package share.

// platform is a system and a processor, as each kind of package names them.
type platform struct {
	system, processor string
	npmSystem, npmCPU string
	wheelTags         []string
}

// A static binary needs no C library, so one wheel serves glibc and musl. macOS 12 is the oldest that Go runs on.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", []string{"manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}},
	{"linux", "arm64", "linux", "arm64", []string{"manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}},
	{"darwin", "amd64", "darwin", "x64", []string{"macosx_12_0_x86_64"}},
	{"darwin", "arm64", "darwin", "arm64", []string{"macosx_12_0_arm64"}},
	{"windows", "amd64", "win32", "x64", []string{"win_amd64"}},
	{"windows", "arm64", "win32", "arm64", []string{"win_arm64"}},
}

func (p platform) String() string { return p.system + "/" + p.processor }

func findPlatform(name string) (platform, error) {
	for _, p := range platforms {
		if p.String() == name {
			return p, nil
		}
	}
	return platform{}, fmt.Errorf("%q is not one of %v", name, platforms)
}

func (p platform) binary() string {
	if p.system == "windows" {
		return "lx.exe"
	}
	return "lx"
}

// version is one version, as npm and the binary spell it, and as Python does.
type version struct{ semantic, python string }

// parseVersion takes the forms that both npm and Python have. Empty text stands for the version in the source.
func parseVersion(text string) (version, error) {
	if text == "" {
		const name = "internal/app/cli/version.go"
		source, err := os.ReadFile(name)
		found := regexp.MustCompile(`var release = "(.+)"`).FindSubmatch(source)
		if found == nil {
			return version{}, errors.Join(errors.New("found no version in "+name), err)
		}
		text = string(found[1])
	}
	const number = `(?:0|[1-9]\d*)`
	parts := regexp.MustCompile(`^((?:` + number + `\.){2}` + number + `)(?:-(alpha|beta|rc)\.(` + number + `))?$`).FindStringSubmatch(text)
	if parts == nil {
		return version{}, fmt.Errorf("%q is not a version such as 1.2.3, 1.2.3-beta.1 or 1.2.3-rc.1", text)
	}
	phase := map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}[parts[2]]
	return version{text, parts[1] + phase + parts[3]}, nil
}

// file is a file of a package, or of the release.
type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// contents gathers the files of a package. It keeps the failures for the end.
type contents struct {
	files []file
	err   error
}

func (c *contents) add(name string, data []byte) { c.files = append(c.files, file{name, data, 0o644}) }

// copy adds the files that the patterns match in the folder from, and all below them, under the folder to.
func (c *contents) copy(to, from string, mode fs.FileMode, patterns ...string) {
	folder := os.DirFS(from)
	addOne := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		c.files = append(c.files, file{path.Join(to, name), data, mode})
		return err
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(folder, pattern)
		if len(names) == 0 {
			c.err = errors.Join(c.err, fmt.Errorf("there is no %s", filepath.Join(from, pattern)))
		}
		for _, name := range names {
			c.err = errors.Join(c.err, fs.WalkDir(folder, name, addOne))
		}
	}
}

// packageReadme describes both packages.
const packageReadme = "docs/embedding.md"

// Command release builds an archive, a wheel and an npm package for each supported system, and their checksums.
//
//	go run ./internal/dev/release [-version 1.2.3] [-out dist] [-only linux/amd64]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

const mainPackage = "./cmd/lx"

func main() {
	version := flag.String("version", "", "the version of the binaries and packages (default: the one in the source)")
	out := flag.String("out", "dist", "the directory to write to")
	only := flag.String("only", "", "build only this `SYSTEM/PROCESSOR`, such as linux/amd64")
	flag.Parse()
	if err := release(*version, *out, *only); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(versionText, out, only string) error {
	v, err := parseVersion(versionText)
	if err != nil {
		return err
	}
	targets := platforms
	if only != "" {
		p, err := findPlatform(only)
		if err != nil {
			return err
		}
		targets = []platform{p}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, p := range targets {
		files, err := build(v, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		for _, f := range files {
			if err := os.WriteFile(filepath.Join(out, f.name), f.data, f.mode); err != nil {
				return err
			}
			fmt.Println(filepath.Join(out, f.name))
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(f.data), f.name)
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// build returns a platform's archive, wheel and npm package.
func build(v version, p platform) ([]file, error) {
	stage, err := os.MkdirTemp("", "lx-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(stage)
	ldflags := "-s -w -X lx/internal/app/cli.release=" + v.semantic
	compile := goCommand(p.system, p.processor, "build", "-ldflags", ldflags, "-trimpath", "-o", stage, mainPackage)
	if err := errors.Join(compile.Run(), addDocuments(stage, p.system, p.processor)); err != nil {
		return nil, err
	}
	plain, plainErr := plainArchive(stage, p)
	python, pythonErr := wheel(stage, v, p)
	node, nodeErr := npmPackage(stage, v, p)
	return []file{plain, python, node}, errors.Join(plainErr, pythonErr, nodeErr)
}

func plainArchive(stage string, p platform) (file, error) {
	extension, pack := ".tar.gz", packTar
	if p.system == "windows" {
		extension, pack = ".zip", packZip
	}
	var packed bytes.Buffer
	err := pack(&packed, os.DirFS(stage))
	return file{"lx-" + p.system + "-" + p.processor + extension, packed.Bytes(), 0o644}, err
}

// addDocuments puts into stage all that an archive holds besides the binary.
func addDocuments(stage, system, processor string) error {
	return errors.Join(
		copyFiles(stage, ".", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "NOTICE"),
		os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs")),
		addLicenses(stage, system, processor),
	)
}

// goCommand runs the go tool for a static binary on the given system.
func goCommand(system, processor string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	cmd.Stderr = os.Stderr
	return cmd
}

func copyFiles(to, from string, names ...string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(from, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(to, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

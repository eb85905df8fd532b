// Command release builds a static archive for each supported system, and their checksums.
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
	"strings"
)

const mainPackage = "./cmd/lx"

func main() {
	version := flag.String("version", "", "the version that the binaries report (default: the one in the source)")
	out := flag.String("out", "dist", "the directory to write to")
	only := flag.String("only", "", "build only this `SYSTEM/PROCESSOR`, such as linux/amd64")
	flag.Parse()
	targets := []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	if *only != "" {
		targets = []string{*only}
	}
	if err := release(*version, *out, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, targets []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range targets {
		system, processor, ok := strings.Cut(target, "/")
		if !ok {
			return fmt.Errorf("%q is not SYSTEM/PROCESSOR, such as linux/amd64", target)
		}
		name, archive, err := build(version, system, processor)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Println(filepath.Join(out, name))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func build(version, system, processor string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "lx-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	ldflags := "-s -w"
	if version != "" {
		ldflags += " -X lx/internal/app/cli.release=" + version
	}
	compile := goCommand(system, processor, "build", "-ldflags", ldflags, "-trimpath", "-o", stage, mainPackage)
	if err := errors.Join(compile.Run(), addDocuments(stage, system, processor)); err != nil {
		return "", nil, err
	}
	extension, pack := ".tar.gz", packTar
	if system == "windows" {
		extension, pack = ".zip", packZip
	}
	var packed bytes.Buffer
	err = pack(&packed, os.DirFS(stage))
	return "lx-" + system + "-" + processor + extension, packed.Bytes(), err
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

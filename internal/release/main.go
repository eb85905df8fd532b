// Command release builds a static archive for each supported system, and their checksums.
//
//	go run ./internal/release [-version 1.2.3] [-out dist]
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

func main() {
	version := flag.String("version", "", "the version that the binaries report (default: the one in the source)")
	out := flag.String("out", "dist", "the directory to write to")
	flag.Parse()
	if err := release(*version, *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			name, archive, err := build(version, system, processor)
			if err == nil {
				err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
			}
			if err != nil {
				return fmt.Errorf("%s/%s: %w", system, processor, err)
			}
			fmt.Println(filepath.Join(out, name))
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		}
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
		ldflags += " -X lx/internal/cli.release=" + version
	}
	compile := exec.Command("go", "build", "-ldflags", ldflags, "-trimpath", "-o", stage, "./cmd/lx")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	if err := errors.Join(compile.Run(), addManual(stage)); err != nil {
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

func addManual(stage string) error {
	for _, name := range []string{"README.md", "CHANGELOG.md"} {
		text, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(filepath.Join(stage, name), text, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs"))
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

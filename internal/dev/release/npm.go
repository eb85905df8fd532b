package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// npmPackage packs sdk/node with the binary in stage. Each package is for one platform,
// so its lx command is the binary itself, and nothing runs when it is installed.
func npmPackage(stage string, v version, p platform) (file, error) {
	manifest, err := npmManifest(v, p)
	readme, readmeErr := os.ReadFile(packageReadme)
	var c contents
	c.add("package/package.json", manifest)
	c.add("package/README.md", readme)
	c.copy("package", "sdk/node", 0o644, "*.js", "index.d.ts")
	c.copy("package/bin", stage, 0o755, p.binary())
	c.copy("package", stage, 0o644, "NOTICE", "licenses")

	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for _, f := range c.files {
		failure := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: time.Now()})
		if failure == nil {
			_, failure = archive.Write(f.data)
		}
		err = errors.Join(err, failure)
	}
	err = errors.Join(err, readmeErr, c.err, archive.Close(), compressed.Close())
	return file{fmt.Sprintf("lx-%s-%s-%s.tgz", v.semantic, p.npmSystem, p.npmCPU), packed.Bytes(), 0o644}, err
}

// npmManifest is sdk/node/package.json with the fields that depend on the release.
func npmManifest(v version, p platform) ([]byte, error) {
	text, err := os.ReadFile("sdk/node/package.json")
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage // Raw, since the order of the conditions in "exports" matters.
	added := fmt.Appendf(nil, `{"version": %q, "os": [%q], "cpu": [%q], "bin": {"lx": %q}}`, v.semantic, p.npmSystem, p.npmCPU, "bin/"+p.binary())
	if err := errors.Join(json.Unmarshal(text, &fields), json.Unmarshal(added, &fields)); err != nil {
		return nil, err
	}
	return json.MarshalIndent(fields, "", "  ")
}

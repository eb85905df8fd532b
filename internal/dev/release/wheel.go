package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// wheel packs sdk/python with the binary in stage, as Python's "Binary distribution format" says.
// The binary is one of the wheel's scripts, so the lx command starts with no Python before it.
func wheel(stage string, v version, p platform) (file, error) {
	readme, err := os.ReadFile(packageReadme)
	name := "lx-" + v.python
	info := name + ".dist-info"
	var c contents
	c.copy("lx", "sdk/python/lx", 0o644, "*.py", "py.typed")
	c.copy(name+".data/scripts", stage, 0o755, p.binary())
	c.copy(info, stage, 0o644, "NOTICE", "licenses")
	c.add(info+"/METADATA", fmt.Appendf(nil, `Metadata-Version: 2.1
Name: lx
Version: %s
Summary: A sealed bash over a knowledge base, for agents and people
Classifier: Private :: Do Not Upload
Classifier: Typing :: Typed
Requires-Python: >=3.9
Description-Content-Type: text/markdown

%s`, v.python, readme))
	about := []byte("Wheel-Version: 1.0\nGenerator: lx-release\nRoot-Is-Purelib: false\n")
	for _, tag := range p.wheelTags {
		about = fmt.Appendf(about, "Tag: py3-none-%s\n", tag)
	}
	c.add(info+"/WHEEL", about)
	var record []byte
	for _, f := range c.files {
		sum := sha256.Sum256(f.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.name, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	c.add(info+"/RECORD", append(record, info+"/RECORD,,\n"...))

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range c.files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.Now()}
		header.SetMode(f.mode)
		w, failure := archive.CreateHeader(header)
		if failure == nil {
			_, failure = w.Write(f.data)
		}
		err = errors.Join(err, failure)
	}
	err = errors.Join(err, c.err, archive.Close())
	return file{name + "-py3-none-" + strings.Join(p.wheelTags, ".") + ".whl", packed.Bytes(), 0o644}, err
}

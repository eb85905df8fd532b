package pages

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"lx/mdx"
	"lx/vfs"
)

// reference is a link's target, taken apart. It is zero for one that is not ours to follow.
type reference struct {
	// entry is an id, or a web address that may be an entry's.
	entry string
	// file is a path, or empty with an anchor in the same page.
	file, anchor string
}

func parseReference(l mdx.Link) reference {
	target := strings.Clone(l.Target)
	scheme, _, hasScheme := strings.Cut(target, ":")
	switch {
	case l.Kind == mdx.EntryMention, hasScheme && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")):
		return reference{entry: target}
	case hasScheme && !strings.ContainsAny(scheme, "/#?."), strings.HasPrefix(target, "//"):
		return reference{}
	case l.Kind == mdx.ImageLink && (!strings.Contains(target, ".") || target == ""):
		return reference{} // It is the id of a stored image.
	}
	target, anchor, _ := strings.Cut(target, "#")
	target, _, _ = strings.Cut(target, "?")
	if id, ok := strings.CutPrefix(target, "/pages/"); ok && looksLikeID(id) {
		return reference{entry: id}
	}
	return reference{file: unescapePath(target), anchor: unescapePath(anchor)}
}

// unescapePath decodes %20 and its like, and leaves a stray % as it is.
func unescapePath(text string) string {
	parts := strings.Split(text, "%")
	for i, part := range parts[1:] {
		if decoded, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(decoded) == 1 {
			parts[i+1] = string(decoded) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

// escapePath spells each byte that is not ASCII as a URL does.
func escapePath(text string) string {
	var escaped []byte
	for _, b := range []byte(text) {
		if b < 0x80 {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}

// memo computes each key's value once, for many goroutines.
type memo[Value any] struct{ byKey sync.Map }

func (m *memo[Value]) get(key string, compute func() (Value, error)) (Value, error) {
	once, ok := m.byKey.Load(key)
	if !ok {
		once, _ = m.byKey.LoadOrStore(key, sync.OnceValues(compute))
	}
	return once.(func() (Value, error))()
}

// resolver follows links, and remembers what it has looked up.
type resolver struct {
	files, entries memo[string]
	anchors        memo[map[string]bool]
}

// resolve returns the absolute path that a link in the page from leads to, or
// what is missing. Both are empty for a link that leaves the mounts.
func (r *resolver) resolve(view *vfs.View, from string, ref reference) (to, broken string, err error) {
	switch {
	case ref.entry != "":
		to, err = r.entries.get(ref.entry, func() (string, error) { return view.Resolve(ref.entry) })
		if vfs.IsMissing(err) {
			return "", "no such entry", nil
		} else if errors.Is(err, fs.ErrPermission) {
			return "", "deleted, or not yours to see", nil
		} else if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, vfs.ErrElsewhere) {
			return "", "", nil
		}
		return to, "", err
	case ref.file == "" && ref.anchor == "":
		return "", "", nil
	case ref.file == "":
		return from, "", nil
	}
	for _, base := range basesOf(ref.file, path.Dir(from)) {
		name := path.Join(base, ref.file)
		if to, err = r.files.get(name, func() (string, error) { return findPage(view, name) }); to != "" || err != nil {
			return to, "", err
		}
	}
	return "", "no such file", nil
}

// basesOf returns the directories that a path may start from. A site's root
// can be any directory above the page, so /a.md is looked for in each.
func basesOf(target, dir string) []string {
	if !path.IsAbs(target) {
		return []string{dir}
	}
	bases := []string{"/"}
	for part := range strings.SplitSeq(dir[1:], "/") {
		bases = append(bases, path.Join(bases[len(bases)-1], part))
	}
	return bases
}

// findPage returns the file that a path stands for, or "".
func findPage(view *vfs.View, name string) (string, error) {
	stem := name
	if isMarkdown(name) || path.Ext(name) == ".html" {
		stem = strings.TrimSuffix(name, path.Ext(name))
	}
	for _, candidate := range []string{name, stem + ".mdx", stem + ".md"} {
		if len(path.Base(candidate)) > vfs.MaxName {
			continue
		}
		switch info, err := view.Stat(candidate); {
		case err == nil && info.IsDir():
			return pageOfDirectory(view, candidate), nil
		case !vfs.IsMissing(err):
			return candidate, err
		}
	}
	return "", nil
}

func indexNames() []string {
	return []string{"README.md", "README.mdx", "index.md", "index.mdx", "_index.md", "_index.mdx"}
}

// pageOfDirectory returns the page whose children dir holds, its index page, or else dir.
func pageOfDirectory(view *vfs.View, dir string) string {
	candidates := []string{dir + ".mdx"}
	for _, name := range indexNames() {
		candidates = append(candidates, path.Join(dir, name))
	}
	for _, candidate := range candidates {
		if exists(view, candidate) {
			return candidate
		}
	}
	return dir
}

package folder

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"lx/vfs"
)

// Site says where a folder's files are on the web. Its zero value says that they are not.
type Site struct {
	// An address is before, a file's path, and after. With stem, a page's path has no extension.
	before, after string
	stem          bool
}

// ParseSite reads an address with {path} or {stem} in it. With neither, the path is added at its end.
func ParseSite(base string) (site Site, err error) {
	if base == "" {
		return site, nil
	}
	if !strings.Contains(base, "{") {
		base = strings.TrimSuffix(base, "/") + "/{path}"
	}
	site.before, site.after, site.stem = strings.Cut(base, "{stem}")
	if !site.stem {
		site.before, site.after, _ = strings.Cut(base, "{path}")
	}
	address, err := url.Parse(site.before + site.after)
	switch {
	case err != nil || address.Scheme == "" || address.Host == "" || address.RequestURI() == "/" && !strings.HasSuffix(site.before, "/"):
		return Site{}, errors.New("it is not an address such as https://example.com/docs/")
	case address.User != nil:
		return Site{}, errors.New("it has a login, which every citation would show")
	case strings.ContainsAny(site.before+site.after, "{}"):
		return Site{}, errors.New("it may have one {path} or {stem}, and no other braces")
	}
	return site, nil
}

// A site serves these as their directory, where it drops extensions.
func indexStems() []string { return []string{"index", "README", "_index"} }

func pageExtensions() []string { return []string{".md", ".mdx", ".markdown", ".wiki"} }

// URL implements vfs.Addresser.
func (f *FS) URL(name string) (string, error) {
	site := f.options.Site
	if site.before == "" {
		return "", errors.ErrUnsupported
	}
	name, after := vfs.Clean(name)[1:], site.after
	if extension := path.Ext(name); site.stem && slices.Contains(pageExtensions(), extension) {
		name = strings.TrimSuffix(name, extension)
		if dir, stem := path.Split(name); slices.Contains(indexStems(), stem) && strings.Trim(after, "/") == "" {
			name, after = dir, ""
		}
	} else if site.stem {
		after = ""
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return site.before + strings.Join(parts, "/") + after, nil
}

// Resolve implements vfs.Addresser.
func (f *FS) Resolve(address string) (string, error) {
	site := f.options.Site
	rest, ok := strings.CutPrefix(address, site.before)
	if !ok || site.before == "" {
		return "", errors.ErrUnsupported
	}
	rest, _, _ = strings.Cut(rest, "#")
	rest, _, _ = strings.Cut(strings.TrimSuffix(rest, site.after), "?")
	name, err := url.PathUnescape(strings.TrimSuffix(rest, site.after))
	if err != nil {
		return "", fs.ErrNotExist
	}
	name = vfs.Clean(name)
	var candidates []string
	for _, stem := range append([]string{""}, indexStems()...) {
		for _, extension := range pageExtensions() {
			if site.stem {
				candidates = append(candidates, path.Join(name, stem)+extension)
			}
		}
	}
	for _, candidate := range append(candidates, name) {
		if _, err := f.Stat(candidate); !vfs.IsMissing(err) {
			return candidate, err
		}
	}
	return "", fs.ErrNotExist
}

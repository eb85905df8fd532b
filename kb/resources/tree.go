package resources

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/kb"
)

// tree is a list of resources, arranged by their URIs.
type tree struct {
	spaces []kb.Space
	// children has the entries of each folder, by its id.
	children map[string][]kb.Entry
}

// Ids start with these, so that a folder sorts first, and keeps a name that a resource has too.
const (
	folderPrefix   = "d:"
	resourcePrefix = "r:"
)

func newTree(all []mcp.Resource) *tree {
	t := &tree{children: map[string][]kb.Entry{}}
	seen := make(map[string]bool, len(all))
	for _, resource := range all {
		if !seen[resource.URI] {
			seen[resource.URI] = true
			t.add(resource)
		}
	}
	return t
}

func (t *tree) add(resource mcp.Resource) {
	scheme, folders, name := split(resource.URI)
	mediaType, _, _ := strings.Cut(strings.ToLower(resource.MIMEType), ";")
	if mediaType == "inode/directory" {
		t.folder(scheme, slices.DeleteFunc(append(folders, name), func(part string) bool { return part == "" }))
		return
	}
	entry := kb.Entry{
		ID: resourcePrefix + url.QueryEscape(resource.URI), Kind: kb.Document, Type: kb.PlainFile,
		Name: cmp.Or(name, "index"), Target: resource.URI, ParentID: t.folder(scheme, folders), SpaceID: scheme,
	}
	if path.Ext(entry.Name) == "" {
		entry.Name += extension(mediaType)
	}
	// A tag that tells equal names apart then goes before the extension.
	if stem := strings.TrimSuffix(entry.Name, path.Ext(entry.Name)); stem != "" {
		entry.Extension = strings.TrimPrefix(path.Ext(entry.Name), ".")
	}
	if isBinary(mediaType) {
		entry.Kind = kb.Attachment
	}
	if resource.Annotations != nil {
		entry.EditedAt, _ = time.Parse(time.RFC3339, resource.Annotations.LastModified) // With none, it is read anew each time.
	}
	t.children[entry.ParentID] = append(t.children[entry.ParentID], entry)
}

// folder returns the id of a folder, which it makes if need be.
func (t *tree) folder(scheme string, names []string) (id string) {
	id = folderPrefix + url.QueryEscape(scheme)
	if t.makeNew(id) {
		t.spaces = append(t.spaces, kb.Space{ID: scheme, Name: scheme, RootID: id})
	}
	for _, name := range names {
		parent := id
		if id += ":" + url.QueryEscape(name); t.makeNew(id) {
			t.children[parent] = append(t.children[parent], kb.Entry{ID: id, Kind: kb.Folder, Name: name, ParentID: parent, SpaceID: scheme, HasChildren: true})
		}
	}
	return id
}

func (t *tree) makeNew(id string) bool {
	_, known := t.children[id]
	if !known {
		t.children[id] = nil
	}
	return !known
}

// split takes a URI apart. A query or fragment stays in the name. Servers send
// much that url.Parse refuses, such as spaces in a host.
func split(uri string) (scheme string, folders []string, name string) {
	scheme, rest, found := strings.Cut(uri, ":")
	if !found || scheme == "" || strings.Contains(scheme, "/") {
		scheme, rest = "other", uri
	}
	query := ""
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		rest, query = rest[:i], rest[i:]
	}
	parts := strings.Split(rest, "/")
	for _, part := range parts[:len(parts)-1] {
		if part != "" {
			folders = append(folders, unescape(part))
		}
	}
	return scheme, folders, unescape(parts[len(parts)-1] + query)
}

func unescape(part string) string {
	if plain, err := url.PathUnescape(part); err == nil {
		return plain
	}
	return part
}

// extension is for the types that commands tell by a file's name. The host's table would differ between machines.
func extension(mediaType string) string {
	switch _, subtype, _ := strings.Cut(mediaType, "/"); subtype {
	case "markdown", "x-markdown":
		return ".md"
	case "json", "html", "csv", "xml", "yaml", "pdf", "png", "jpeg", "gif", "webp", "zip":
		return "." + subtype
	}
	return ""
}

// isBinary picks the resources that recursive searches pass over. One of an unknown type is read.
func isBinary(mediaType string) bool {
	switch kind, subtype, _ := strings.Cut(mediaType, "/"); kind {
	case "image", "audio", "video", "font":
		return subtype != "svg+xml"
	case "application":
		return subtype == "pdf" || subtype == "zip" || subtype == "gzip" || strings.HasPrefix(subtype, "vnd.openxmlformats")
	}
	return false
}

package kb

import (
	"net/url"
	"strings"
	"sync"
)

// Some sources know a file only by its path. Its id is then made of that path, so it
// changes when the file, or a directory above it, moves. A push knows such an id by its
// prefix, and makes drafts and the history follow. Pages there have no children.
const pathPrefix = "path:"

// A name must not add a level, or end an id as a twin's does.
var pathEscaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("%", "%25", "/", "%2F", "#", "%23") })

// PathRoot is the id of the root of a space whose ids are paths.
func PathRoot(spaceID string) string { return pathPrefix + pathEscaper().Replace(spaceID) }

// PathID is the id of the entry with a file name in a directory, which is given by the id of its entry or file.
func PathID(dirID, name string) string {
	return strings.TrimSuffix(dirID, "/") + "/" + pathEscaper().Replace(name)
}

// IsPathID reports whether an id comes from [PathRoot] or [PathID].
func IsPathID(id string) bool { return strings.HasPrefix(id, pathPrefix) }

// SplitPathID returns the file id of the root of an id's space, and the path below that.
func SplitPathID(id string) (root, below string, ok bool) {
	root, below, _ = strings.Cut(id, "/")
	below, err := url.PathUnescape(strings.TrimSuffix(below, "/"))
	return FileID(root, ChildrenDir), below, IsPathID(id) && err == nil
}

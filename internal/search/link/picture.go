package link

import (
	"path"
	"slices"
	"strings"
)

// IsPicture reports whether a file's name is that of an image which a page can show.
func IsPicture(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp", ".avif", ".ico"}, strings.ToLower(path.Ext(name)))
}

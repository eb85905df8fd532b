package kb

import (
	"path"
	"strings"
)

// PageTitle is the title of the page that a file of this name stands for, if it stands for one.
func PageTitle(name string) (title string, ok bool) {
	extension := path.Ext(name)
	title = strings.TrimSuffix(name, extension)
	return title, title != "" && (strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".md"))
}

// PageSuffixes lists the usual spellings of a page's extension, the source's own last.
func PageSuffixes() []string { return []string{".MD", ".Md", ".MDX", ".Mdx", ".md", PageSuffix} }

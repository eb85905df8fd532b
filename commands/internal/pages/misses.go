package pages

import (
	"fmt"
	"path"
	"strings"

	"lx/internal/base/plural"
	"lx/vfs"
)

// noteMisses says what the hits do not answer for, so that they do not pass for more than they are.
func (r *ranking) noteMisses() {
	var missing []string
	for _, miss := range r.Misses {
		typed := "'" + oneLine(miss.Typed) + "'"
		switch {
		case miss.Used:
			r.call.Note("no page has %s; searched for '%s' instead", typed, miss.Near)
		case miss.Near != "":
			r.call.Note("no page has %s; did you mean '%s'?", typed, miss.Near)
		default:
			missing = append(missing, typed)
		}
	}
	if len(missing) > 0 && (r.call.Status == 0 || r.PageCount() > 0) {
		r.call.Note("no page has %s", strings.Join(missing, " or "))
	}
	if r.Unreadable > 0 {
		r.call.Note("passed over %s in which no text could be read, such as scans, slides or sheets", plural.Count(r.Unreadable, "document", "documents"))
	}
}

// confinement names the roots of a search that leaves out a part of the knowledge base, or is empty.
func confinement(view *vfs.View, roots []string) string {
	var named []string
	for _, root := range roots {
		if root == "-" || view.Abs(root) == view.Whole(root) {
			return ""
		}
		if path.Clean(root) == "." {
			root = view.Dir()
		}
		named = append(named, printable(root))
	}
	const most = 3
	if len(named) > most {
		return fmt.Sprintf(", only in the %d paths given", len(named))
	}
	return ", only in " + strings.Join(named, " and ")
}

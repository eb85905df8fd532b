package pages

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"lx/internal/base/plural"
	"lx/internal/search/rank"
	"lx/vfs"
)

// mostMisses is how many words one note names.
const mostMisses = 12

// noteMisses says what the hits do not answer for, so that they do not pass for more than they are.
func (r *ranking) noteMisses() {
	var missing []string
	for _, miss := range r.Misses {
		typed := "'" + oneLine(miss.Typed) + "'"
		switch {
		case miss.Used:
			r.call.Note("no page has %s; searched for '%s' instead", typed, r.spelling(miss))
		case miss.Near != "":
			r.call.Note("no page has %s; did you mean '%s'?", typed, r.spelling(miss))
		default:
			missing = append(missing, typed)
		}
	}
	if len(missing) > mostMisses {
		missing = append(missing[:mostMisses], plural.Count(len(missing)-mostMisses, "other word", "other words"))
	}
	if len(missing) > 0 && (r.call.Status == 0 || r.PageCount() > 0) {
		r.call.Note("no page has %s", strings.Join(missing, " or "))
	}
	if r.Garbled > 0 {
		r.call.Note("%s not in UTF-8, so some words in there cannot be found", plural.Count(r.Garbled, "file is", "files are"))
	}
	if r.Unreadable > 0 {
		r.call.Note("passed over %s in which no text could be read, such as scans, slides or sheets", plural.Count(r.Unreadable, "document", "documents"))
	}
}

// spelling is the word that is near a miss, as a page has it.
func (r *ranking) spelling(miss rank.Miss) string {
	f, ok := r.fileOf(miss.Holder, r.locate([]rank.Page{miss.Holder}))
	if !ok {
		return miss.Near
	}
	f.prose = true
	text, _ := f.read(r.call.FS, new(bytes.Buffer)) // If it has just gone, the guess stands.
	return miss.Spelling(append([]byte(path.Base(f.path)+"\n"), text...))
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

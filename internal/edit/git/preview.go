package git

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"lx/internal/base/plural"
	"lx/internal/base/worddiff"
	"lx/internal/edit/push"
)

// What is shown before a push fits a screen, or says that it does not.
const previewRows, previewWidth = 20, 240

// briefly is what the brief form says of a file itself, or "". It shows no text of a new or a deleted one.
func (c compared) briefly() string {
	size := ", " + plural.Count(c.added+c.deleted, "line", "lines")
	if c.binary || c.load == nil {
		size = ""
	}
	switch name := quoted(c.name()[1:], false); {
	case c.letter() == "A":
		return name + ": new file" + size
	case c.letter() == "D":
		return name + ": deleted" + size
	case c.renamed() && c.binary:
		return name + ": renamed from " + quoted(c.oldPath[1:], false) + ", and changed"
	case c.renamed():
		return name + ": renamed from " + quoted(c.oldPath[1:], false)
	case c.binary:
		return name + ": binary file changed"
	}
	return ""
}

// preview is the changed words, for a person who is asked whether to push them.
func (r *run) preview(changes []push.Change) string {
	f := format{color: "never", words: worddiff.Brief}
	files := r.outgoing(changes, nil)
	var rows []string
	for ; len(files) > 0 && len(rows) < previewRows; files = files[1:] {
		var text strings.Builder
		c, err := f.compare(r.span, files[0])
		if err == nil {
			err = f.writePatch(r.span, &text, c)
		}
		if err != nil {
			fmt.Fprintf(&text, "%s: %s\n", quoted(files[0].name()[1:], false), r.reason(err))
		}
		for row := range strings.Lines(text.String()) {
			rows = append(rows, runewidth.Truncate(strings.TrimSuffix(row, "\n"), previewWidth, "… (cut short)")+"\n")
		}
	}
	var more []string
	if len(rows) > previewRows {
		more, rows = append(more, plural.Count(len(rows)-previewRows, "more line", "more lines")), rows[:previewRows]
	}
	if len(files) > 0 {
		more = append(more, plural.Count(len(files), "more file", "more files"))
	}
	if len(more) > 0 {
		rows = append(rows, "… and "+strings.Join(more, " and ")+"; 'git diff --word-diff=brief' shows all\n")
	}
	return r.safe(strings.Join(rows, ""))
}

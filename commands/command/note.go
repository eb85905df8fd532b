package command

import (
	"fmt"
	"strings"

	"lx/vfs"
)

// Note prints one of lx's own remarks, unless the script has had it already.
func (c *Call) Note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.NoteOn(text, text)
}

// NoteOn prints a remark unless the script has had one on the same topic.
func (c *Call) NoteOn(topic, text string) {
	if vfs.FirstInRun(c.FS.Context(), topic) {
		c.Out.Flush()
		fmt.Fprintf(c.Notes, "lx: note: %s\n", text)
	}
}

// NoteUnextracted names the files that a walk has passed over for [vfs.ErrNotExtracted].
func (c *Call) NoteUnextracted(paths []string) {
	const mostNamed = 5
	var names []string
	for _, name := range paths {
		if vfs.FirstInRun(c.FS.Context(), "unextracted "+c.FS.Abs(name)) {
			names = append(names, QuoteIfNeeded(name))
		}
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	if len(names) > 0 {
		c.Note("passed over, as the server has not extracted the text yet: %s", strings.Join(names, ", "))
	}
}

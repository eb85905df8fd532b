package pages

import (
	"bytes"
	"os"
	"strings"

	"lx/commands/command"
	"lx/vfs"
)

// rewrite replaces a file's text with what change makes of it, or leaves it as it was and fails.
func rewrite(c *command.Call, name string, change func([]byte) ([]byte, error)) {
	page := file{path: name}
	text, err := page.read(c.FS, new(bytes.Buffer))
	var edited []byte
	if err == nil {
		text = bytes.Clone(text) // Lent bytes may not outlast the write.
		edited, err = change(text)
	}
	if err == nil && !bytes.Equal(edited, text) {
		if err = overwrite(c.FS, name, edited); err != nil {
			_ = overwrite(c.FS, name, text) // A write that hit a limit must not leave half a page.
		}
	}
	if err != nil {
		c.Failf("%s: %v", name, err)
	}
}

func overwrite(view *vfs.View, name string, text []byte) error {
	out, err := view.OpenFile(name, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	if closeErr := out.Close(); err == nil {
		return closeErr
	}
	return err
}

// withLineEnds gives added text the line end that the page has at an offset, or last before it.
func withLineEnds(added string, text []byte, offset int) string {
	if !strings.Contains(added, "\n") {
		return added
	}
	newline := bytes.LastIndexByte(text, '\n')
	if next := bytes.IndexByte(text[offset:], '\n'); next >= 0 {
		newline = offset + next
	}
	if added = strings.ReplaceAll(added, "\r\n", "\n"); newline > 0 && text[newline-1] == '\r' {
		return strings.ReplaceAll(added, "\n", "\r\n")
	}
	return added
}

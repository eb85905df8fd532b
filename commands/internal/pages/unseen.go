package pages

import (
	"bytes"

	"lx/commands/command"
	"lx/internal/search/passage"
	"lx/vfs"
)

// rewriteSeen is rewrite for a section. Its new text may have been made from an earlier
// read, so a section that someone else has changed since is neither replaced nor deleted.
func (s *section) rewriteSeen(c *command.Call, at place, change func([]byte) ([]byte, error)) {
	var seen vfs.Seen
	var expected []byte
	status := c.Status
	rewrite(c, at.path, func(text []byte) (edited []byte, err error) {
		var known bool
		seen, known = c.FS.Seen(at.path)
		if edited, err = change(text); err != nil || !known || bytes.Equal(seen.Text, text) {
			return edited, err
		}
		was, err := s.find(seen.Text, at)
		if err != nil {
			return edited, nil // The writer has learned of this section elsewhere, as from a search.
		}
		now, _ := s.find(text, at)
		trimmed := func(section []byte) []byte { return bytes.TrimSpace(passage.Clean(section)) }
		section := text[now.Start:now.End]
		if !bytes.Equal(trimmed(seen.Text[was.Start:was.End]), trimmed(section)) {
			if s.change == appending || at.line > 0 && was.Text != now.Text {
				return edited, nil // A line's number, too, comes from a later look.
			}
			return nil, vfs.ErrChanged
		}
		// The writer knows its own edit, and still not what others did elsewhere in the page.
		if after := len(text) - now.End; len(edited) >= now.Start+after {
			expected = bytes.Join([][]byte{seen.Text[:was.Start], edited[now.Start : len(edited)-after], seen.Text[was.End:]}, nil)
		}
		return edited, nil
	})
	if expected != nil && c.Status == status {
		seen.Edited(expected)
	}
}
